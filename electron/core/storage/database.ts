import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { databaseReason, Failure, isDamage, messageOf } from '#shared/failure.ts';
import { inodeOf, setAside } from './set-aside.ts';

/** Each entry takes the database one version up. A released entry never changes. */
const MIGRATIONS = [
  `CREATE TABLE chats (
     id TEXT PRIMARY KEY,
     title TEXT NOT NULL,
     mode TEXT NOT NULL,
     project TEXT,
     updated_at INTEGER NOT NULL,
     runner TEXT
   ) STRICT;
   CREATE TABLE events (
     chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
     position INTEGER NOT NULL,
     event TEXT NOT NULL,
     PRIMARY KEY (chat_id, position)
   ) STRICT;
   CREATE TABLE listings (
     source_id TEXT PRIMARY KEY,
     fingerprint TEXT NOT NULL,
     listing TEXT NOT NULL
   ) STRICT;
   CREATE TABLE pins (
     source_id TEXT PRIMARY KEY,
     version TEXT NOT NULL,
     tools TEXT NOT NULL
   ) STRICT;
   CREATE TABLE activity (
     id INTEGER PRIMARY KEY,
     at INTEGER NOT NULL,
     source TEXT NOT NULL,
     tool TEXT NOT NULL,
     front_end TEXT NOT NULL,
     chat_id TEXT,
     warrant TEXT,
     outcome TEXT,
     ms REAL
   ) STRICT;`,
  `ALTER TABLE chats ADD COLUMN excluded TEXT NOT NULL DEFAULT '[]';
   CREATE TABLE results (
     chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
     call_id TEXT NOT NULL,
     result TEXT NOT NULL,
     PRIMARY KEY (chat_id, call_id)
   ) STRICT;
   ALTER TABLE chats ADD COLUMN edition INTEGER NOT NULL DEFAULT 0;
   CREATE TABLE drafts (
     key TEXT PRIMARY KEY,
     text TEXT NOT NULL,
     attachments TEXT NOT NULL
   ) STRICT;
   CREATE TABLE turns (
     id INTEGER PRIMARY KEY,
     chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
     position INTEGER NOT NULL,
     text TEXT NOT NULL,
     UNIQUE (chat_id, position)
   ) STRICT;
   CREATE VIRTUAL TABLE turn_index USING fts5 (
     text, content = turns, content_rowid = id, tokenize = 'trigram remove_diacritics 1'
   );
   CREATE TRIGGER turn_added AFTER INSERT ON turns BEGIN
     INSERT INTO turn_index (rowid, text) VALUES (new.id, new.text);
   END;
   CREATE TRIGGER turn_removed AFTER DELETE ON turns BEGIN
     INSERT INTO turn_index (turn_index, rowid, text) VALUES ('delete', old.id, old.text);
   END;
   INSERT INTO turns (chat_id, position, text)
   SELECT chat_id, turn, group_concat(coalesce(event ->> 'text', char(10)), '' ORDER BY position)
   FROM (
     SELECT *, max(iif(event ->> 'type' = 'user_message', position, 0))
       OVER (PARTITION BY chat_id ORDER BY position) AS turn
     FROM events WHERE event ->> 'type' IN ('user_message', 'step_started') OR event ->> 'kind' = 'text'
   )
   GROUP BY chat_id, turn;`,
  `ALTER TABLE chats ADD COLUMN model TEXT;
   CREATE TABLE quirks (
     model TEXT NOT NULL,
     quirk TEXT NOT NULL,
     PRIMARY KEY (model, quirk)
   ) STRICT;
   CREATE TABLE spending (
     id INTEGER PRIMARY KEY,
     day TEXT NOT NULL,
     chat_id TEXT REFERENCES chats (id) ON DELETE SET NULL,
     model TEXT NOT NULL,
     input INTEGER NOT NULL,
     cached_input INTEGER NOT NULL,
     output INTEGER NOT NULL,
     cost REAL
   ) STRICT;
   CREATE INDEX spending_by_chat ON spending (chat_id);
   CREATE INDEX spending_by_day ON spending (day, model);`,
];

export type Database = DatabaseSync;

/**
 * Opens the home's database, which the window and any number of commands may share. A damaged one gives
 * way to a new one, and `warn` is told where it went.
 */
export function openDatabase(home: string, warn?: (warning: string) => void): Database {
  const file = join(home, 'tributary.db');
  let db: Database | undefined;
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

export function transaction<Value>(db: Database, work: () => Value): Value {
  db.exec('BEGIN IMMEDIATE');
  try {
    const value = work();
    db.exec('COMMIT');
    return value;
  } catch (error) {
    if (db.isTransaction) db.exec('ROLLBACK');
    throw error;
  }
}

function connect(file: string): Database {
  return new DatabaseSync(file, { timeout: 10_000 });
}

function prepare(db: Database, file: string): Database {
  if (versionOf(db) > MIGRATIONS.length) {
    const message = `${file} was written by a newer Tributary. Update this one to open it.`;
    throw new Failure({ code: 'database_too_new', message });
  }
  db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON');
  if (versionOf(db) < MIGRATIONS.length) migrate(db);
  // A full check would read the whole file at every start. This finds a table that is lost altogether.
  for (const { name } of db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage").all())
    db.exec(`SELECT * FROM "${String(name)}" LIMIT 1`);
  return db;
}

function migrate(db: Database): void {
  transaction(db, () => {
    // Another process may have got here first, so the version is read under the lock.
    for (const migration of MIGRATIONS.slice(versionOf(db))) db.exec(migration);
    db.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}

function versionOf(db: Database): number {
  return Number(db.prepare('PRAGMA user_version').get()?.user_version);
}
