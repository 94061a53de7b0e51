import { Failure, toProblem } from '#shared/failure.ts';
import { clip, oneLine } from '#shared/text.ts';
import type { Invocation } from '../invocation.ts';
import { noteConfigWarnings, noteSourceProblems, withHint } from '../problems.ts';
import { note, print, printJson } from '../terminal.ts';
import { withMeaningNotes } from './meaning-notes.ts';

export async function search(invocation: Invocation, query: string, limit: number): Promise<number> {
  const { request, json } = invocation;
  const found = await withMeaningNotes(invocation, () => request('tools.search', { query, limit }));
  const view = await request('workspace.get');
  noteConfigWarnings(view);
  noteSourceProblems(view);

  if (json) {
    printJson(found.map(({ slug, name, qualifiedName }) => ({ slug, name, qualifiedName })));
    return 0;
  }
  if (found.length === 0) note('No tool matches.');
  const rows = found.map(({ slug, name, description }) => [`${slug} ${oneLine(name)}`, description] as const);
  const width = Math.min(50, Math.max(...rows.map(([label]) => label.length)));
  for (const [label, description] of rows)
    print(`${label.padEnd(width)}  ${clip(oneLine(description), 70)}`.trimEnd());
  return 0;
}

export async function describe({ request, json }: Invocation, slug: string, tool: string): Promise<number> {
  const found = await request('tools.describe', { slug, tool }).catch((error: unknown) => {
    throw new Failure(withHint(toProblem(error), slug));
  });
  if (json) {
    printJson(found);
    return 0;
  }
  const { name, qualifiedName, description, inputSchema, outputSchema } = found;
  const section = (title: string, schema: unknown) =>
    schema ? `${title}:\n${JSON.stringify(schema, null, 2)}` : '';
  const parts = [
    `${name} (${qualifiedName})`,
    description.trim(),
    section('Arguments', inputSchema),
    section('Result', outputSchema),
  ];
  print(parts.filter(Boolean).join('\n\n'));
  return 0;
}
