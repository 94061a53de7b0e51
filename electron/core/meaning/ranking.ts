// The one way in which words and meaning make a ranking.
import MiniSearch, { type SearchResult } from 'minisearch';
import { normalizeTerm, splitTerms, spokenName } from '../system/words.ts';
import type { Compare } from './compare.ts';

/** The rest is for words, which know the names and the jargon that a small model does not. */
const MEANING_SHARE = 0.6;
/** Unrelated texts score about 0, and seldom pass this in a short list. */
const RELATED = 0.2;
const MAX_TEXT_LENGTH = 1024;

export interface Nearness {
  /** By id. One that is not to be found has none. */
  readonly scores: ArrayLike<number>;
  /** What an item needs in order to be found without any of the query's words. */
  readonly least: number;
}

/** The ids, best first. The two scores have no common scale, so each counts as a share of the best of its kind. */
export function blend(byWords: readonly SearchResult[], nearness: Nearness | undefined): number[] {
  if (!nearness) return byWords.map(({ id }) => id as number);
  const { scores, least } = nearness;
  const nearest = Array.from(scores).reduce((best, score) => Math.max(best, score), least);
  const totals = new Float64Array(scores.length);
  for (const { id, score } of byWords)
    totals[id as number] = ((1 - MEANING_SHARE) * score) / (byWords[0]?.score ?? score);

  const found: number[] = [];
  totals.forEach((ofWords, id) => {
    const score = scores[id] ?? 0;
    if (ofWords === 0 && score < least) return;
    totals[id] = ofWords + (MEANING_SHARE * Math.max(score, 0)) / nearest;
    found.push(id);
  });
  return found.sort((a, b) => (totals[b] ?? 0) - (totals[a] ?? 0));
}

interface Described {
  readonly name: string;
  readonly description: string;
}

/** Ranks a short list, which needs no lasting index. An exact name is first. */
export async function rankDescribed<Item>(
  items: readonly Item[],
  describe: (item: Item) => Described,
  query: string,
  compare: Compare | undefined,
): Promise<{ ranked: Item[]; isByMeaning: boolean }> {
  const described = items.map(describe).map(({ name, description }, id) => ({ id, name, description }));
  const index = new MiniSearch({
    fields: ['name', 'description'],
    tokenize: (text) => splitTerms(text.slice(0, MAX_TEXT_LENGTH)),
    processTerm: normalizeTerm,
    searchOptions: { boost: { name: 2 }, prefix: (term) => term.length > 3 },
  });
  index.addAll(described);
  const texts = described.map(({ name, description }) => textOf(name, description));
  const scores = items.length > 0 ? await compare?.(texts, query.slice(0, MAX_TEXT_LENGTH)) : undefined;
  const named = described.filter(({ name }) => name === query.trim()).map(({ id }) => id);
  const ids = new Set([...named, ...blend(index.search(query), scores && { scores, least: RELATED })]);
  return { ranked: [...ids].flatMap((id) => items[id] ?? []), isByMeaning: scores !== undefined };
}

/** What the model reads of a thing. It takes only a text's start, so no more is kept. */
export function textOf(name: string, description: string): string {
  return `${spokenName(name.slice(0, MAX_TEXT_LENGTH))}. ${description.slice(0, MAX_TEXT_LENGTH)}`;
}
