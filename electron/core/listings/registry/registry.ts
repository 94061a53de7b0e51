// One session's way to the registry. Nothing is fetched until the user browses, and no search is ever sent there.
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ignore } from '#shared/abort.ts';
import { Failure, toProblem } from '#shared/failure.ts';
import type { Problem } from '#shared/problem.ts';
import type { Hits, ListingSearch } from '#shared/sources/install.ts';
import type { Config } from '../../config/config.ts';
import type { ByMeaning } from '../../meaning/compare.ts';
import { digestOf } from '../../system/files.ts';
import type { Fetch } from '../../system/network.ts';
import { fetchInPieces } from '../fetching.ts';
import { invalidListing, shownTitle } from '../server-json.ts';
import type { CopyJobs } from './copy.ts';
import { CANDIDATES, reranked } from './reranking.ts';

const OFFICIAL = 'https://registry.modelcontextprotocol.io';
const DAY_MS = 24 * 3_600_000;
const REST_AFTER_FAILURE_MS = 3_600_000;
/** The most that the official registry gives. */
const PAGE_SIZE = 100;
const MAX_PAGE_MB = 20;
const MAX_PAGES = 3000;
const MAX_HITS = 1000;

export type OnCopy = <Job extends keyof CopyJobs>(
  job: Job,
  ...input: Parameters<CopyJobs[Job]>
) => Promise<ReturnType<CopyJobs[Job]>>;

interface Ports {
  readonly config: Config;
  readonly fetch: Fetch;
  readonly onCopy: OnCopy;
  readonly byMeaning: ByMeaning;
  readonly signal: AbortSignal;
}

export type Registry = ReturnType<typeof openRegistry>;

/** Gives the registry that the settings name at that moment. */
export function registriesOf(ports: Ports): () => Registry {
  const open = new Map<string, Registry>();
  return () => {
    const { url = OFFICIAL, fault } = ports.config.current.registry;
    const key = fault ?? url;
    const registry = open.get(key) ?? openRegistry(ports, url.replace(/(\/v0(\.1)?)?\/*$/, ''), fault);
    open.set(key, registry);
    return registry;
  };
}

function openRegistry(
  { config, fetch, onCopy, byMeaning, signal }: Ports,
  base: string,
  fault: string | undefined,
) {
  const { host } = new URL(base);
  const file = join(config.home, 'registry', `${digestOf(fault ?? base).slice(0, 16)}.db`);
  const copy = { file, isOfficial: base === OFFICIAL };
  let updating: Promise<void> | undefined;
  let failure: { readonly problem: Problem; readonly at: number } | undefined;

  async function get(path: string, until = signal, onHeaders?: (headers: Headers) => void): Promise<string> {
    if (fault) throw new Failure({ code: 'invalid_config', message: fault });
    return text(fetchInPieces(fetch, new URL(`${base}/v0.1/servers${path}`), MAX_PAGE_MB, until, onHeaders));
  }

  /** Nothing if the registry has no such server. */
  const latestOf = (name: string, until?: AbortSignal) =>
    get(`/${encodeURIComponent(name)}/versions/latest`, until).catch((error: unknown) => {
      if (!(error instanceof Failure && error.cause === 404)) throw error;
      return undefined;
    });

  /** It goes on from the last page that was stored. */
  async function catchUp(since: string | undefined, unfinished?: { began: string; cursor: string }) {
    let { began, cursor } = unfinished ?? {};
    const seen = new Set<string | undefined>();
    do {
      if (seen.has(cursor) || seen.size === MAX_PAGES)
        throw invalidListing(
          `The list of ${host} has no end, or is over the limit of ${MAX_PAGES.toLocaleString('en')} pages.`,
        );
      seen.add(cursor);
      // With `version=latest`, an increment would not tell of a latest version that has been deleted.
      const query = {
        limit: String(PAGE_SIZE),
        ...(since ? { updated_since: since } : { version: 'latest' }),
      };
      const json = await get(
        `?${String(new URLSearchParams({ ...query, ...(cursor && { cursor }) }))}`,
        signal,
        (headers) => {
          began ??= new Date(Date.parse(headers.get('date') ?? '') || Date.now()).toISOString();
        },
      );
      const page = await onCopy('storePage', file, json, host);
      for (const name of page.withdrawn)
        await onCopy('storePage', file, `{ "servers": [${(await latestOf(name)) ?? ''}] }`, host);
      ({ cursor } = page);
      const progress =
        cursor && began ? { since, pass: { began, cursor } } : { since: began, checkedAt: Date.now() };
      await onCopy('setProgress', file, progress);
    } while (cursor);
  }

  async function update(isRetry: boolean): Promise<void> {
    const { since, checkedAt = -Infinity, pass } = await onCopy('progress', file);
    const isResting = failure !== undefined && performance.now() - failure.at < REST_AFTER_FAILURE_MS;
    if (updating ?? (Math.abs(Date.now() - checkedAt) < DAY_MS || (isResting && !isRetry))) return;
    failure = undefined;
    updating = catchUp(since, pass)
      .catch(async (error: unknown) => {
        const problem = toProblem(error);
        // Another registry's cursor may have expired.
        if (pass && /^(http_error|invalid_listing)$/.test(problem.code))
          await onCopy('setProgress', file, { since }).catch(ignore);
        failure = { problem, at: performance.now() };
      })
      .finally(() => (updating = undefined));
  }

  return {
    host,
    /** Settles when no update is under way. */
    settled: async () => updating,

    async search({ query, limit: asked, update: how }: ListingSearch): Promise<Hits> {
      if (how !== 'no') await update(how !== 'start');
      if (how === 'wait') await updating;
      const state = { host, isLoading: updating !== undefined, problem: failure?.problem };
      const limit = Math.min(asked, MAX_HITS);
      const compare = byMeaning();
      const found = await onCopy('search', copy, query, Math.max(limit + 1, compare ? CANDIDATES : 0));
      const hits =
        compare && found.unmatched ? await reranked(found.hits, found.unmatched, query, compare) : found.hits;
      return {
        hits: hits.slice(0, limit),
        hasMore: hits.length > limit && limit < MAX_HITS,
        registry: { ...state, count: found.count },
      };
    },

    /** Keeps a copy current, but starts none. */
    async refresh(): Promise<void> {
      if ((await onCopy('progress', file)).since !== undefined) await update(false);
      await updating;
    },

    /** Throws if there is no such server. With `fresh`, the copy serves only while the registry cannot be reached. */
    async lookUp(name: string, fresh = false, until = signal) {
      let down: Problem | undefined;
      const latest =
        fresh && name.includes('/')
          ? await latestOf(name, until).then(
              (json) => json ?? '',
              (error: unknown) => void (down = toProblem(error)),
            )
          : undefined;
      until.throwIfAborted();
      const found = await onCopy('lookUp', copy, name, latest);
      if (found && found.server.status !== 'deleted') return { ...found, host };
      const message = found
        ? `${shownTitle(name)} has been deleted from ${host}.`
        : `${host} lists no server named "${shownTitle(name)}".`;
      throw new Failure(down ?? { code: 'unknown_listing', message });
    },
  };
}
