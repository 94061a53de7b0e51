import type { Call } from '#shared/chat.ts';
import { Failure } from '#shared/failure.ts';
import { firstListings, isUnlisted } from '../sources/first-listing.ts';
import { ignore, settlesWithin, unlessAborted } from '../system/abort.ts';
import { runCalls } from './calls.ts';
import { toMessages } from './history.ts';
import { makeOffer, type Offer } from './offer.ts';
import { askModel } from './step.ts';
import type { Turn } from './turn.ts';

const MAX_STEPS = 50;
const RELIST_WAIT_MS = 5000;

/** Asks the model and runs its calls until it makes none. Throws when it is stopped or the model fails. */
export async function runTurn(turn: Turn): Promise<void> {
  const { model, project, signal } = turn;
  const { gate } = turn.sandbox;
  await awaitFirstListings(turn);

  for (let step = 0; step < MAX_STEPS; step++) {
    await unlessAborted(
      settlesWithin(Promise.all(gate.pool.all.map(({ relisted }) => relisted)), RELIST_WAIT_MS),
      signal,
    );
    const offer = makeOffer(gate, {
      settings: model.settings,
      project,
      mode: turn.mode(),
      excluded: turn.excluded(),
      entries: turn.transcript().entries,
    });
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
