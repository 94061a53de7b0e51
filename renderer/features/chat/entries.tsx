import { lazy, memo, Suspense } from 'react';
import type { Problem } from '#shared/problem.ts';
import type { CallPart, Entry, Part, Transcript } from '#shared/transcript.ts';
import { act } from '../../app/api.ts';
import { go } from '../../app/navigation.ts';
import { Button, Spinner } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Attachments } from './attachments.tsx';
import { Calls } from './calls.tsx';

const Markdown = lazy(async () => ({ default: (await import('./markdown.tsx')).Markdown }));

export function Entries({ chatId, transcript }: { chatId: string; transcript: Transcript }) {
  const { entries, running, waitingFor } = transcript;
  const last = entries.at(-1);
  const part = last?.kind === 'step' ? last.parts.at(-1) : undefined;
  const busyElsewhere =
    part?.kind === 'text' ||
    (last?.kind === 'step' && last.parts.some((each) => each.kind === 'call' && each.state.tag !== 'ended'));

  return (
    <>
      {entries.map((entry, index) => (
        <EntryView
          key={index}
          chatId={chatId}
          entry={entry}
          latest={entry === last}
          running={running && entry === last}
        />
      ))}
      {running && !busyElsewhere && (
        <div className="flex h-7 items-center gap-2 text-sm text-muted-foreground">
          <Spinner />
          {waitingFor.length > 0 ? `Waiting for ${waitingFor.join(', ')} to start…` : 'Thinking…'}
          {waitingFor.length > 0 && (
            <Button size="small" onClick={() => act('chats.skipWaiting', { chatId })}>
              Skip
            </Button>
          )}
        </div>
      )}
    </>
  );
}

interface EntryProps {
  readonly chatId: string;
  readonly entry: Entry;
  readonly latest: boolean;
  readonly running: boolean;
}

const EntryView = memo(function EntryView({ chatId, entry, latest, running }: EntryProps) {
  switch (entry.kind) {
    case 'user':
      return (
        <div className="flex max-w-[85%] flex-col items-end gap-1.5 self-end not-first:mt-3">
          <Attachments attachments={entry.attachments} className="justify-end" />
          <p className="rounded-2xl bg-muted px-3.5 py-2 wrap-anywhere whitespace-pre-wrap empty:hidden">
            {entry.text}
          </p>
        </div>
      );
    case 'notice':
      return <p className="text-sm text-warn">{entry.text}</p>;
    case 'stopped':
      return <p className="text-sm text-muted-foreground">Stopped.</p>;
    case 'failed':
      return <Failed chatId={chatId} problem={entry.problem} retryable={latest} />;
    case 'step':
      return (
        <>
          {entry.parts.map(
            (part) =>
              part.kind !== 'call' && <Prose key={part.kind + part.id} part={part} streaming={running} />,
          )}
          <Calls
            chatId={chatId}
            calls={entry.parts.filter((part): part is CallPart => part.kind === 'call')}
          />
        </>
      );
  }
});

function Prose({ part, streaming }: { part: Exclude<Part, CallPart>; streaming: boolean }) {
  if (part.text.trim() === '') return null;
  const plain = <p className="wrap-anywhere whitespace-pre-wrap">{part.text}</p>;
  if (part.kind === 'reasoning') {
    return (
      <details className="text-sm text-muted-foreground">
        <summary className="w-fit select-none">Reasoning</summary>
        <div className="mt-1.5 border-l-2 pl-3">{plain}</div>
      </details>
    );
  }
  return (
    <Suspense fallback={plain}>
      <Markdown text={part.text} streaming={streaming} />
    </Suspense>
  );
}

function Failed({ chatId, problem, retryable }: { chatId: string; problem: Problem; retryable: boolean }) {
  const actions = (
    <>
      {problem.remedy === 'open_settings' && (
        <Button onClick={() => go({ page: 'settings' })}>Open Settings</Button>
      )}
      <Button onClick={() => act('chats.retry', { chatId })}>
        {problem.code === 'step_limit' ? 'Continue' : 'Retry'}
      </Button>
    </>
  );
  return <Callout tone="bad" {...problem} actions={retryable && actions} />;
}
