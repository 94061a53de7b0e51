// Meaning in the search of a registry. To read all of one would take the model minutes, so words choose the candidates.
import type { Hit } from '#shared/sources/install.ts';
import type { Compare } from '../../meaning/compare.ts';
import { rankDescribed } from '../../meaning/ranking.ts';

export const CANDIDATES = 50;

/** The first of the `hits` and the servers that have none of the words, by words and meaning, and then the other hits. */
export async function reranked(
  hits: Hit[],
  unmatched: readonly Hit[],
  query: string,
  compare: Compare,
): Promise<Hit[]> {
  const describe = ({ name, title, description }: Hit) => ({
    name: title ?? name.replace(/^.*\//, ''),
    description,
  });
  const candidates = [...hits.slice(0, CANDIDATES), ...unmatched];
  const { ranked, isByMeaning } = await rankDescribed(candidates, describe, query, compare);
  if (!isByMeaning) return hits;
  return [...new Set([...ranked, ...hits])].sort((a, b) => Number(a.isDeprecated) - Number(b.isDeprecated));
}
