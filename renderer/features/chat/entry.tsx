import { lazy, memo, type ReactNode, Suspense } from 'react';
import type { Problem } from '#shared/problem.ts';
import type { CallPart, Entry, Part } from '#shared/transcript.ts';
import { act } from '../../app/api.ts';
import { go } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Calls } from './calls.tsx';

const Markdown = lazy(async () => ({ default: (await import('./markdown.tsx')).Markdown }));

interface EntryProps {
  readonly chatId: string;
  readonly entry: Entry;
  readonly latest: boolean;
  readonly running: boolean;
}

export const EntryView = memo(function EntryView({ chatId, entry, latest, running }: EntryProps) {
  switch (entry.kind) {
    case 'user':
      return null;
    case 'compacted':
      return <Compacted {...entry} />;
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

export function Marker({ children }: { children: ReactNode }) {
  return (
    <span className="flex items-center gap-3 text-center text-xs wrap-anywhere text-muted-foreground before:h-px before:flex-1 before:bg-border after:h-px after:flex-1 after:bg-border">
      {children}
    </span>
  );
}

function Compacted({ summary }: { summary?: string }) {
  if (summary === undefined)
    return <Marker>To make room, the model is no longer sent the older results</Marker>;
  return (
    <details>
      <summary className="block cursor-pointer select-none">
        <Marker>
          <span>
            From here the model has <u>a summary</u> of the older messages
          </span>
        </Marker>
      </summary>
      <p className="mt-2 rounded-lg bg-sidebar px-3.5 py-2.5 text-sm wrap-anywhere whitespace-pre-wrap">
        {summary}
      </p>
    </details>
  );
}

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
  const isPause = ['step_limit', 'repeated_call'].includes(problem.code);
  const actions = (
    <>
      {problem.remedy === 'open_settings' && (
        <Button onClick={() => go({ page: 'settings' })}>Open Settings</Button>
      )}
      <Button onClick={() => act('chats.retry', { chatId })}>{isPause ? 'Continue' : 'Retry'}</Button>
    </>
  );
  return <Callout tone={isPause ? 'warn' : 'bad'} {...problem} actions={retryable && actions} />;
}
