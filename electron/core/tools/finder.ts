import type { ByMeaning } from '../meaning/compare.ts';
import type { Guard } from '../permissions/guard.ts';
import type { Roster } from '../sources/roster.ts';
import type { Source } from '../sources/source.ts';
import { once } from '../system/once.ts';
import { catalogOf, type CatalogTool, visibleIn } from './catalog.ts';
import type { FoundTool } from './search.ts';

export type Finder = ReturnType<typeof createFinder>;

/** The one way in which the model, scripts and the command line look for tools. */
export function createFinder(roster: Roster, guard: Guard, byMeaning: ByMeaning) {
  const ranking = once(async () => (await import('./search.ts')).createToolSearch(byMeaning));
  const all = () => visibleIn(catalogOf(roster.all, guard));

  return {
    list(sources: readonly Source[]): CatalogTool[] {
      const wanted = new Set(sources);
      return all().filter(({ source }) => wanted.has(source));
    },

    /** Best first. One index serves every choice of sources. */
    async search(sources: readonly Source[], query: string, limit: number): Promise<FoundTool[]> {
      const rank = await ranking();
      return rank(all, { sources: new Set(sources), query, limit });
    },
  };
}
