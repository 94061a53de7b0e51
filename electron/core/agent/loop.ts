import type { Call, CallState, ChatEvent } from '#shared/chat.ts';
import { Failure } from '#shared/failure.ts';
import type { Mode, Outcome, Verdict } from '#shared/tool.ts';
import { grantKey, type Transcript } from '#shared/transcript.ts';
import { ignore, settlesWithin, unlessAborted } from '../system/abort.ts';
import { admit, type Caller, type Gate } from '../tools/gate.ts';
import { toMessages } from './history.ts';
import type { Model } from './model.ts';
import { makeOffer, type Offer } from './offer.ts';
import { askModel } from './step.ts';

const MAX_STEPS = 50;
const RELIST_WAIT_MS = 5000;

/** The user, where there is one. Each promise stays open until they answer or the signal aborts. */
export interface User {
  judge(callId: string, signal: AbortSignal): Promise<Verdict>;
  skipSignIn(callId: string, signal: AbortSignal): Promise<void>;
  skipWaiting(signal: AbortSignal): Promise<void>;
}

export interface Turn {
  readonly model: Model;
  readonly gate: Gate;
  readonly chatId: string;
  readonly project: string | undefined;
  readonly user: User | undefined;
  /** Both are read afresh, so a grant or a change of mode holds from the next call on. */
  readonly mode: () => Mode;
  readonly transcript: () => Transcript;
  readonly emit: (event: ChatEvent) => void;
  readonly signal: AbortSignal;
}

/** Asks the model and runs its calls until it makes none. Throws when it is stopped or the model fails. */
export async function runTurn(turn: Turn): Promise<void> {
  const { model, project, emit, signal } = turn;
  const { pool, guard } = turn.gate;
  await awaitFirstListings(turn);

  for (let step = 0; step < MAX_STEPS; step++) {
    await unlessAborted(
      settlesWithin(Promise.all(pool.all.map(({ relisted }) => relisted)), RELIST_WAIT_MS),
      signal,
    );
    const offer = makeOffer(pool.all, guard, { model, project, mode: turn.mode() });
    const { notice } = offer;
    const known = turn.transcript().entries.some((entry) => entry.kind === 'notice' && entry.text === notice);
    if (notice && !known) emit({ type: 'notice', text: notice });

    const calls = await askWithOrWithoutImages(turn, offer);
    if (calls.length === 0) return;
    await runCalls(turn, offer, calls);
  }
  throw new Failure({
    code: 'step_limit',
    message: `The model has taken ${MAX_STEPS} steps and is not done.`,
    remedy: 'retry',
  });
}

/** A source with a known list of tools is not waited for. It connects meanwhile, or when it is called. */
async function awaitFirstListings({ gate, user, emit, signal }: Turn): Promise<void> {
  const starting = gate.pool.all.filter(({ status }) => status === 'connecting');
  const connected = starting.map((source) => ({ source, done: source.connect().catch(ignore) }));
  const unknown = connected.filter(({ source }) => !source.listing || source.kind === 'docs');
  if (unknown.length === 0) return;

  // The docs take a moment at most, and may have changed with the app.
  const names = unknown.flatMap(({ source }) => (source.kind === 'docs' ? [] : source.configured.name));
  if (names.length > 0) emit({ type: 'waiting', sources: names });
  const over = new AbortController();
  const skipped = user ? [user.skipWaiting(over.signal)] : [];
  try {
    await unlessAborted(Promise.race([Promise.all(unknown.map(({ done }) => done)), ...skipped]), signal);
  } finally {
    over.abort();
  }
  if (names.length > 0) emit({ type: 'waiting', sources: [] });
}

/** Nothing says whether a model takes images, and one that does not would refuse this chat for good. */
async function askWithOrWithoutImages(
  { model, transcript, emit, signal }: Turn,
  offer: Offer,
): Promise<Call[]> {
  const { entries } = transcript();
  const ask = (images: boolean) =>
    askModel({ model, offer, messages: toMessages(entries, model, { images }), emit, signal });
  try {
    return await ask(true);
  } catch (error) {
    const aboutImages =
      error instanceof Failure && /image|vision|multimodal/i.test(error.problem.detail ?? '');
    if (!aboutImages || transcript().entries !== entries) throw error;
    return ask(false);
  }
}

/** Calls are approved in turn, run together, and reported to the model in the order in which it made them. */
async function runCalls(turn: Turn, offer: Offer, calls: readonly Call[]): Promise<void> {
  const { gate, emit, signal } = turn;
  for (const call of calls) emit({ type: 'call_made', call });

  const running: Promise<unknown>[] = [];
  try {
    for (const call of calls) {
      const end = (outcome: Outcome) => {
        emit({ type: 'call_changed', id: call.id, state: { tag: 'ended', outcome } });
      };
      const source = offer.known.get(call.request.name)?.source;
      if (source) {
        const run = await admit(gate, { source, tool: call.tool, args: call.args }, callerFor(turn, call));
        running.push(run().then(end, ignore));
      } else {
        const message = `There is no tool named "${call.request.name}". Use only the tools that you were given.`;
        end({ kind: 'failed', problem: { code: 'unknown_tool', message } });
      }
    }
  } finally {
    await Promise.all(running);
  }
  signal.throwIfAborted();
}

function callerFor(
  { chatId, user, mode, transcript, emit, signal }: Turn,
  { id, source, tool }: Call,
): Caller {
  const enter = (state: CallState) => {
    emit({ type: 'call_changed', id, state });
  };
  return {
    chatId,
    mode,
    signal,
    granted: () => transcript().grants.includes(grantKey(source?.id ?? '', tool)),
    onRunning: () => {
      enter({ tag: 'running' });
    },
    ...(user && {
      async approve(question) {
        const answer = user.judge(id, signal);
        enter({ tag: 'asking', ...question });
        const verdict = await answer;
        emit({ type: 'call_judged', id, verdict });
        return verdict;
      },
      offerSignIn(problem, until) {
        const skipped = user.skipSignIn(id, until);
        enter({ tag: 'needs_auth', problem });
        return skipped;
      },
    }),
  };
}
