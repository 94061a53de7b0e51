import type { Usage } from '#shared/chat.ts';
import type { Gate } from '../tools/gate.ts';
import { budgetOf } from './budget.ts';
import { toMessages } from './history.ts';
import { makeOffer, type Setting } from './offer.ts';
import { sizeOf, sizeOfOffer } from './size.ts';
import { settingsIn, viewOf } from './view.ts';

/** What fills the context. */
export function usageOf(gate: Gate, setting: Setting): Usage {
  const settings = settingsIn(setting.entries, setting.settings);
  const offer = makeOffer(gate, { ...setting, settings });
  const messages = toMessages(viewOf(setting.entries), { settings, images: true });
  return {
    limit: budgetOf(settings).context,
    isAssumed: settings.contextTokens === undefined && settings.provider !== 'local',
    ...sizeOfOffer(offer),
    messages: sizeOf(messages.filter(({ role }) => role !== 'tool')),
    results: sizeOf(messages.filter(({ role }) => role === 'tool')),
    toolsShown: offer.shown.length,
    toolsAvailable: offer.available.length,
  };
}
