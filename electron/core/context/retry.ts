// A provider that is limiting requests, or is overloaded, is asked again.
import { setTimeout as sleep } from 'node:timers/promises';
import { causesOf, problemIn } from '#shared/failure.ts';
import { isObject } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import { unlessAborted } from '../system/abort.ts';
import type { Journal } from './journal.ts';

const DELAYS_MS = [2000, 4000, 8000, 16_000];
/** A provider that asks for longer is not waited for. */
const MAX_DELAY_MS = 120_000;

export async function withRetries<Value>(
  { emit, skipWaiting, signal }: Journal,
  ask: () => Promise<Value>,
): Promise<Value> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await ask();
    } catch (error) {
      const problem = problemIn(error);
      const usual = DELAYS_MS[attempt];
      const delay = requestedDelay(error) ?? usual ?? 0;
      if (!problem || !willPass(problem) || usual === undefined || delay > MAX_DELAY_MS) throw error;

      const over = new AbortController();
      const waits = [
        sleep(delay, undefined, { signal: over.signal }),
        ...(skipWaiting ? [skipWaiting(over.signal)] : []),
      ];
      emit({
        type: 'retrying',
        problem,
        at: Date.now() + delay,
        attempt: attempt + 1,
        attempts: DELAYS_MS.length,
      });
      await unlessAborted(Promise.race(waits), signal).finally(() => over.abort());
      emit({ type: 'waiting', sources: [] });
    }
  }
}

function willPass({ code, detail = '' }: Problem): boolean {
  if (code === 'rate_limited')
    return !/insufficient.quota|credit|billing details/i.test(detail) || /retry in/i.test(detail);
  // In the middle of a stream there is no status, only the provider's word.
  return code === 'model_unavailable' || (code === 'model_error' && /overloaded|rate.limit/i.test(detail));
}

function requestedDelay(error: unknown): number | undefined {
  const headers = causesOf(error)
    .map((cause) => ('responseHeaders' in cause ? cause.responseHeaders : undefined))
    .find(isObject);
  const given = headers?.['retry-after'];
  if (typeof given !== 'string') return undefined;
  const ms = /^[\d.]+$/.test(given) ? Number(given) * 1000 : Date.parse(given) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
