import { useEffect, useState } from 'react';
import type { Progress } from '#shared/chats/chat.ts';
import { explain } from '#shared/failure.ts';
import type { Content, Outcome, ToolResult } from '#shared/protocol/tool.ts';
import { subscribe } from '../../base/api.ts';
import { Choice } from '../../ui/forms/choice.tsx';
import { DataView } from '../../ui/text/data-view.tsx';
import { TableActions } from '../files/table-actions.tsx';
import { ContentView } from './content-view.tsx';
import { Excerpt } from './text-view.tsx';

const VIEWS = [
  { value: 'data', label: 'Data' },
  { value: 'text', label: 'Text' },
] as const;

/** `isStart`: the caller offers the whole text itself, so only its start is shown. */
export function OutcomeView({
  outcome,
  slug,
  isStart = false,
}: {
  outcome: Outcome;
  slug?: string;
  isStart?: boolean;
}) {
  return (
    <div
      role="group"
      aria-label="Result"
      tabIndex={0}
      className="flex max-h-96 flex-col gap-2 overflow-auto border-t bg-sidebar px-3 py-2.5 -outline-offset-2 *:shrink-0"
    >
      {outcome.kind === 'failed' ? (
        <p className="wrap-anywhere text-bad">{explain(outcome.problem)}</p>
      ) : (
        <>
          {outcome.warning && <p className="text-warn">{outcome.warning}</p>}
          <Result result={outcome.result} slug={slug} isStart={isStart} />
        </>
      )}
    </div>
  );
}

function Result({
  result: { content, structuredContent, isError },
  slug,
  isStart,
}: {
  result: ToolResult;
  slug?: string;
  isStart: boolean;
}) {
  const [view, setView] = useState<'data' | 'text'>(isError ? 'text' : 'data');
  const texts = content.flatMap((piece) => (piece.type === 'text' ? [piece.text] : []));
  const others = content.filter((piece: Content) => piece.type !== 'text');
  // Many servers repeat their text as structured content's only field, which says nothing more.
  const isStructured =
    structuredContent != null &&
    (texts.length === 0 ||
      Object.values(structuredContent).some((value) => !texts.includes(value as string)));
  if (content.length === 0 && !isStructured) return <p className="text-muted-foreground">No content</p>;

  const showsData = isStructured && (view === 'data' || texts.length === 0);
  return (
    <>
      {isStructured && texts.length > 0 && (
        <Choice label="Show as" value={view} options={VIEWS} onChange={setView} />
      )}
      {showsData && <DataView data={structuredContent} Actions={TableActions} />}
      {!showsData && isStart && <Excerpt text={texts.join('\n')} />}
      <ContentView content={showsData || isStart ? others : content} slug={slug} />
    </>
  );
}

/** For a call in a chat, or a request with this ticket, once it has reported any. */
export function ProgressBar({ id }: { id: string }) {
  const [latest, setLatest] = useState<Progress>();
  useEffect(() => subscribe('progress', (heard) => heard.id === id && setLatest(heard.progress)), [id]);
  if (!latest) return null;
  const { progress, total, message } = latest;
  const share = total && total > 0 ? Math.min(1, Math.max(0, progress / total)) : undefined;
  return (
    <div className="flex items-center gap-3 px-3 pb-2.5 text-xs text-muted-foreground">
      <div
        role="progressbar"
        aria-label="Progress"
        aria-valuenow={share === undefined ? undefined : Math.round(share * 100)}
        className="h-1.5 min-w-1/3 flex-1 overflow-hidden rounded-full bg-muted"
      >
        <div
          className={`h-full bg-primary transition-[width] ${share === undefined ? 'animate-pulse motion-reduce:opacity-40' : ''}`}
          style={{ width: `${(share ?? 1) * 100}%` }}
        />
      </div>
      <span className="truncate">
        {message ?? (share === undefined ? progress.toLocaleString('en') : `${Math.round(share * 100)}%`)}
      </span>
    </div>
  );
}
