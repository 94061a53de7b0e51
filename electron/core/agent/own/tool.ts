import type { z } from 'zod';
import type { Call } from '#shared/chat.ts';
import type { Tool, ToolResult } from '#shared/tool.ts';
import { asResult, type Described } from '../../builtin/tool.ts';
import type { Offer } from '../offer.ts';
import type { Turn } from '../turn.ts';

interface Occasion {
  readonly turn: Turn;
  readonly offer: Offer;
  readonly call: Call;
}

/** A tool of the agent's own. It runs unasked, since whatever it does to a source passes the gate. */
export interface OwnTool {
  readonly definition: Tool;
  readonly run: (args: unknown, occasion: Occasion) => Promise<ToolResult>;
}

export function ownTool<Shape extends z.ZodRawShape>(
  definition: Described<Shape>,
  run: (args: z.output<z.ZodObject<Shape>>, occasion: Occasion) => Promise<ToolResult | string> | string,
): OwnTool {
  return { definition, run: async (args, occasion) => asResult(await run(definition.parse(args), occasion)) };
}
