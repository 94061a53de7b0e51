import type { Kind, Transport } from './definition.ts';
import type { AskReason } from './permissions.ts';
import type { Status } from './source.ts';

export const STATUS_WORDS: Readonly<Record<Status, string>> = {
  connecting: 'connecting',
  connected: 'connected',
  asleep: 'asleep',
  needs_auth: 'needs auth',
  unreachable: 'unreachable',
  disabled: 'disabled',
  untrusted: 'untrusted',
};

/** Whether its tools are known, and nothing is known to be wrong. */
export function isReady(status: Status): boolean {
  return status === 'connected' || status === 'asleep';
}

export const ASK_REASON_WORDS: Readonly<Record<AskReason, string>> = {
  may_change_data: 'may change data',
  sensitive: 'sensitive',
  changed: 'its definition has changed',
  new_server: 'starts a program, or connects to a server',
};

const OUTCOME_WORDS: Partial<Record<string, string>> = {
  ok: 'done',
  error: 'error',
  denied: 'denied',
  blocked: 'blocked',
  refused_by_mode: 'refused',
  needs_approval: 'refused',
  not_in_chat: 'refused',
  permissions_unreadable: 'refused',
  needs_auth: 'needs auth',
  interrupted: 'interrupted',
  cancelled: 'cancelled',
  outcome_unknown: 'outcome unknown',
  timeout: 'timed out',
};

/** How a call ended, from its problem's code. */
export function outcomeWords(code: string): string {
  return OUTCOME_WORDS[code] ?? 'failed';
}

export function servingWords(project: string): string {
  return `It has asked for the project, so it may be serving ${project} in place of the folders in its arguments.`;
}

/** What scripts are told: a built-in source counts as stdio if it is local, and as HTTP if it is remote. */
export function transportOf(kind: Kind): Transport {
  return kind === 'api' ? 'http' : kind === 'folder' || kind === 'docs' ? 'stdio' : kind;
}
