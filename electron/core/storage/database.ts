import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { databaseReason, Failure, isDamage, messageOf } from '#shared/failure.ts';
import { MIGRATIONS } from './migrations.ts';
import { inodeOf, setAside } from './set-aside.ts';
import { commit, PATIENCE_MS, type Writer, writerFor } from './writer.ts';

/** Anything may be read at any time. What writes goes through the writer. */
export type Database = DatabaseSync & Writer;

export const databaseFile = (home: string) => join(home, 'tributary.db');

/**
 * Opens the home's database, which the window and any number of commands may share. A damaged one gives
 * way to a new one, and `warn` is told where it went.
 */
export function openDatabase(home: string, warn?: (warning: string) => void): Database {
  const file = databaseFile(home);
  let db: DatabaseSync | undefined;
  try {
    const inode = inodeOf(file);
    db = connect(file);
    try {
      return prepare(db, file);
    } catch (error) {
      if (!isDamage(error)) throw error;
      // If the file is no longer the same, another process has set it aside already.
      if (inodeOf(file) === inode) {
        const folder = setAside(db, file);
        warn?.(
          `The database was damaged, so Tributary has started a new one. The old one, with your chats, is in ${folder}.`,
        );
      }
    }
    if (db.isOpen) db.close();
    db = connect(file);
    return prepare(db, file);
  } catch (cause) {
    if (db?.isOpen) db.close();
    if (cause instanceof Failure) throw cause;
    const message = `${file} could not be opened: ${databaseReason(cause) ?? messageOf(cause)}.`;
    throw new Failure({ code: 'database_error', message }, { cause });
  }
}

export function connect(file: string, timeout = PATIENCE_MS): DatabaseSync {
  return new DatabaseSync(file, { timeout });
}

/** A log is emptied once it has this many pages. */
export const LOG_PAGES = 1000;

/**
 * What a connection that writes needs. Deleted text is overwritten, and a commit does not wait for the disk. No more
 * is kept of an emptied log's file than the next log will overwrite.
 */
export const FOR_WRITING = `PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
  PRAGMA journal_size_limit = ${LOG_PAGES * 4000}`;

function prepare(db: DatabaseSync, file: string): Database {
  if (versionOf(db) > MIGRATIONS.length) {
    const message = `${file} was written by a newer Tributary. Update this one to open it.`;
    throw new Failure({ code: 'database_too_new', message });
  }
  if (versionOf(db) === 0) db.exec('PRAGMA auto_vacuum = INCREMENTAL');
  db.exec(`PRAGMA journal_mode = WAL; ${FOR_WRITING}`);
  if (versionOf(db) < MIGRATIONS.length) migrate(db);
  // A full check would read the whole file at every start. This finds a table that is lost altogether.
  for (const { name } of db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage").all())
    db.exec(`SELECT * FROM "${String(name)}" LIMIT 1`);
  return Object.assign(db, writerFor(db));
}

function migrate(db: DatabaseSync): void {
  db.exec('BEGIN IMMEDIATE');
  commit(db, () => {
    // Another process may have got here first, so the version is read under the lock.
    for (const migration of MIGRATIONS.slice(versionOf(db))) db.exec(migration);
    db.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}

function versionOf(db: DatabaseSync): number {
  return Number(db.prepare('PRAGMA user_version').get()?.user_version);
}
