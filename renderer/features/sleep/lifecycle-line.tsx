import type { SourceSummary } from '#shared/sources/source.ts';
import { isReady } from '#shared/sources/status.ts';
import { count, fileSize } from '#shared/text.ts';
import { act } from '../../base/api.ts';
import { Button } from '../../ui/button.tsx';
import { useMemory } from './use-memory.ts';

const UNITS = [
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

/** What a source costs while it runs, and when it does not. */
export function LifecycleLine({ source }: { source: SourceSummary }) {
  const { slug, status, idleMs } = source;
  const memory = useMemory(source);
  const isAsleep = status === 'asleep';
  const sentences = [
    memory &&
      `It uses ${fileSize(memory.bytes)} of memory${memory.processes > 1 ? `, in ${memory.processes} processes` : ''}.`,
    idleMs !== undefined &&
      (isAsleep
        ? 'It starts when it is needed. Its tools are shown as it last listed them.'
        : `It sleeps after ${timeWords(idleMs)} without use.`),
  ].filter(Boolean);
  // The line has its place before the first figure arrives, so that the page does not jump.
  if (!isReady(status) || (source.kind !== 'stdio' && idleMs === undefined)) return null;
  return (
    <div className="flex min-h-7 items-center gap-3 text-xs text-muted-foreground">
      <p className="flex-1">{sentences.join(' ')}</p>
      {isAsleep && (
        <Button size="small" onClick={() => act('sources.reconnect', { slug })}>
          Wake
        </Button>
      )}
    </div>
  );
}

function timeWords(ms: number): string {
  const [unit, size] = UNITS.find(([, each]) => ms % each === 0) ?? ['second', 1000];
  return count(ms / size, unit);
}
