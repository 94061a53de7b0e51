import { Failure } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import { answerOf, lastCalls } from '#shared/transcript.ts';
import { firstListings, isUnlisted } from '../sources/first-listing.ts';
import { ignore, settlesWithin, unlessAborted } from '../system/abort.ts';
import { askForStep } from './ask.ts';
import { runCalls } from './calls.ts';
import { compact } from './compact.ts';
import type { Turn } from './turn.ts';
import { settingsIn } from './view.ts';

const MAX_STEPS = 50;
const MAX_REPEATS = 3;
const RELIST_WAIT_MS = 5000;

/** Asks the model and runs its calls until it makes none. Throws when it is stopped or the model fails. */
export async function runTurn(turn: Turn): Promise<void> {
  const { pool } = turn.sandbox.gate;
  await awaitFirstListings(turn);
  let streak = { signature: '', length: 0 };
  for (let step = 0; step < MAX_STEPS; step++) {
    await unlessAborted(
      settlesWithin(Promise.all(pool.all.map(({ relisted }) => relisted)), RELIST_WAIT_MS),
      turn.signal,
    );
    const { offer, calls } = await askForStep(turn);
    if (calls.length === 0) return;
    await runCalls(turn, offer, calls);

    const signature = signatureOf(turn);
    streak = { signature, length: signature === streak.signature ? streak.length + 1 : 1 };
    if (streak.length >= MAX_REPEATS)
      throw paused(
        'repeated_call',
        `The model has made the same call ${MAX_REPEATS} times in a row, with the same result.`,
      );
  }
  throw paused('step_limit', `The model has taken ${MAX_STEPS} steps and is not done.`);
}

/** A run that only summarises the chat, at the user's request. */
export async function compactChat(turn: Turn): Promise<void> {
  const settings = settingsIn(turn.transcript().entries, turn.model.settings);
  if (!(await compact(turn, { settings, images: false }, 0, 0)))
    turn.emit({ type: 'notice', text: 'There is nothing new to summarise.' });
}

/** A source with a known list of tools is not waited for. It connects meanwhile, or when it is called. */
async function awaitFirstListings({ sandbox, excluded, user, emit, signal }: Turn): Promise<void> {
  const sources = sandbox.gate.pool.reachable(excluded());
  for (const source of sources) if (source.status === 'connecting') source.connect().catch(ignore);
  const unknown = sources.filter(isUnlisted);
  if (unknown.length === 0) return;

  const names = unknown.flatMap(({ kind, configured }) => (kind === 'docs' ? [] : configured.name));
  if (names.length > 0) emit({ type: 'waiting', sources: names });
  const over = new AbortController();
  const skipped = user ? [user.skipWaiting(over.signal)] : [];
  try {
    await unlessAborted(Promise.race([firstListings(unknown), ...skipped]), signal);
  } finally {
    over.abort();
  }
  if (names.length > 0) emit({ type: 'waiting', sources: [] });
}

/** What a step called, and what it got. */
function signatureOf({ transcript }: Turn): string {
  const calls = lastCalls(transcript()).filter(({ parent }) => parent === undefined);
  return canonical(calls.map((call) => [call.request.name, call.args, answerOf(call)?.content]));
}

function paused(code: string, message: string): Failure {
  return new Failure({ code, message, remedy: 'retry' });
}
