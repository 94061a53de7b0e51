import { dequal } from 'dequal/lite';
import { ignore } from '#shared/abort.ts';
import type { Guard } from '../permissions/guard.ts';
import type { Source } from '../sources/source.ts';
import { watchPaths } from '../system/watch.ts';

/** A rule that is written by hand can change a client's list. Gives the function that says whose rules to watch. */
export function createRuleWatch(guard: Guard, onChange: () => void, until: AbortSignal) {
  let watched: { readonly files: readonly string[]; readonly stop: () => void } = { files: [], stop: ignore };
  until.addEventListener('abort', () => watched.stop());

  return (sources: readonly Source[]): void => {
    const files = sources.map(({ configured }) => guard.rulesFile(configured));
    if (dequal(files, watched.files)) return;
    watched.stop();
    watched = { files, stop: watchPaths(files, onChange) };
  };
}
