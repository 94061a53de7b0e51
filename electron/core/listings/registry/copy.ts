// The copy of one registry on disk, and the well-known servers beside it. These are jobs, so the app runs them on
// another thread.
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { z } from 'zod';
import { isDamage } from '#shared/failure.ts';
import { parsedOr } from '#shared/json.ts';
import type { Hit } from '#shared/sources/install.ts';
import { slugOf } from '#shared/sources/slug.ts';
import { connect } from '../../storage/database.ts';
import { commit } from '../../storage/writer.ts';
import { tooLarge } from '../fetching.ts';
import { invalidListing, MAX_LISTING_KB, readServerJson, type ServerJson } from '../server-json.ts';
import { isNewer } from '../versions.ts';
import { WELL_KNOWN } from '../well-known.ts';
import { find, hitOf, put, type Row, rowOf, TABLES } from './table.ts';

const MAX_LISTINGS = 200_000;
/** The well-known servers come first, but only so many of those that merely share a word with the query. */
const LOOSE_WELL_KNOWN = 3;
const NAME = /^[a-z\d.-]+\/[\w.-]+$/i;

const pageSchema = z.object({
  servers: z.array(z.unknown()).nullable(),
  metadata: z.object({ nextCursor: z.string().nullish(), next_cursor: z.string().nullish() }).nullish(),
});

/** How far the copy has come. `since` is by the registry's clock, and `checkedAt` by ours. */
export interface Progress {
  readonly since?: string;
  readonly checkedAt?: number;
  /** A pass that is not finished: when it began, and its next page. */
  readonly pass?: { readonly began: string; readonly cursor: string };
}

export interface Copy {
  readonly file: string;
  readonly isOfficial: boolean;
}

let wellKnown: DatabaseSync | undefined;

function ours(): DatabaseSync {
  if (wellKnown) return wellKnown;
  const db = new DatabaseSync(':memory:');
  db.exec(TABLES);
  for (const entry of WELL_KNOWN) put(db, readServerJson(entry, entry.name), JSON.stringify(entry));
  return (wellKnown = db);
}

/** Only writing makes the file. A damaged one is no loss, and is started again. */
function using<Value>(file: string, mode: 'read' | 'write', work: (db: DatabaseSync) => Value): Value {
  if (mode === 'write') mkdirSync(dirname(file), { recursive: true });
  const db = connect(mode === 'write' || existsSync(file) ? file : ':memory:');
  try {
    db.exec(
      `PRAGMA synchronous = OFF; ${TABLES} CREATE TABLE IF NOT EXISTS progress (id INTEGER PRIMARY KEY, json)`,
    );
    if (mode === 'read') return work(db);
    db.exec('BEGIN IMMEDIATE');
    return commit(db, () => work(db));
  } catch (error) {
    db.close();
    if (!isDamage(error)) throw error;
    rmSync(file);
    // A page that was written now would pass for all that came before it.
    if (mode === 'write') throw error;
    return using(file, mode, work);
  } finally {
    if (db.isOpen) db.close();
  }
}

const countIn = (db: DatabaseSync) =>
  Number(db.prepare("SELECT count(*) AS n FROM listings WHERE status != 'deleted'").get()?.n);

/**
 * A well-known server keeps our wording and inputs, and takes only newer versions from the official registry. It yields
 * to a listing of its name that is withdrawn, that names another package, or that is in another registry.
 */
function listingOf(db: DatabaseSync, name: string, { isOfficial }: Copy) {
  const read = (row?: Row) => row && readServerJson(JSON.parse(row.entry), name);
  const [own, theirs] = [read(rowOf(ours(), name)), read(rowOf(db, name))];
  const stands = isOfficial && theirs?.status !== 'deleted' && theirs?.status !== 'deprecated';
  const updated = own && (theirs ? stands && withVersionOf(theirs, own) : own);
  return updated ? { server: updated, isOurs: true } : theirs && { server: theirs, isOurs: false };
}

function withVersionOf(theirs: ServerJson, own: ServerJson): ServerJson | undefined {
  if (own.version === '' || !isNewer(theirs.version, own.version)) return own;
  const readable = ({ packages }: ServerJson) => packages.filter((each) => typeof each !== 'string');
  const packages = readable(own).flatMap((each) => {
    const same = readable(theirs).find(
      ({ registryType, identifier }) => registryType === each.registryType && identifier === each.identifier,
    );
    return same ? { ...each, version: same.version } : [];
  });
  return packages.length > 0 ? { ...own, version: theirs.version, packages } : undefined;
}

function readEntry(entry: unknown): { server: ServerJson; text: string }[] {
  try {
    const [server, text] = [readServerJson(entry, ''), JSON.stringify(entry)];
    return NAME.test(server.name) && text.length <= MAX_LISTING_KB * 1000 ? [{ server, text }] : [];
  } catch {
    // One bad entry costs only itself.
    return [];
  }
}

export const copyJobs = {
  progress: (file: string): Progress =>
    using(
      file,
      'read',
      (db) => JSON.parse(String(db.prepare('SELECT json FROM progress').get()?.json ?? '{}')) as Progress,
    ),

  setProgress: (file: string, progress: Progress): void =>
    void using(file, 'write', (db) =>
      db.prepare('REPLACE INTO progress VALUES (1, ?)').run(JSON.stringify(progress)),
    ),

  /** `withdrawn` are those whose version in the copy has been deleted, so that an older one may be the latest again. */
  storePage(file: string, json: string, host: string): { cursor?: string; withdrawn: string[] } {
    const page = pageSchema.safeParse(parsedOr(json, undefined)).data;
    if (!page) throw invalidListing(`${host} did not answer with a list of servers.`);
    const withdrawn: string[] = [];
    using(file, 'write', (db) => {
      for (const { server, text } of (page.servers ?? []).flatMap(readEntry)) {
        const isKept = !server.isLatest && rowOf(db, server.name)?.version === server.version;
        if (server.isLatest || isKept) put(db, server, text);
        if (isKept && server.status === 'deleted') withdrawn.push(server.name);
      }
      if (Number(db.prepare('SELECT max(id) AS n FROM listings').get()?.n) > MAX_LISTINGS)
        throw tooLarge(host, `${MAX_LISTINGS.toLocaleString('en')} servers`);
    });
    const cursor = page.metadata?.nextCursor ?? page.metadata?.next_cursor;
    return { cursor: cursor?.length ? cursor : undefined, withdrawn };
  },

  /**
   * A whole name gives that server. Otherwise those with all of the words are given, or else those with any.
   * In that last case `unmatched` has the well-known servers that are not among them.
   */
  search: (copy: Copy, query: string, limit: number): { hits: Hit[]; unmatched?: Hit[]; count: number } =>
    using(copy.file, 'read', (db) => {
      const named = (name: string): Hit[] => {
        const known = rowOf(ours(), name) && listingOf(db, name, copy);
        if (known?.isOurs) return [{ ...hitOf(known.server), isWellKnown: true }];
        const row = rowOf(db, name);
        return row && row.status !== 'deleted' ? [JSON.parse(row.hit) as Hit] : [];
      };
      const found = (join: 'AND' | 'OR', ownLimit: number) => {
        const own =
          query.trim() === '' ? WELL_KNOWN.map(({ name }) => name) : find(ours(), query, join, ownLimit);
        const names = new Set([...own, ...find(db, query, join, limit)]);
        return [...names].flatMap(named).slice(0, limit);
      };
      let hits = named(query.trim());
      if (hits.length === 0) hits = found('AND', limit);
      if (hits.length > 0) return { hits, count: countIn(db) };
      hits = found('OR', LOOSE_WELL_KNOWN);
      const others = WELL_KNOWN.filter(({ name }) => !hits.some((hit) => hit.name === name));
      return { hits, unmatched: others.flatMap(({ name }) => named(name)), count: countIn(db) };
    }),

  /** A well-known server can also be named by its title. `latest` is what the registry has just said of it. */
  lookUp: (copy: Copy, given: string, latest?: string): { server: ServerJson; isOurs: boolean } | undefined =>
    using(latest === undefined ? copy.file : ':memory:', 'read', (db) => {
      const name = WELL_KNOWN.find(({ title }) => slugOf(title) === slugOf(given))?.name ?? given;
      for (const { server, text } of readEntry(parsedOr(latest ?? '', undefined))) put(db, server, text);
      return listingOf(db, name, copy);
    }),
};

export type CopyJobs = typeof copyJobs;
