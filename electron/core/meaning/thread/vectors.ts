// Vectors on disk, by the content that they stand for. It is a cache, so a search goes on without it if need be.
import { hash } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { isDamage } from '#shared/failure.ts';
import { MAX_TEXTS, type Setup } from './protocol.ts';

/** Raise it when the same model would give a text another vector, such as by reading more of it. */
const METHOD = 1;
const PATIENCE_MS = 2000;

export function vectorsOf({ vectors: file, weights, tokenizer }: Setup) {
  const keyOf = (text: string) =>
    hash('sha256', `${METHOD} ${weights.sha256} ${tokenizer.sha256} ${text}`, 'base64');

  function using<Value>(work: (db: DatabaseSync) => Value): Value | undefined {
    let db;
    try {
      mkdirSync(dirname(file), { recursive: true });
      db = new DatabaseSync(file, { timeout: PATIENCE_MS });
      db.exec(`PRAGMA synchronous = OFF;
        CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, vector BLOB NOT NULL);
        BEGIN`);
      const value = work(db);
      db.exec('COMMIT');
      return value;
    } catch (error) {
      db?.close();
      if (isDamage(error)) rmSync(file, { force: true });
      return undefined;
    } finally {
      if (db?.isOpen) db.close();
    }
  }

  return {
    /** Those that there are. */
    get(texts: Iterable<string>): Map<string, Float32Array> {
      const found = new Map<string, Float32Array>();
      using((db) => {
        const select = db.prepare('SELECT vector FROM vectors WHERE key = ?');
        for (const text of texts) {
          const vector = select.get(keyOf(text))?.vector;
          if (vector instanceof Uint8Array) found.set(text, new Float32Array(vector.slice().buffer));
        }
      });
      return found;
    },

    put(vectors: ReadonlyMap<string, Float32Array>): void {
      using((db) => {
        const insert = db.prepare('REPLACE INTO vectors (key, vector) VALUES (?, ?)');
        for (const [text, { buffer }] of vectors) insert.run(keyOf(text), new Uint8Array(buffer));
      });
    },

    /** Past the limit, deletes the oldest of those that are not `inUse`. */
    trim(inUse: readonly string[]): void {
      using((db) => {
        const excess = Number(db.prepare('SELECT count(*) AS n FROM vectors').get()?.n) - MAX_TEXTS;
        if (excess <= 0) return;
        db.prepare(
          `DELETE FROM vectors WHERE id IN
             (SELECT id FROM vectors WHERE key NOT IN (SELECT value FROM json_each(?)) ORDER BY id LIMIT ?)`,
        ).run(JSON.stringify(inUse.map(keyOf)), excess);
      });
    },
  };
}
