// One step's request, and what is tried when the provider refuses it.
import type { Call } from '#shared/chat.ts';
import { problemIn } from '#shared/failure.ts';
import { PROVIDERS } from '#shared/providers.ts';
import { compact, fitMessages } from '../context/compact.ts';
import type { Journal } from '../context/journal.ts';
import { withRetries } from '../context/retry.ts';
import { sizeOf, sizeOfOffer } from '../context/size.ts';
import { settingsIn } from '../context/view.ts';
import type { Agent } from './agent.ts';
import type { Offer } from './offer.ts';
import { askModel } from './step.ts';

const NO_IMAGES = 'This model does not take images, so it was not shown any.';
const MIN_CONTEXT_TOKENS = 2048;
/** How providers name their limit: "context length is 8192", "context size (8192 tokens)", "> 8192 maximum". */
const STATED_LIMIT = /(?:context.{0,30}?|tokens allowed.{0,3})(\d{4,8})\b|(\d{4,8}) maximum/i;

/** Gives the calls that the model made, and the offer that it made them from. */
export async function askForStep(
  { model, instructions }: Agent,
  journal: Journal,
): Promise<{ offer: Offer; calls: Call[] }> {
  const { transcript, emit, signal } = journal;
  let images = PROVIDERS[model.settings.provider].takesImages;

  for (let hasCompacted = false; ;) {
    const { entries } = transcript();
    const settings = settingsIn(entries, model.settings);
    const offer = instructions(settings);
    const messages = await fitMessages(journal, model, offer, { settings, images });
    const before = transcript().entries;
    try {
      return {
        offer,
        calls: await withRetries(journal, () => askModel({ model, offer, messages, emit, signal })),
      };
    } catch (error) {
      const { code, detail = '' } = problemIn(error) ?? {};
      // The built-in model can run out of room in the middle of an answer.
      if (transcript().entries !== before && code !== 'context_overflow') throw error;

      if (code === 'context_overflow' && !hasCompacted) {
        const size = sizeOfOffer(offer);
        const tokens = trueLimit(detail, size.instructions + size.tools + sizeOf(messages));
        const limit = { model: model.name, tokens };
        const reader = { settings: { ...settings, contextTokens: tokens }, images };
        // With nothing to summarise, the smaller budgets may still make it fit.
        if (!(await compact(journal, model, reader, 0, 1, limit)))
          emit({ type: 'compacted', kept: 1, limit });
        hasCompacted = true;
      } else if (images && /image|vision|multimodal/i.test(detail)) {
        // Nothing says whether a model takes images, and one that does not would refuse this chat for good.
        if (!entries.some((entry) => entry.kind === 'notice' && entry.text === NO_IMAGES))
          emit({ type: 'notice', text: NO_IMAGES });
        images = false;
      } else throw error;
    }
  }
}

/** The limit that the provider states, or less if the estimate of what was sent was below it. */
function trueLimit(words: string, sent: number): number {
  const [, before, after] = STATED_LIMIT.exec(words.replace(/(?<=\d),(?=\d{3})/g, '')) ?? [];
  const stated = Number(before ?? after ?? Infinity);
  return Math.max(MIN_CONTEXT_TOKENS, Math.floor(stated < sent ? stated : Math.min(stated, sent * 0.9)));
}
