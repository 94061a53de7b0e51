// Keeps a request inside the context: old results go first, then old turns are summarised.
import type { ModelMessage } from 'ai';
import type { ChatEvent } from '#shared/chat.ts';
import { Failure } from '#shared/failure.ts';
import type { Model } from '../models/model.ts';
import { budgetOf } from './budget.ts';
import { entryMessages, type Reader, toMessages } from './history/history.ts';
import type { Journal } from './journal.ts';
import type { Opening } from './opening/definitions.ts';
import { sizeOf, sizeOfOffer, sum } from './size.ts';
import { summarize } from './summary.ts';
import { viewOf } from './view.ts';

/**
 * Shares of the room for messages. Each compaction frees much more than is needed, since it costs the
 * provider's cache, and a summary costs a request too.
 */
const AFTER_THINNING = { aim: 0.5, enough: 0.8 };
const KEPT_BESIDE_SUMMARY = 0.3;
/** What is left of the budgets for results and attachments, if even the latest are too much. */
const SQUEEZES = [1, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 64];

type Limit = Extract<ChatEvent, { type: 'compacted' }>['limit'];

/** The messages to send, after whatever compaction they need. */
export async function fitMessages(
  journal: Journal,
  model: Model,
  offer: Opening,
  reader: Reader,
): Promise<ModelMessage[]> {
  const { instructions, tools } = sizeOfOffer(offer);
  const room = budgetOf(reader.settings).request - instructions - tools;
  const fitting = (squeezes: readonly number[]) => {
    const view = viewOf(journal.transcript().entries);
    return squeezes
      .values()
      .map((squeeze) => toMessages(view, { ...reader, squeeze }))
      .find((messages) => sizeOf(messages) <= room);
  };

  const messages =
    fitting([1]) ??
    (thin(journal, reader, room) ? fitting([1]) : undefined) ??
    (await compact(journal, model, reader, room * KEPT_BESIDE_SUMMARY, 1).then(() => fitting(SQUEEZES))) ??
    (await compact(journal, model, reader, 0, 0).then(() => fitting(SQUEEZES)));
  if (messages) return messages;
  throw new Failure({
    code: 'context_overflow',
    message: "The last message does not fit the model's context, even with the rest of the chat summarised.",
    detail: 'Shorten it, leave some sources out, or choose a larger model.',
    remedy: 'open_settings',
  });
}

/** Drops the oldest results and attachments, if that frees enough. Those of the last step or message stay. */
function thin(journal: Journal, reader: Reader, room: number): boolean {
  const view = viewOf(journal.transcript().entries);
  const { entries } = view;
  const latest = entries.findLastIndex(({ kind }) => kind === 'step' || kind === 'user');
  let size = sizeOf(toMessages(view, reader));
  let { thinned } = view;
  for (const entry of entries.slice(thinned, latest)) {
    if (size <= room * AFTER_THINNING.aim) break;
    size -= sizeOf(entryMessages(entry, reader, false)) - sizeOf(entryMessages(entry, reader, true));
    thinned++;
  }
  if (size > room * AFTER_THINNING.enough) return false;
  journal.emit({ type: 'compacted', kept: entries.length - thinned });
  return true;
}

/**
 * Summarises all but the latest entries: as many as `tokens` holds, and at least `least` steps or messages.
 * Says whether there was anything to summarise.
 */
export async function compact(
  journal: Journal,
  model: Model,
  reader: Reader,
  tokens: number,
  least: 0 | 1,
  limit?: Limit,
): Promise<boolean> {
  const { summary, entries, thinned } = viewOf(journal.transcript().entries);
  const speaks = entries.map(({ kind }) => kind === 'step' || kind === 'user');
  const sizes = entries.map((entry, index) => sizeOf(entryMessages(entry, reader, index < thinned)));
  let cut = entries.length;
  for (let left = tokens; cut > 0 && (left -= sizes[cut - 1] ?? 0) >= 0;) cut--;
  // Whole turns are kept where one fits, and a message that is still to be answered always is.
  const turnStart = entries.findIndex(({ kind }, index) => index >= cut && kind === 'user');
  const latest = speaks.lastIndexOf(true);
  if (turnStart >= 0) cut = turnStart;
  if (latest >= 0 && (least > 0 || entries[latest]?.kind === 'user')) cut = Math.min(cut, latest);
  if (sum(sizes.slice(0, cut)) === 0) return false;

  journal.emit({ type: 'compacting' });
  const written = await summarize(journal, model, reader.settings, summary, entries.slice(0, cut));
  journal.emit({ type: 'compacted', summary: written, kept: entries.length - cut, limit });
  return true;
}
