// The sources' tools, under the names and in the form that one client is given.
import { settlesWithin } from '#shared/abort.ts';
import { estimateTokens } from '#shared/chats/tokens.ts';
import { compact, type JsonObject } from '#shared/json.ts';
import type { Tool } from '#shared/protocol/tool.ts';
import { isHidden } from '../permissions/policy.ts';
import { firstListings } from '../sources/first-listing.ts';
import type { Source } from '../sources/source.ts';
import { isMeantFor, wordingOf } from '../tools/catalog.ts';
import type { Gate } from '../tools/gate.ts';
import { qualifyNames } from '../tools/names.ts';
import { appAddress } from './addresses.ts';
import type { Terms } from './terms.ts';

/** Clients put a prefix of their own before a name, and some then cut it at 60 characters. */
const NAMING = { prefix: '', length: 48, slugLength: 16 };
const FEW = { tools: 40, tokens: 6000 };
/** With nothing in the cache there is nothing to list, so the first source is waited for, and the others a little. */
const COLD_MS = { first: 10_000, others: 2000 };

interface Place {
  readonly source: Source;
  readonly name: string;
}

export type Shelf = ReturnType<typeof createShelf>;

export function createShelf({ roster, guard }: Gate, terms: Terms) {
  let known = { basis: [] as unknown[], places: new Map<string, Place>(), names: new Map<string, string>() };
  let hasOutgrown = false;
  let warming: Promise<unknown> | undefined;
  const keyOf = ({ source, name }: Place) => `${source.configured.slug}/${name}`;

  /** All sources count, so that neither blocking a tool nor leaving a source out renames another. */
  function naming() {
    const sources = roster.all;
    const basis = [...sources, ...sources.map(({ listing }) => listing)];
    if (basis.length === known.basis.length && basis.every((each, at) => each === known.basis[at]))
      return known;
    const places = sources.flatMap((source) =>
      (source.listing?.tools ?? []).map(({ name }) => ({ source, name, slug: source.configured.slug })),
    );
    const named = [...qualifyNames(places, NAMING)];
    return (known = {
      basis,
      places: new Map(named.map(([place, name]) => [name, place])),
      names: new Map(named.map(([place, name]) => [keyOf(place), name])),
    });
  }

  const nameOf = (place: Place) => (terms.isBridge ? place.name : (naming().names.get(keyOf(place)) ?? ''));

  /** A changed tool keeps the wording that the user has accepted. */
  function all(takesApps: boolean): JsonObject[] {
    const sources = terms.sources();
    return sources.flatMap((source) =>
      guard
        .toolsOf(source)
        .filter(({ standing, tool }) => !isHidden(standing) && (takesApps || isMeantFor(tool, 'model')))
        .map((reviewed) => {
          const { name, ui } = reviewed.tool;
          const resourceUri = ui?.resourceUri && appAddress(sources, source, ui.resourceUri);
          const app = ui && compact({ ...ui, resourceUri });
          return listed({ ...wordingOf(reviewed), name: nameOf({ source, name }), ui: app });
        }),
    );
  }

  async function warm(): Promise<void> {
    const sources = terms.sources();
    if (sources.some(({ listing }) => listing)) return;
    const listings = firstListings(sources);
    await settlesWithin(Promise.any(sources.map((source) => source.connect())), COLD_MS.first);
    await settlesWithin(listings, COLD_MS.others);
  }

  return {
    nameOf,
    warm: () => (warming ??= warm()),

    /** Nothing if the client is to search. Once its tools have been too many they stay so, and its list stays as it is. */
    list(takesApps: boolean): JsonObject[] | undefined {
      const choice = terms.isBridge ? 'all' : terms.settings().tools;
      hasOutgrown &&= choice === 'auto';
      if (choice === 'search' || hasOutgrown) return undefined;
      const tools = all(takesApps);
      hasOutgrown =
        choice === 'auto' && (tools.length > FEW.tools || estimateTokens(JSON.stringify(tools)) > FEW.tokens);
      return hasOutgrown ? undefined : tools;
    },

    /** Blocked tools are found too, so that the gate can say why. An app calls its server's tools by their own names. */
    find(name: string): Place | undefined {
      const sources = terms.sources();
      const place = terms.isBridge ? undefined : naming().places.get(name);
      if (place) return sources.includes(place.source) ? place : undefined;
      const [source, rival] = sources.filter(
        ({ listing: { tools = [] } = {} }) =>
          tools.some((tool) => tool.name === name) && (terms.isBridge || tools.some(({ ui }) => ui)),
      );
      return source && !rival ? { source, name } : undefined;
    },
  };
}

/** A tool as the protocol has it. */
export function listed({
  name,
  title,
  description,
  inputSchema,
  outputSchema,
  annotations,
  ui,
}: Tool): JsonObject {
  return compact({ name, title, description, inputSchema, outputSchema, annotations, _meta: ui && { ui } });
}
