// What fills the context.
import type { ModelMessage } from 'ai';
import type { Usage } from '#shared/chat.ts';
import { estimateTokens } from '#shared/tokens.ts';
import type { Gate } from '../tools/gate.ts';
import { budgetOf } from './budget.ts';
import { toMessages } from './history.ts';
import { nameOf } from './model.ts';
import { makeOffer, type Setting } from './offer.ts';

/** What providers charge for a large image, and for wrapping a message or a call. */
const TOKENS = { image: 1600, wrapping: 12 };

export function usageOf(gate: Gate, setting: Setting): Usage {
  const { settings, entries } = setting;
  const offer = makeOffer(gate, setting);
  const messages = toMessages(entries, { name: nameOf(settings), settings }, { images: true });
  return {
    limit: budgetOf(settings).context,
    isAssumed: settings.contextTokens === undefined,
    instructions: estimateTokens(offer.instructions),
    tools: sum([...offer.tools.values()].map(({ tokens }) => tokens)),
    messages: sum(messages.filter(({ role }) => role !== 'tool').map(sizeOf)),
    results: sum(messages.filter(({ role }) => role === 'tool').map(sizeOf)),
    toolsShown: offer.shown.length,
    toolsAvailable: offer.available.length,
  };
}

function sizeOf({ content }: ModelMessage): number {
  if (typeof content === 'string') return estimateTokens(content) + TOKENS.wrapping;
  const sizes = content.flatMap((part) => {
    if (part.type === 'tool-call') return estimateTokens(part.toolName + JSON.stringify(part.input));
    if (part.type !== 'tool-result') return sizeOfPart(part);
    const { output } = part;
    if (output.type === 'content') return output.value.map(sizeOfPart);
    return 'value' in output && typeof output.value === 'string' ? estimateTokens(output.value) : 0;
  });
  return sum(sizes) + TOKENS.wrapping * (content.length + 1);
}

function sizeOfPart(part: { type: string; text?: string }): number {
  return part.text === undefined ? TOKENS.image : estimateTokens(part.text);
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
