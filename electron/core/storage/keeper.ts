import { settlesWithin } from '#shared/abort.ts';
import type { SearchHit } from '#shared/chats/chat.ts';
import { messageOf } from '#shared/failure.ts';
import { log } from '../../platform/log.ts';
import { throttle } from '../../platform/throttle.ts';
import { type Database, LOG_PAGES } from './database.ts';

/** Chats are indexed once they have been left alone for this long, or when they are searched. */
const QUIET_MS = 30_000;
/** How long a process that is ending waits for another program's lock. */
const LAST_WRITES_MS = 2000;
/** SQLite empties a long log by itself, but on the thread that writes. It is left one ten times as large. */
const LOG = { ownPages: 10 * LOG_PAGES, lookMs: 50 };

interface Jobs {
  readonly emptyLog: (file: string) => Promise<void>;
  readonly takeUpkeepStep: (file: string) => Promise<boolean>;
  readonly searchChats: (file: string, query: string) => Promise<SearchHit[]>;
}

/** Decides when the database is indexed, and rid of deleted chats. What fails is left for the next time. */
export function createKeeper(db: Database, file: string, jobs: Jobs) {
  let work = Promise.resolve();
  let isClosing = false;
  let emptyAt = LOG_PAGES;
  const logPages = () => Number(db.prepare('PRAGMA wal_checkpoint(NOOP)').get()?.log);
  const warn = (error: unknown) => log('warn', `Upkeep failed: ${messageOf(error)}`);

  function catchUp(goOn = () => !isClosing): Promise<void> {
    const steps = async () => {
      while (goOn() && (await db.lend(() => jobs.takeUpkeepStep(file))));
    };
    work = work.then(steps).catch(warn);
    return work;
  }

  /** A reader in another program can keep the log from being emptied, so the next try waits until it has grown. */
  async function emptyLongLog(): Promise<void> {
    if (isClosing || logPages() <= emptyAt) return;
    emptyAt = Infinity;
    work = work.then(() => db.lend(() => jobs.emptyLog(file))).catch(warn);
    await work;
    if (db.isOpen) emptyAt = logPages() + LOG_PAGES;
  }

  return {
    /** It is seen through, even if the process is ending. */
    erase: () => catchUp(() => true),

    /** For a process that stays. Gives the function to call after each write. */
    start(): () => void {
      db.exec(`PRAGMA wal_autocheckpoint = ${LOG.ownPages}`);
      const timer = setTimeout(() => void catchUp(), QUIET_MS).unref();
      return throttle(LOG.lookMs, () => {
        timer.refresh();
        emptyLongLog().catch(warn);
      });
    },

    async search(query: string): Promise<SearchHit[]> {
      await catchUp();
      return jobs.searchChats(file, query);
    },

    async close(): Promise<void> {
      isClosing = true;
      await work;
      await settlesWithin(db.written(), LAST_WRITES_MS);
      db.close();
    },
  };
}
