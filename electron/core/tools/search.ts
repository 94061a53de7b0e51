import { setImmediate as letOthersIn } from 'node:timers/promises';
import MiniSearch from 'minisearch';
import { isArray, isObject } from '#shared/json.ts';
import type { Tool } from '#shared/protocol/tool.ts';
import type { ByMeaning, Compare } from '../meaning/compare.ts';
import { blend, textOf } from '../meaning/ranking.ts';
import type { Source } from '../sources/source.ts';
import { normalizeTerm, splitTerms } from '../system/words.ts';
import { type CatalogTool, wordingOf } from './catalog.ts';

const MAX_QUERY_LENGTH = 1000;
const MAX_FIELD_LENGTH = 4000;
/** How much a match counts in each field. `about` is what is said of the source, and so of all its tools. */
const WEIGHTS = { name: 2, source: 1, description: 1, parameters: 0.5, about: 0.5 };

type Fields = Record<keyof typeof WEIGHTS, string> & { readonly id: number };

/** How much of a tool's nearness to a query is that of its source. A memory server's tools may never say "remember". */
const SOURCE_SHARE = 0.25;
/** Low, since a tool that is missed costs more than one that is not needed. */
const LEAST_NEARNESS = 0.1;

export interface FoundTool extends CatalogTool {
  /** Whether nothing but its meaning speaks for it. */
  readonly isGuess: boolean;
}

export interface Wanted {
  readonly sources: ReadonlySet<Source>;
  readonly query: string;
  readonly limit: number;
}

/** Ranks tools by BM25, and by meaning where that is on. What it builds is kept for as long as it is given the same tools. */
export function createToolSearch(byMeaning: ByMeaning) {
  let built:
    | { readonly from: readonly unknown[]; readonly index: Promise<MiniSearch<Fields>>; texts?: Texts }
    | undefined;

  return async (
    list: () => readonly CatalogTool[],
    { sources, query, limit }: Wanted,
  ): Promise<FoundTool[]> => {
    const words = query.slice(0, MAX_QUERY_LENGTH);
    const compare = byMeaning();
    // Tools seldom change, so the model's thread begins on the last ones while this one lists them and looks for words.
    const last = built?.texts;
    const early = compare && last && nearnessOf(compare, last, words);
    if (early) await letOthersIn();

    const tools = list();
    const from = tools.flatMap((item) => [wordingOf(item), item.source.configured]);
    if (built?.from.length !== from.length || built.from.some((input, index) => input !== from[index]))
      built = { from, index: indexOf(tools) };
    const { index } = built;
    const texts = compare && (built.texts ??= textsOf(tools));
    const nearness = texts === last ? early : texts && nearnessOf(compare, texts, words);
    const isWanted = (item: CatalogTool | undefined) => item !== undefined && sources.has(item.source);

    const byWords = (await index).search(words).filter(({ id }) => isWanted(tools[id as number]));
    const scores = (await nearness)?.map((score, id) => (isWanted(tools[id]) ? score : 0));

    const ranked = blend(byWords, scores && { scores, least: LEAST_NEARNESS });
    const named = namedIn(words, tools, ranked).filter((id) => isWanted(tools[id]));
    return [...new Set([...named, ...ranked.slice(0, limit)])].slice(0, limit).flatMap((id) => {
      const item = tools[id];
      return item ? { ...item, isGuess: !named.includes(id) && !byWords.some((hit) => hit.id === id) } : [];
    });
  };
}

/** What the model reads: a text for each tool, and then one for each source. `sourceOf` says which is each tool's. */
interface Texts {
  readonly all: readonly string[];
  readonly sourceOf: readonly number[];
}

function textsOf(tools: readonly CatalogTool[]): Texts {
  const sources = [...new Set(tools.map(({ source }) => source))];
  const ofTools = tools.map((item) => {
    const { name, title = '', description = title } = wordingOf(item);
    return textOf(`${item.source.configured.name}: ${name}`, description);
  });
  return {
    all: [...ofTools, ...sources.map((source) => textOf(source.configured.name, aboutOf(source)))],
    sourceOf: tools.map(({ source }) => tools.length + sources.indexOf(source)),
  };
}

async function nearnessOf(compare: Compare, { all, sourceOf }: Texts, query: string) {
  const scores = await compare(all, query);
  return scores
    ?.subarray(0, sourceOf.length)
    .map((own, id) => (1 - SOURCE_SHARE) * own + SOURCE_SHARE * (scores[sourceOf[id] ?? id] ?? 0));
}

/**
 * The ids of the tools that the query names: by being the name, or by holding one that cannot be an ordinary word.
 * Where sources share a name, the rest of the query decides between them.
 */
function namedIn(query: string, tools: readonly CatalogTool[], ranked: readonly number[]): number[] {
  const whole = query.trim();
  const identifiers = whole.split(/[\s,;:"'`()]+/).filter((word) => /\w[_.-]\w|[a-z][A-Z]/.test(word));
  function called(names: readonly string[], fold: (name: string) => string): number[] {
    if (names.length === 0) return [];
    const ids = new Set<number>();
    tools.forEach(({ tool, qualifiedName }, id) => {
      if (names.includes(fold(tool.name)) || names.includes(qualifiedName)) ids.add(id);
    });
    return ids.size > 1 ? [...ranked.filter((id) => ids.has(id)), ...ids] : [...ids];
  }
  return [
    ...called([whole], String),
    ...called([whole.toLowerCase()], (name) => name.toLowerCase()),
    ...called(identifiers, String),
  ];
}

async function indexOf(tools: readonly CatalogTool[]): Promise<MiniSearch<Fields>> {
  const index = new MiniSearch<Fields>({
    fields: Object.keys(WEIGHTS),
    tokenize: (text) => splitTerms(text.slice(0, MAX_FIELD_LENGTH)),
    processTerm: normalizeTerm,
    searchOptions: {
      boost: WEIGHTS,
      tokenize: (text) => [...new Set(splitTerms(text))],
      // A short word begins too many others. One character of an unspaced script begins its pairs.
      prefix: (term) => term.length > 3 || /^[^\0-\u0dff]$/.test(term),
    },
  });
  // In portions, so that thousands of tools do not stall the window.
  await index.addAllAsync(tools.map(fieldsOf), { chunkSize: 100 });
  return index;
}

function fieldsOf(item: CatalogTool, id: number): Fields {
  const { name, title = '', description = '', inputSchema } = wordingOf(item);
  return {
    id,
    name: `${name} ${title}`,
    source: item.source.configured.name,
    description,
    parameters: parametersOf(inputSchema),
    about: aboutOf(item.source),
  };
}

function aboutOf({ configured, listing }: Source): string {
  return configured.definition.description ?? listing?.instructions?.slice(0, 500) ?? '';
}

function parametersOf({ properties }: Tool['inputSchema']): string {
  return Object.entries(isObject(properties) ? properties : {})
    .flatMap(([name, schema]) =>
      isObject(schema) ? [name, schema.description, ...(isArray(schema.enum) ? schema.enum : [])] : name,
    )
    .filter((text) => typeof text === 'string')
    .join(' ');
}
