// What a request costs, in estimated tokens.
import type { ModelMessage } from 'ai';
import { estimateTokens } from '#shared/tokens.ts';
import type { Opening } from './opening/definitions.ts';

/** What providers charge for a large image, and for wrapping a message or a call. */
const TOKENS = { image: 1600, wrapping: 12 };

export function sizeOfOffer({ instructions, tools }: Opening) {
  return {
    instructions: estimateTokens(instructions),
    tools: sum([...tools.values()].map(({ tokens }) => tokens)),
  };
}

export function sizeOf(messages: readonly ModelMessage[]): number {
  return sum(messages.map(sizeOfMessage));
}

function sizeOfMessage({ content }: ModelMessage): number {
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

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
