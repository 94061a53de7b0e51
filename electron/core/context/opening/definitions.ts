// Tools as a model is sent them, and what they cost.
import { clip } from '#shared/text.ts';
import { estimateTokens } from '#shared/tokens.ts';
import type { Tool } from '#shared/tool.ts';
import { fitSchema, type Fitted } from '../../tools/fit-schema.ts';

const MAX_DESCRIPTION_LENGTH = 8000;
/** For the name's prefix, and the provider's wrapping. */
const OVERHEAD_TOKENS = 20;

export interface Definition extends Fitted {
  readonly description: string;
  readonly tokens: number;
}

/** What a request holds before the chat. */
export interface Opening {
  readonly instructions: string;
  /** By the name that the model sees. Tributary's own come first, since they never change. */
  readonly tools: ReadonlyMap<string, Definition>;
}

const definitions = new WeakMap<Tool, Definition>();

export function definitionOf(tool: Tool): Definition {
  const known = definitions.get(tool);
  if (known) return known;
  const fitted = fitSchema(tool.inputSchema);
  const description = clip(tool.description ?? tool.title ?? '', MAX_DESCRIPTION_LENGTH).toWellFormed();
  const tokens = estimateTokens(JSON.stringify([tool.name, description, fitted.schema])) + OVERHEAD_TOKENS;
  const definition = { ...fitted, description, tokens };
  definitions.set(tool, definition);
  return definition;
}
