import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { mkdir, rename, rm, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Failure, problemIn } from '#shared/failure.ts';
import type { DownloadState } from '#shared/models/built-in-models.ts';
import { duration, fileSize } from '#shared/text.ts';
import { fileFailure } from '../../platform/file-failure.ts';
import type { Fetch } from '../system/network.ts';
import { networkProblem } from '../system/network-problem.ts';
import { describe, open, type Published } from './hub.ts';

const SILENCE_MS = 60_000;

interface Transfer {
  readonly fetch: Fetch;
  readonly url: URL;
  /** What the file must be. Without this, the hub is asked. */
  readonly known?: Published;
  readonly file: string;
  readonly onProgress: (state: DownloadState) => void;
  readonly signal: AbortSignal;
}

export function partOf(file: string): string {
  return `${file}.part`;
}

export function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

/** Goes on from what an earlier try left. The file gets its name only once its checksum is right. */
export async function transfer(job: Transfer): Promise<void> {
  const { url, file, onProgress, signal } = job;
  const part = partOf(file);
  try {
    const sha256 = await receive(job, part);
    onProgress({ tag: 'verifying' });
    const hash = createHash('sha256');
    await pipeline(createReadStream(part, { highWaterMark: 1 << 20 }), hash, { signal });
    if (hash.digest('hex') !== sha256) {
      await rm(part);
      const message = 'The download does not match its checksum, and was deleted.';
      throw new Failure({ code: 'bad_checksum', message, remedy: 'retry' });
    }
    await rename(part, file);
  } catch (error) {
    const problem = problemIn(error) ?? networkProblem(error, url);
    throw problem ? new Failure(problem) : fileFailure('written', part, error);
  }
}

/** Gives the checksum that the whole should have. */
async function receive({ fetch, url, known, onProgress, signal: cancelled }: Transfer, part: string) {
  const silent = new AbortController();
  const late = {
    code: 'timeout',
    message: `${url.host} sent nothing for ${duration(SILENCE_MS)}.`,
    remedy: 'retry',
  } as const;
  const timer = setTimeout(() => silent.abort(new Failure(late)), SILENCE_MS);
  const signal = AbortSignal.any([cancelled, silent.signal]);
  try {
    const { bytes, sha256 } = known ?? (await describe(fetch, url, signal));
    const kept = sizeOf(part);
    if (kept >= bytes) return sha256;
    await makeRoom(dirname(part), bytes - kept);

    const { body, from } = await open(fetch, url, kept, signal);
    const counted = async function* () {
      let received = from;
      for await (const chunk of body) {
        timer.refresh();
        yield chunk;
        received += chunk.length;
        onProgress({ tag: 'downloading', received, total: bytes });
        if (received > bytes) return;
      }
    };
    await pipeline(counted, createWriteStream(part, { flags: from > 0 ? 'a' : 'w' }));
    if (sizeOf(part) >= bytes) return sha256;
    throw new Failure({ code: 'connection_lost', message: `${url.host} ended the download early.` });
  } finally {
    clearTimeout(timer);
  }
}

async function makeRoom(folder: string, bytes: number): Promise<void> {
  await mkdir(folder, { recursive: true });
  const { bavail, bsize } = await statfs(folder);
  if (bavail * bsize >= bytes) return;
  throw new Failure({
    code: 'disk_full',
    message: `The model needs ${fileSize(bytes)} in ${folder}, and ${fileSize(bavail * bsize)} is free.`,
    remedy: 'retry',
  });
}
