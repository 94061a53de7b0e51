import { showInvisible } from '#shared/text.ts';
import type { Verdict } from '#shared/tool.ts';
import type { CallPart } from '#shared/transcript.ts';
import { act } from '../../app/api.ts';
import { Avatar } from '../../ui/avatar.tsx';
import { Button } from '../../ui/button.tsx';
import { Arguments } from './arguments.tsx';

export function Approval({ chatId, call: { id, source, tool, args } }: { chatId: string; call: CallPart }) {
  // The next approval appears in the same place, and the second half of a double click must not answer it.
  const answer = (verdict: Verdict) => (event: React.MouseEvent) => {
    if (event.detail <= 1) act('chats.judge', { chatId, callId: id, verdict });
  };
  return (
    <div role="group" aria-label="Approval" className="overflow-hidden rounded-lg border border-warn text-sm">
      <div className="flex items-center gap-2.5 bg-warn-soft px-3 py-2">
        <Avatar name={source?.name ?? '?'} />
        <p className="flex-1 wrap-anywhere">
          Allow <b className="font-semibold">{source?.name}</b> to run{' '}
          <b className="font-semibold">{showInvisible(tool)}</b>?
        </p>
        <span className="shrink-0 text-xs text-muted-foreground">may change data</span>
      </div>
      <Arguments args={args} />
      <div className="flex flex-wrap gap-2 border-t px-3 py-2">
        <Button look="primary" onClick={answer('once')}>
          Allow once
        </Button>
        <Button onClick={answer('chat')}>Allow in this chat</Button>
        <Button className="ml-auto" onClick={answer('deny')}>
          Deny
        </Button>
      </div>
    </div>
  );
}
