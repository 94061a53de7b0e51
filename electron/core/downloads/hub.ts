// One file from Hugging Face, or from a mirror of it.
import { Failure } from '#shared/failure.ts';
import type { Fetch } from '../system/network.ts';

const MAX_REDIRECTS = 5;

export interface Published {
  readonly bytes: number;
  readonly sha256: string;
}

/** The hub gives a large file's size and checksum as it redirects to its storage. A mirror may just answer. */
export async function describe(fetch: Fetch, address: URL, signal: AbortSignal): Promise<Published> {
  let url = address;
  for (let hop = 0; ; hop++) {
    const response = await fetch(url, {
      method: 'HEAD',
      redirect: 'manual',
      headers: { 'accept-encoding': 'identity' },
      signal,
    });
    if (response.status >= 400) throw refusal(url, response.status);
    const header = (name: string) => response.headers.get(name);
    const own = (name: string) => (response.ok ? header(name) : null);
    const sha256 = /\b[\da-f]{64}\b/.exec(header('x-linked-etag') ?? own('etag') ?? '')?.[0];
    const bytes = Number(header('x-linked-size') ?? own('content-length'));
    if (sha256 && bytes > 0) return { bytes, sha256 };

    const next = header('location');
    if (!next) throw unverified(`${address.host} gave no checksum for the model`);
    if (hop === MAX_REDIRECTS)
      throw unverified(`The model's address passed the limit of ${MAX_REDIRECTS} redirects`);
    url = new URL(next, url);
  }
}

function unverified(why: string): Failure {
  return new Failure({
    code: 'download_failed',
    message: `${why}, so it could not be verified.`,
    detail: 'Check HF_ENDPOINT, and whether your network wants you to sign in.',
    remedy: 'retry',
  });
}

/** The file's bytes from `offset`, or from its start if the server cannot skip. */
export async function open(fetch: Fetch, url: URL, offset: number, signal: AbortSignal) {
  const headers = { 'accept-encoding': 'identity', ...(offset > 0 && { range: `bytes=${offset}-` }) };
  const { ok, status, body } = await fetch(url, { headers, signal });
  if (ok && body) return { body: body as AsyncIterable<Uint8Array>, from: status === 206 ? offset : 0 };
  await body?.cancel();
  throw refusal(url, status);
}

function refusal({ host }: URL, status: number): Failure {
  const isPassing = status === 429 || status >= 500;
  return new Failure({
    code: 'download_failed',
    message: `${host} did not give the model (HTTP ${status}).`,
    detail: isPassing
      ? 'Try again in a while.'
      : 'If your network blocks it, name a mirror in HF_ENDPOINT, or use a file of your own.',
    remedy: 'retry',
  });
}
