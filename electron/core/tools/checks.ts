// The checks against a server's schemas, as jobs. Each is bounded, and the app runs them on another thread.
import type { JsonObject } from '#shared/json.ts';
import type { Tool, ToolResult } from '#shared/protocol/tool.ts';
import { once } from '../system/once.ts';

// Even a module that is loaded is looked up afresh by each import, which every call would pay for.
const load = once(() => import('./validate.ts'));

export const checks = {
  checkArguments: async (tool: Tool, args: unknown) => (await load()).checkArguments(tool, args),
  repairArguments: async (tool: Tool, args: unknown) => (await load()).repairArguments(tool, args),
  checkResult: async (tool: Tool, result: ToolResult) => (await load()).checkResult(tool, result),
  checkAnswer: async (schema: JsonObject, answer: JsonObject) => (await load()).checkAnswer(schema, answer),
};

export type Checks = typeof checks;
