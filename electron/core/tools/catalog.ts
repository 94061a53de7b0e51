import type { Guard, Reviewed } from '../permissions/guard.ts';
import type { Source } from '../sources/source.ts';
import { qualifyNames } from './names.ts';

export interface CatalogTool extends Reviewed {
  readonly source: Source;
  readonly qualifiedName: string;
}

/** Every tool that these sources are known to have, blocked ones included, so that blocking renames nothing. */
export function catalogOf(sources: readonly Source[], guard: Guard): CatalogTool[] {
  const tools = sources.flatMap((source) =>
    guard
      .toolsOf(source)
      .map((reviewed) => ({ source, reviewed, slug: source.configured.slug, name: reviewed.tool.name })),
  );
  const names = qualifyNames(tools);
  return tools.map((item) => ({
    ...item.reviewed,
    source: item.source,
    qualifiedName: names.get(item) ?? '',
  }));
}
