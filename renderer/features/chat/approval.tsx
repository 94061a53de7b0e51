import type { MouseEvent } from 'react';
import type { CallState } from '#shared/chat.ts';
import { ASK_REASON_WORDS } from '#shared/status.ts';
import { showInvisible } from '#shared/text.ts';
import type { Verdict } from '#shared/tool.ts';
import type { CallPart } from '#shared/transcript.ts';
import { act } from '../../app/api.ts';
import { go } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Diff } from '../../ui/diff.tsx';
import { Arguments } from './arguments.tsx';
import { CallIcon } from './call-row.tsx';

interface Props {
  readonly chatId: string;
  readonly call: CallPart;
  readonly question: Extract<CallState, { tag: 'asking' }>;
}

export function Approval({ chatId, call, question: { reason, diff } }: Props) {
  const { id, source, tool, args, parent } = call;
  // The next approval appears in the same place, and the second half of a double click must not answer it.
  const answer = (verdict: Verdict) => (event: MouseEvent) => {
    if (event.detail <= 1) act('chats.judge', { chatId, callId: id, verdict });
  };
  return (
    <div role="group" aria-label="Approval" className="overflow-clip rounded-lg border border-warn text-sm">
      {/* However long the arguments are, whose call it is stays in sight. */}
      <div className="sticky top-0 flex items-center gap-2.5 bg-warn-soft px-3 py-2">
        <CallIcon call={call} />
        <p className="flex-1 wrap-anywhere">
          {source ? (
            <>
              Allow <b className="font-semibold">{source.name}</b> to run{' '}
              <b className="font-semibold">{showInvisible(tool)}</b>
              {parent !== undefined && ' for the script'}?
            </>
          ) : (
            'Allow the script to add this server?'
          )}
        </p>
        <span className="shrink-0 text-xs text-muted-foreground">{ASK_REASON_WORDS[reason]}</span>
      </div>
      <Arguments args={args} />
      {diff && (
        <div className="border-t">
          <Diff lines={diff} />
        </div>
      )}
      <div className="flex flex-wrap gap-2 border-t px-3 py-2">
        <Button look="primary" onClick={answer('once')}>
          Allow once
        </Button>
        {reason === 'may_change_data' && (
          <>
            <Button onClick={answer('chat')}>Allow in this chat</Button>
            <Button title="In every chat, except in Explore" onClick={answer('always')}>
              Always
            </Button>
          </>
        )}
        {reason === 'changed' && source && (
          <Button onClick={() => go({ page: 'source', slug: source.slug })}>See the change</Button>
        )}
        <Button className="ml-auto" onClick={answer('deny')}>
          Deny
        </Button>
      </div>
    </div>
  );
}
