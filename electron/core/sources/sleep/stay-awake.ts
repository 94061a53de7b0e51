import type { Source } from '../source.ts';

/**
 * Keeps a source awake until the signal aborts. An edit or another project puts a new source in its place, and then
 * that one is kept awake. `find` gives the source as it is now, if there is one.
 */
export function stayAwake(find: () => Source | undefined, until: AbortSignal): void {
  const source = find();
  if (!source || source.whileOpen.aborted || until.aborted) return;
  const awake = source.keepAwake();
  const moveOn = () => {
    for (const signal of [until, source.whileOpen]) signal.removeEventListener('abort', moveOn);
    awake[Symbol.dispose]();
    // A workspace that is closing has yet to give way to the next.
    queueMicrotask(() => stayAwake(find, until));
  };
  for (const signal of [until, source.whileOpen]) signal.addEventListener('abort', moveOn);
}
