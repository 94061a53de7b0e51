// Writes take turns, and wait for another program's lock without holding up the thread.
import type { DatabaseSync } from 'node:sqlite';
import { ignore } from '#shared/abort.ts';
import { isBusy, messageOf } from '#shared/failure.ts';
import { log } from '../../platform/log.ts';

export const PATIENCE_MS = 10_000;
const RETRY_MS = 20;
const SOON_MS = 20;

interface Write {
  readonly deadline: number;
  readonly run: () => void;
  readonly reject: (error: unknown) => void;
}

export type Writer = ReturnType<typeof writerFor>;

export function writerFor(db: DatabaseSync) {
  let queue: Write[] = [];
  let isLent = false;
  let retry: NodeJS.Timeout | undefined;
  let soon = new Set<() => void>();

  // A reader waits only for the repair of the log by whoever opens the file first, which is over by now.
  db.exec('PRAGMA busy_timeout = 0');
  const [begin, end] = [db.prepare('BEGIN IMMEDIATE'), db.prepare('COMMIT')];

  function drain(): void {
    clearTimeout(retry);
    for (; queue[0] && !isLent; queue.shift()) {
      try {
        begin.run();
        queue[0].run();
      } catch (error) {
        if (isBusy(error)) {
          waitOut(error);
          return;
        }
        queue[0].reject(error);
      }
    }
  }

  function waitOut(busy: unknown): void {
    const now = performance.now();
    for (const { deadline, reject } of queue) if (deadline <= now) reject(busy);
    queue = queue.filter(({ deadline }) => deadline > now);
    if (queue.length > 0) retry = setTimeout(drain, RETRY_MS);
  }

  /** Runs `work` as one transaction, after all earlier writes. If nothing is in the way, that is at once. */
  function write<Value>(work: () => Value, patienceMs = PATIENCE_MS): Promise<Value> {
    return new Promise((resolve, reject) => {
      const run = () => resolve(commit(db, work, end));
      if (queue.push({ deadline: performance.now() + patienceMs, run, reject }) === 1) drain();
    });
  }

  /** For what nobody waits for. It outlasts any lock. */
  function writeSometime(work: () => void): void {
    write(work, Infinity).catch((error: unknown) => log('warn', `A write failed: ${messageOf(error)}`));
  }

  function catchUp(): void {
    const works = soon;
    soon = new Set();
    if (works.size > 0) writeSometime(() => works.forEach((work) => work()));
  }

  return {
    write,
    writeSometime,

    /**
     * The same, a moment later and in one transaction with its like, where each function runs once. Whoever
     * reads what it writes calls `catchUp` first.
     */
    writeSoon(work: () => void): void {
      if (soon.size === 0) setTimeout(catchUp, SOON_MS);
      soon.add(work);
    },
    catchUp,

    /** Resolves when no earlier write waits any more. */
    written(): Promise<unknown> {
      catchUp();
      return queue.length > 0 ? write(ignore) : Promise.resolve();
    },

    /** Holds back all writes while another thread of ours works on the file, one piece of work at a time. */
    async lend<Value>(work: () => Promise<Value>): Promise<Value> {
      isLent = true;
      try {
        return await work();
      } finally {
        isLent = false;
        drain();
      }
    },
  };
}

/** Ends the transaction that has begun, with all of `work` or none of it. */
export function commit<Value>(db: DatabaseSync, work: () => Value, end = db.prepare('COMMIT')): Value {
  try {
    const value = work();
    end.run();
    return value;
  } catch (error) {
    if (db.isTransaction) db.exec('ROLLBACK');
    throw error;
  }
}
