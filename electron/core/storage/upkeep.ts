// Indexing and erasing. Both may take long, so the app does them on another thread, a step at a time.
import type { DatabaseSync } from 'node:sqlite';
import type { ChatEvent } from '#shared/chats/chat.ts';
import { connect, FOR_WRITING } from './database.ts';
import { createEventTable } from './events.ts';
import { END, placeOf } from './tree.ts';
import { commit } from './writer.ts';

/** All other writes wait for a step, and a step waits this long for another program. */
const STEP_MS = 100;
const LOCK_MS = 500;

/** Says whether there may be more to do. */
export function takeUpkeepStep(file: string): boolean {
  using db = connect(file, LOCK_MS);
  db.exec(FOR_WRITING);
  const stale = db.prepare('SELECT id, chat_id, slot FROM turns WHERE is_stale ORDER BY id DESC LIMIT 1');
  const doomed = db.prepare('SELECT id FROM chats WHERE is_deleted');
  const chatId = doomed.get()?.id;

  if (stale.get()) {
    const index = indexer(db);
    whileThereIsTime(db, () => {
      const turn = stale.get();
      if (turn) index(Number(turn.id), String(turn.chat_id), Number(turn.slot));
      return turn !== undefined;
    });
    return true;
  }
  if (chatId === undefined) return false;
  whileThereIsTime(db, () => eraseSome(db, String(chatId)));
  if (!doomed.get()) giveBack(db);
  return true;
}

/** Moves the log into the database, which waits for the disk. Its file stays, since filling one is quicker than growing one. */
export function emptyLog(file: string): void {
  using db = connect(file, LOCK_MS);
  db.exec(FOR_WRITING);
  beginNewLog(db, 'RESTART');
}

/** The first write to a log waits for the disk too, so it is made here. */
function beginNewLog(db: DatabaseSync, mode: 'RESTART' | 'TRUNCATE'): void {
  const version = Number(db.prepare('PRAGMA user_version').get()?.user_version);
  db.exec(`PRAGMA wal_checkpoint(${mode}); PRAGMA user_version = ${version}`);
}

function whileThereIsTime(db: DatabaseSync, goOn: () => boolean): void {
  db.exec('BEGIN IMMEDIATE');
  const until = performance.now() + STEP_MS;
  commit(db, () => {
    while (goOn() && performance.now() < until);
  });
}

function indexer(db: DatabaseSync) {
  const table = createEventTable(db);
  const selectNext = db.prepare('SELECT min(slot) AS slot FROM turns WHERE chat_id = ? AND slot > ?');
  const update = db.prepare('UPDATE turns SET text = ?, is_stale = 0 WHERE id = ?');
  return (id: number, chatId: string, slot: number) => {
    const { branch, position: from } = placeOf(slot);
    const next = placeOf(Number(selectNext.get(chatId, slot)?.slot ?? -1));
    const events = table.read(chatId, { branch, from, to: next.branch === branch ? next.position : END });
    update.run(events.map(wordsOf).join(''), id);
  };
}

function wordsOf(event: ChatEvent): string {
  if (event.type === 'user_message')
    return [event.text, ...(event.attachments ?? []).map(({ name }) => name)].join('\n');
  if (event.type === 'step_started') return '\n';
  return event.type === 'delta' && event.kind === 'text' ? event.text : '';
}

/** A turn's words are taken out of the index where they stand, so nothing else in it is rewritten. */
function eraseSome(db: DatabaseSync, chatId: string): boolean {
  const turn = db.prepare('DELETE FROM turns WHERE id = (SELECT id FROM turns WHERE chat_id = ? LIMIT 1)');
  if (turn.run(chatId).changes > 0) return true;
  db.prepare(`DELETE FROM drafts WHERE key = ?1 OR key GLOB ?1 || '/*'`).run(chatId);
  db.prepare('DELETE FROM chats WHERE id = ?').run(chatId);
  return false;
}

/** Shrinks the file, and empties the log, which still holds the pages as they were. */
function giveBack(db: DatabaseSync): void {
  // A database from before version 4 cannot shrink, and its index keeps removed words, until it is rebuilt once.
  if (db.prepare('PRAGMA auto_vacuum').get()?.auto_vacuum === 0)
    db.exec(
      `INSERT INTO turn_index (turn_index) VALUES ('optimize'); PRAGMA auto_vacuum = INCREMENTAL; VACUUM`,
    );
  db.exec('PRAGMA incremental_vacuum');
  beginNewLog(db, 'TRUNCATE');
}
