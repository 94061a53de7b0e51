import { z } from 'zod';
import { Failure } from '#shared/failure.ts';
import type { Tool, ToolResult } from '#shared/tool.ts';

/** What one answer holds at most: less than a model is shown of a result, so that none is cut in the middle. */
export const MAX_ANSWER_LENGTH = 20_000;

/** A call that the tool turns down. It reaches the caller as a result, in these words. */
export class Declined extends Failure {
  constructor(message: string) {
    super({ code: 'tool_error', message });
  }
}

export interface BuiltInTool {
  readonly definition: Tool;
  readonly run: (args: Record<string, unknown>, signal: AbortSignal) => Promise<ToolResult | string>;
  /** What the call would change, for its approval. */
  readonly preview?: (args: Record<string, unknown>) => Promise<string[]>;
}

/** A source that runs inside Tributary. */
export interface BuiltIn {
  readonly name: string;
  readonly instructions?: string;
  readonly tools: readonly BuiltInTool[];
  readonly warnings?: readonly string[];
}

interface Recipe<Shape extends z.ZodRawShape> {
  readonly description: string;
  readonly readOnly: boolean;
  readonly input: Shape;
  readonly run: (
    args: z.output<z.ZodObject<Shape>>,
    signal: AbortSignal,
  ) => Promise<ToolResult | string> | string;
  readonly preview?: (args: z.output<z.ZodObject<Shape>>) => Promise<string[]>;
}

export function defineTool<Shape extends z.ZodRawShape>(name: string, recipe: Recipe<Shape>): BuiltInTool {
  const { description, readOnly, run, preview } = recipe;
  const input = z.object(recipe.input);
  const inputSchema = { ...z.toJSONSchema(input, { io: 'input' }), $schema: undefined };
  return {
    definition: {
      name,
      description,
      inputSchema: JSON.parse(JSON.stringify(inputSchema)) as Tool['inputSchema'],
      annotations: { readOnlyHint: readOnly },
    },
    run: async (args, signal) => run(input.parse(args), signal),
    preview: preview && ((args) => preview(input.parse(args))),
  };
}
