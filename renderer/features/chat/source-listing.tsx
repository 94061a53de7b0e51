import { explain } from '#shared/failure.ts';
import type { SourceSummary } from '#shared/sources/source.ts';
import { isReady } from '#shared/sources/status.ts';
import { count } from '#shared/text.ts';
import { Avatar } from '../../ui/avatar.tsx';
import { StatusWord } from '../sources/status.tsx';
import { useDetail } from '../sources/store.ts';
import { ToolChips } from '../sources/tool-chips.tsx';
import { useWorkspace } from '../workspace/store.ts';

/** The answer to `/mcp`. It follows the sources as they connect. */
export function SourceListing() {
  const sources = useWorkspace((workspace) => workspace.sources);
  return (
    <div className="divide-y rounded-lg border text-sm">
      {sources.map((source) => (
        <Listed key={source.slug} source={source} />
      ))}
    </div>
  );
}

function Listed({ source }: { source: SourceSummary }) {
  const { name, status, problem, toolCount } = source;
  const detail = useDetail(source);
  return (
    <section aria-label={name} className="flex flex-col gap-2 p-3">
      <div className="flex items-center gap-2.5">
        <Avatar name={name} />
        <span className="truncate font-medium">{name}</span>
        <StatusWord status={status} />
        {isReady(status) && (
          <span className="ml-auto shrink-0 text-xs text-muted-foreground">{count(toolCount, 'tool')}</span>
        )}
      </div>
      {problem && <p className="wrap-anywhere text-muted-foreground">{explain(problem)}</p>}
      {isReady(status) && (
        <ToolChips tools={detail?.tools.filter(({ treatment }) => treatment !== 'blocked') ?? []} />
      )}
    </section>
  );
}
