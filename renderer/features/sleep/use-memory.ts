import { useEffect, useState } from 'react';
import { ignore } from '#shared/abort.ts';
import type { Memory, SourceSummary } from '#shared/sources/source.ts';
import { request } from '../../base/api.ts';

const AGAIN_MS = 10_000;

/** What a local server holds. It is measured only while it runs, and while this can be seen. */
export function useMemory({ slug, kind, status }: SourceSummary): Memory | undefined {
  const [measured, setMeasured] = useState<{ slug: string; memory: Memory | undefined }>();
  const isRunning = kind === 'stdio' && status === 'connected';

  useEffect(() => {
    if (!isRunning) return;
    let timer: ReturnType<typeof setInterval> | undefined;
    // The page does without the figure if the system will not give it.
    const measure = () =>
      void request('sources.memory', { slug }).then((memory) => setMeasured({ slug, memory }), ignore);
    const follow = () => {
      clearInterval(timer);
      if (document.hidden) return;
      measure();
      timer = setInterval(measure, AGAIN_MS);
    };
    follow();
    document.addEventListener('visibilitychange', follow);
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', follow);
    };
  }, [slug, isRunning]);

  return isRunning && measured?.slug === slug ? measured.memory : undefined;
}
