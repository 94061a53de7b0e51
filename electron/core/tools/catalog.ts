import type { Tool } from '#shared/tool.ts';
import type { Source } from '../sources/source.ts';
import { qualifyNames } from './names.ts';

export interface CatalogTool {
  readonly source: Source;
  readonly tool: Tool;
  readonly qualifiedName: string;
}

/** Every tool that these sources are known to have. */
export function catalogOf(sources: readonly Source[]): CatalogTool[] {
  const tools = sources.flatMap((source) =>
    (source.listing?.tools ?? []).map((tool) => ({
      source,
      tool,
      slug: source.configured.slug,
      name: tool.name,
    })),
  );
  const names = qualifyNames(tools);
  return tools.map((item) => ({
    source: item.source,
    tool: item.tool,
    qualifiedName: names.get(item) ?? '',
  }));
}
