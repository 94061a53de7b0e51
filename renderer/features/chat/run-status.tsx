import type { Delay, Transcript } from '#shared/transcript.ts';
import { act } from '../../app/api.ts';
import { Button, Spinner } from '../../ui/button.tsx';
import { useNow } from '../../ui/time.ts';

/** What a run is doing, unless its text or its calls show that. */
export function RunStatus({
  chatId,
  transcript: { entries, delay },
}: {
  chatId: string;
  transcript: Transcript;
}) {
  const last = entries.at(-1);
  const parts = last?.kind === 'step' && !last.abandoned ? last.parts : [];
  const isEvident =
    parts.at(-1)?.kind === 'text' || parts.some((part) => part.kind === 'call' && part.state.tag !== 'ended');
  if (isEvident && !delay) return null;
  return (
    <div className="flex min-h-7 items-center gap-2 text-sm text-muted-foreground">
      <Spinner />
      {delay?.type === 'retrying' ? <Countdown key={delay.at} {...delay} /> : wordsFor(delay)}
      {delay && delay.type !== 'compacting' && (
        <Button size="small" onClick={() => act('chats.skipWaiting', { chatId })}>
          {delay.type === 'waiting' ? 'Skip' : 'Try now'}
        </Button>
      )}
    </div>
  );
}

function wordsFor(delay: Delay | undefined): string {
  if (delay?.type === 'waiting') return `Waiting for ${delay.sources.join(', ')} to start…`;
  return delay ? 'Summarising the earlier messages…' : 'Thinking…';
}

function Countdown({ problem, at, attempt, attempts }: Extract<Delay, { type: 'retrying' }>) {
  const seconds = Math.max(0, Math.ceil((at - useNow(250)) / 1000));
  return (
    <p title={problem.detail}>
      {problem.message}{' '}
      <span role="timer" className="tabular-nums">
        Trying again in {seconds} s ({attempt} of {attempts}).
      </span>
    </p>
  );
}
