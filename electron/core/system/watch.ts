// Waits for files to change, with no timer while they do not.
import { type FSWatcher, lstatSync, readlinkSync, watch } from 'node:fs';
import { dirname, join, parse, resolve, sep } from 'node:path';

/** A busy folder, such as the one that holds the database, is heard no more often than this. */
const REST_MS = 150;
const MAX_LINKS = 20;

/**
 * Calls `look` whenever one of the paths may have changed, and gives the function that stops it. Their folders are
 * watched too, since a file may not exist yet, or be saved by renaming. Where the system gives no watch, it polls.
 */
export function watchPaths(paths: readonly string[], look: () => void): () => void {
  const watchers: FSWatcher[] = [];
  let resting: NodeJS.Timeout | undefined;

  function stop(): void {
    clearTimeout(resting);
    for (const watcher of watchers.splice(0)) watcher.close();
  }

  function rest(): void {
    stop();
    resting = setTimeout(() => {
      listen();
      look();
    }, REST_MS);
  }

  function listen(): void {
    try {
      for (const place of new Set(paths.flatMap((path) => placesOf(resolve(path)))))
        watchers.push(watch(place, rest).on('error', rest));
    } catch {
      rest();
    }
  }

  listen();
  return stop;
}

/** Where a change to the path would show: beside each link on the way, and at the end of the way and beside that. */
function placesOf(path: string, links = 0): string[] {
  let { root: at } = parse(path);
  const steps = path.slice(at.length).split(sep);
  for (const [index, step] of steps.entries()) {
    const next = join(at, step);
    const stats = lstatSync(next, { throwIfNoEntry: false });
    if (!stats || links > MAX_LINKS) return [at];
    if (stats.isSymbolicLink())
      return [at, ...placesOf(resolve(at, readlinkSync(next), ...steps.slice(index + 1)), links + 1)];
    at = next;
  }
  return [dirname(at), at];
}
