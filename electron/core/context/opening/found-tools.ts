// Which tools a chat has in hand while the model searches. The chat itself says, so nothing else is stored.
import { z } from 'zod';
import { answerOf, type CallPart, callsIn, type Entry } from '#shared/transcript.ts';
import { type CatalogTool, wordingOf } from '../../tools/catalog.ts';
import { definitionOf } from './definitions.ts';

const foundSchema = z.object({ tools: z.array(z.object({ qualifiedName: z.string() })) });

export interface Room {
  readonly tokens: number;
  readonly count: number;
}

/** Whether all of these fit. It stops looking at the first that does not. */
export function allFit(tools: readonly CatalogTool[], room: Room): boolean {
  let { tokens } = room;
  return tools.length <= room.count && tools.every((item) => (tokens -= costOf(item)) >= 0);
}

/**
 * The tools that were found or called most lately, as far as they fit. They are in the order in which the
 * chat first met them, so that a new one is added at the end.
 */
export function foundTools(
  entries: readonly Entry[],
  tools: readonly CatalogTool[],
  room: Room,
): CatalogTool[] {
  const byName = new Map(tools.map((item) => [item.qualifiedName, item]));
  const steps = entries.map((entry) => callsIn([entry]).map(namesIn));
  const lookUp = (names: readonly string[]) => [...new Set(names)].flatMap((name) => byName.get(name) ?? []);

  const kept = new Set<CatalogTool>();
  let { tokens } = room;
  for (const item of lookUp(steps.toReversed().flatMap(bestFirst))) {
    if (kept.size >= room.count || costOf(item) > tokens) continue;
    tokens -= costOf(item);
    kept.add(item);
  }
  return lookUp(steps.flat(2)).filter((item) => kept.has(item));
}

/** Of a step's searches, the first hit of each comes before the second of any. */
function bestFirst(searches: readonly string[][]): string[] {
  const ranked = searches.flatMap((names) => names.map((name, rank) => ({ name, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ name }) => name);
}

function namesIn(call: CallPart): string[] {
  const { request, parent } = call;
  if (parent !== undefined) return [];
  if (request.name !== 'search_tools') return [request.name];
  return (
    foundSchema.safeParse(answerOf(call)?.structuredContent).data?.tools.map((hit) => hit.qualifiedName) ?? []
  );
}

export function costOf(item: CatalogTool): number {
  return definitionOf(wordingOf(item)).tokens;
}
