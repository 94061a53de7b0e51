import type { Surveyed } from '#shared/api/commands.ts';
import { explain } from '#shared/failure.ts';
import { isReady, STATUS_WORDS, transportOf } from '#shared/sources/status.ts';
import { clip, count, oneLine } from '#shared/text.ts';
import type { Invocation } from '../invocation.ts';
import { configWarningsIn, errorJson, withHint } from '../problems.ts';
import { note, print, printJson } from '../terminal.ts';

/** Without slugs, for every source. */
export async function mcp({ request, json }: Invocation, slugs: string[], wake = false): Promise<number> {
  const sources = await request('sources.survey', { slugs, wake });
  const view = await request('workspace.get');
  const warnings = [...configWarningsIn(view), ...sources.flatMap(warningsOf)];
  const [broken] = view.brokenFiles;

  if (json) {
    printJson({
      sources: sources.map(({ slug, kind, status, problem, output, tools }) => ({
        slug,
        transport: transportOf(kind),
        status,
        error: problem && { ...errorJson(withHint(problem, slug)), output },
        tools,
      })),
      warnings,
      error: broken && errorJson(broken.problem),
    });
  } else {
    sources.forEach(printSource);
    if (!broken && view.sources.every(({ kind }) => kind === 'docs'))
      note('You have no sources of your own yet. Add one in the window, or run: tributary import');
    for (const warning of warnings) note(`Warning: ${warning}`);
  }
  return broken || sources.some(({ problem }) => problem) ? 1 : 0;
}

function printSource({ slug, kind, status, problem, output, tools }: Surveyed): void {
  print(
    `${slug} (${kind}): ${STATUS_WORDS[status]}${isReady(status) ? `, ${count(tools.length, 'tool')}` : ''}`,
  );
  if (problem) print(`  ${explain(withHint(problem, slug))}`);
  for (const line of output) print(`  | ${line}`);
  const width = Math.min(40, Math.max(...tools.map(({ name }) => name.length)));
  for (const { name, description } of tools)
    print(`  ${oneLine(name).padEnd(width)}  ${clip(oneLine(description), 70)}`.trimEnd());
}

function warningsOf({ slug, problem, unreadable, changed, warnings }: Surveyed): string[] {
  const remarks = [
    ...(unreadable ? [`${unreadable.message} Until that is fixed, its tools are refused.`] : []),
    ...(changed.length > 0
      ? [`New or changed: ${changed.join(', ')}. To see and accept that, run: tributary accept ${slug}`]
      : []),
    ...warnings.filter((warning) => warning !== problem?.message),
  ];
  return [
    ...remarks.map((remark) => `${slug}: ${remark}`),
    ...(problem?.code === 'invalid_definition' ? [problem.message] : []),
  ];
}
