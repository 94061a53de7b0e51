import type { Usage } from '#shared/chat.ts';
import { budgetOf } from '../context/budget.ts';
import { toMessages } from '../context/history/history.ts';
import { sizeOf, sizeOfOffer } from '../context/size.ts';
import { settingsIn, viewOf } from '../context/view.ts';
import type { Gate } from '../tools/gate.ts';
import { makeOffer, type Setting } from './offer.ts';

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
