import { IssuerMismatchError, OAuthError, RegistrationRejectedError } from '@modelcontextprotocol/client';
import { Failure, messageOf, problemIn } from '#shared/failure.ts';
import type { Problem } from '#shared/problem.ts';
import { clip, oneLine } from '#shared/text.ts';
import { isSecure } from '#shared/url.ts';
import type { Fetch } from '../system/network.ts';
import { networkProblem } from '../system/network-problem.ts';

const REQUEST_TIMEOUT_MS = 30_000;

/** The provider's own account of an error, as plain text. */
export function providerWords(error: unknown): string {
  const problem = problemIn(error);
  if (problem) return problem.message;
  if (error instanceof IssuerMismatchError)
    return `The provider's identity did not check out: ${error.message}`;
  if (error instanceof RegistrationRejectedError) return quote(`HTTP ${error.status} ${error.body}`);
  if (!(error instanceof OAuthError)) return clip(oneLine(messageOf(error)), 400);
  const unparsed = /^(HTTP \d+: )?Invalid OAuth error response:.*Raw body: (.*)$/s.exec(error.message);
  if (unparsed) return quote((unparsed[1] ?? '') + (unparsed[2] ?? ''));
  return quote(error.message === error.code ? error.code : `${error.message} (${error.code})`);
}

export function quote(words: string): string {
  return `The provider said: ${clip(oneLine(words), 400)}`;
}

/** A fetch for talking to a provider: bounded in time, and with network faults explained. */
export function providerFetch(fetch: Fetch, signal?: AbortSignal): Fetch {
  return async (input, init) => {
    const url = new URL(input);
    if (init?.method === 'POST') checkSecure(url);
    const timeout = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    try {
      return await fetch(url, { ...init, signal: signal ? AbortSignal.any([signal, timeout]) : timeout });
    } catch (cause) {
      const late = { code: 'timeout', message: `${url.host} did not answer in time.` } as const;
      const problem = timeout.aborted ? late : networkProblem(cause, url);
      if (!problem) throw cause;
      throw unreachable(problem);
    }
  };
}

/** During discovery, the SDK takes any error but a TypeError to mean that there is no metadata. */
function unreachable(problem: Problem): TypeError {
  return new TypeError(problem.message, { cause: new Failure(problem) });
}

export function checkSecure(url: URL): void {
  const shown = clip(url.host ? `${url.protocol}//${url.host}` : url.protocol, 100);
  if (isSecure(url)) return;
  const message = `The provider's address (${shown}) was refused: only https, or http on this computer, is allowed.`;
  throw new Failure({ code: 'insecure_url', message });
}
