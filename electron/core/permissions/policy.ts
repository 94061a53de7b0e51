import type { Mode, Tool } from '#shared/tool.ts';

export type Decision =
  | { readonly action: 'run'; readonly reason: 'safe' | 'granted' | 'execute_mode' }
  | { readonly action: 'ask'; readonly reason: 'may_change_data' }
  | { readonly action: 'refuse'; readonly reason: 'explore_mode' };

interface Situation {
  readonly mode: Mode;
  readonly tool: Tool;
  /** The user has allowed this tool for this chat. */
  readonly granted: boolean;
}

export function isSafe(tool: Tool): boolean {
  return tool.annotations?.readOnlyHint === true;
}

/** The first rule that fits decides. */
export function decide({ mode, tool, granted }: Situation): Decision {
  if (isSafe(tool)) return { action: 'run', reason: 'safe' };
  if (mode === 'explore') return { action: 'refuse', reason: 'explore_mode' };
  if (mode === 'execute') return { action: 'run', reason: 'execute_mode' };
  return granted ? { action: 'run', reason: 'granted' } : { action: 'ask', reason: 'may_change_data' };
}
