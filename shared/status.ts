import type { Status } from './source.ts';

export const STATUS_WORDS: Readonly<Record<Status, string>> = {
  connecting: 'connecting',
  connected: 'connected',
  needs_auth: 'needs auth',
  unreachable: 'unreachable',
  disabled: 'disabled',
  untrusted: 'untrusted',
};
