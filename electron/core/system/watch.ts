// Waits for files to change, with no timer while they do not.
import { type FSWatcher, lstatSync, readlinkSync, watch } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { realOrNothing, statsOf } from './files.ts';

/** A busy folder, such as the one that holds the database, is heard no more often than this. */
const REST_MS = 150;
const MAX_LINKS = 20;

/**
 * Calls `look` whenever one of the paths may have changed, and gives the function that stops it. Their folders are
 * watched, since a file may not exist yet, or be saved by renaming. Where the system gives no watch, it polls.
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
      for (const folder of new Set(paths.flatMap((path) => foldersOf(path))))
        watchers.push(watch(folder, rest).on('error', rest));
    } catch {
      rest();
    }
  }

  listen();
  return stop;
}

/** Where a change to the path would show: in it, beside it, and beside each link's target. */
function foldersOf(path: string, links = 0): string[] {
  const around = nearestFolder(dirname(path));
  const isLink = around === dirname(path) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || links === MAX_LINKS) return [around, nearestFolder(path)];
  return [around, ...foldersOf(resolve(realOrNothing(around) ?? around, readlinkSync(path)), links + 1)];
}

function nearestFolder(path: string): string {
  return statsOf(path)?.isDirectory() || dirname(path) === path ? path : nearestFolder(dirname(path));
}
