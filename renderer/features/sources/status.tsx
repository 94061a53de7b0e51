import type { Status } from '#shared/sources/source.ts';
import { STATUS_WORDS } from '#shared/sources/status.ts';

const COLOURS: Record<Status, string> = {
  connecting: 'text-muted-foreground before:animate-pulse',
  connected: 'text-good',
  asleep: 'text-muted-foreground before:border before:border-current before:bg-transparent!',
  needs_auth: 'text-warn',
  unreachable: 'text-bad',
  disabled: 'text-muted-foreground before:opacity-40',
  untrusted: 'text-warn',
};

export function StatusWord({ status }: { status: Status }) {
  return (
    <span
      className={`flex shrink-0 items-center gap-1.5 text-xs font-normal before:size-1.75 before:rounded-full before:bg-current ${COLOURS[status]}`}
    >
      {STATUS_WORDS[status]}
    </span>
  );
}
