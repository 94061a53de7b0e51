import { Check, ChevronRight, X } from 'lucide-react';
import { useState } from 'react';
import type { CallState } from '#shared/chat.ts';
import { isObject } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import { outcomeWords } from '#shared/status.ts';
import { clip, duration, oneLine } from '#shared/text.ts';
import type { CallPart } from '#shared/transcript.ts';
import { act } from '../../app/api.ts';
import { Avatar } from '../../ui/avatar.tsx';
import { Button, Spinner } from '../../ui/button.tsx';
import { AuthPrompt } from '../sources/auth-prompt.tsx';
import { useSource } from '../workspace/store.ts';
import { Approval } from './approval.tsx';
import { CallDetail } from './call-detail.tsx';
import { MarkSafe } from './mark-safe.tsx';

/** The calls of one step: a row each, and below them whatever they are waiting for from the user. */
export function Calls({ chatId, calls }: { chatId: string; calls: readonly CallPart[] }) {
  const asking = calls.find(({ state }) => state.tag === 'asking');
  const blocked = Map.groupBy(
    calls.filter(({ state }) => state.tag === 'needs_auth'),
    ({ source }) => source?.slug ?? '',
  );

  return (
    <>
      <div className="divide-y overflow-hidden rounded-lg border text-sm empty:hidden">
        {calls.map((call) => call !== asking && <CallRow key={call.id} call={call} />)}
      </div>
      {[...blocked].map(([slug, group]) => {
        const state = group[0]?.state;
        const skip = () => group.forEach(({ id }) => act('chats.skipSignIn', { chatId, callId: id }));
        return (
          state?.tag === 'needs_auth' && (
            <SignInCard key={slug} slug={slug} problem={state.problem} onSkip={skip} />
          )
        );
      })}
      {asking?.state.tag === 'asking' && (
        <Approval key={asking.id} chatId={chatId} call={asking} question={asking.state} />
      )}
    </>
  );
}

function SignInCard({ slug, problem, onSkip }: { slug: string; problem: Problem; onSkip: () => void }) {
  const source = useSource(slug);
  const skip = <Button onClick={onSkip}>Skip</Button>;
  return source ? (
    <AuthPrompt source={source} problem={problem} prefix={`${source.name}: `} decline={skip} />
  ) : (
    <div>{skip}</div>
  );
}

function CallRow({ call }: { call: CallPart }) {
  const [open, setOpen] = useState(false);
  const { source, tool, args, state } = call;
  const refused =
    state.tag === 'ended' &&
    state.outcome.kind === 'failed' &&
    state.outcome.problem.code === 'refused_by_mode';
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        className="flex h-9.5 w-full items-center gap-2.5 px-3 text-left -outline-offset-2 hover:bg-sidebar"
        onClick={() => setOpen(!open)}
      >
        <Avatar name={source?.name ?? '?'} />
        {source && <span className="max-w-[20%] shrink-0 truncate text-muted-foreground">{source.name}</span>}
        <span className="max-w-[40%] shrink-0 truncate font-medium">{tool}</span>
        <code className="min-w-0 flex-1 truncate text-xs text-muted-foreground">{preview(args)}</code>
        <span className="flex shrink-0 items-center gap-1 text-xs text-muted-foreground">
          <Progress state={state} />
          <ChevronRight className={open ? 'rotate-90' : ''} />
        </span>
      </button>
      {open && <CallDetail call={call} />}
      {source && refused && <MarkSafe sourceId={source.id} tool={tool} />}
    </div>
  );
}

function Progress({ state }: { state: CallState }) {
  if (state.tag === 'running')
    return (
      <>
        <Spinner /> running
      </>
    );
  if (state.tag === 'needs_auth') return <span className="text-warn">needs auth</span>;
  if (state.tag !== 'ended') return 'waiting';
  const { outcome } = state;
  if (outcome.kind === 'failed')
    return (
      <>
        <X className="text-bad" /> {outcomeWords(outcome.problem.code)}
      </>
    );
  if (outcome.result.isError)
    return (
      <>
        <X className="text-bad" /> error · {duration(outcome.ms)}
      </>
    );
  return (
    <>
      <Check className="text-good" /> {duration(outcome.ms)}
    </>
  );
}

function preview(args: unknown): string {
  const show = (value: unknown) => clip(typeof value === 'string' ? value : JSON.stringify(value), 200);
  if (!isObject(args)) return '';
  const entries = Object.entries(args).slice(0, 10);
  return oneLine(
    entries.map(([key, value]) => (entries.length === 1 ? show(value) : `${key}: ${show(value)}`)).join(', '),
  );
}
