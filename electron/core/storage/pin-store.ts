import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { parsedOr } from '#shared/json.ts';
import { rounded } from '#shared/long-numbers.ts';
import type { ServerSkill } from '#shared/protocol/skill.ts';
import { type Tool, toolSchema } from '#shared/protocol/tool.ts';
import type { Database } from './database.ts';

/** In place of pins that are damaged, so that every tool counts as new. */
const DAMAGED: readonly Tool[] = [];

/** A server's skill is pinned beside its tools, in their shape. Its digests stand for its files. */
export function asPin({ uri, frontmatter, resources }: ServerSkill): Tool {
  return {
    name: `skill ${uri}`,
    description: frontmatter.description,
    inputSchema: {},
    annotations: { frontmatter, resources },
  };
}

export type PinStore = ReturnType<typeof createPinStore>;

/** The tool definitions that the user has accepted. A tool that goes keeps its pin, in case it comes back changed. */
export function createPinStore(db: Database) {
  const readVersion = db.prepare('SELECT version FROM pins WHERE source_id = ?');
  const cache = new Map<string, { version: unknown; tools: readonly Tool[] }>();

  /** The same array for as long as no process changes the pins. */
  function get(sourceId: string): readonly Tool[] | undefined {
    const version = readVersion.get(sourceId)?.version;
    if (version === undefined) cache.delete(sourceId);
    else if (cache.get(sourceId)?.version !== version) {
      const row = db.prepare('SELECT tools FROM pins WHERE source_id = ?').get(sourceId);
      const { data } = z.array(toolSchema).safeParse(rounded(parsedOr(String(row?.tools), undefined)));
      cache.set(sourceId, { version, tools: data ?? DAMAGED });
    }
    return cache.get(sourceId)?.tools;
  }

  /** Nothing is written, and no lock is waited for, if `change` gives back what it was given. */
  async function update(sourceId: string, change: (pins: ReturnType<typeof get>) => readonly Tool[]) {
    if (change(get(sourceId)) === get(sourceId)) return;
    await db.write(() => {
      const tools = JSON.stringify(change(get(sourceId)));
      db.prepare('REPLACE INTO pins VALUES (?, ?, ?)').run(sourceId, randomUUID(), tools);
      cache.delete(sourceId);
    });
  }

  return {
    get,
    /** Spares a read of the database, and so misses what another process has done since `get`. */
    lastKnown: (sourceId: string) => cache.get(sourceId)?.tools ?? get(sourceId),
    has: (sourceId: string) => readVersion.get(sourceId) !== undefined,
    update,
    isDamaged: (sourceId: string) => get(sourceId) === DAMAGED,

    accept: (sourceId: string, tools: readonly Tool[]) =>
      update(sourceId, (pins = []) => [
        ...new Map([...pins, ...tools].map((tool) => [tool.name, tool])).values(),
      ]),

    move(from: string, to: string): void {
      db.writeSometime(() => {
        db.prepare('UPDATE OR REPLACE pins SET source_id = ? WHERE source_id = ?').run(to, from);
        for (const id of [from, to]) cache.delete(id);
      });
    },

    delete(sourceId: string): void {
      db.writeSometime(() => {
        db.prepare('DELETE FROM pins WHERE source_id = ?').run(sourceId);
        cache.delete(sourceId);
      });
    },
  };
}
