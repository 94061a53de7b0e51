// Sources as the front ends see them: plain data, with no secret in it.
import { type Definition, transportOf } from '#shared/definition.ts';
import { mapStrings } from '#shared/json.ts';
import type { SourceDetail, SourceSummary } from '#shared/source.ts';
import { draftOf } from '../config/draft.ts';
import { withoutSecrets } from '../config/secrets.ts';
import { isSafe } from '../permissions/policy.ts';
import type { Source } from '../sources/source.ts';
import { catalogOf, type CatalogTool } from '../tools/catalog.ts';

export function targetOf(definition: Definition): string {
  const { command, url } = draftOf('', withoutSecrets(definition));
  return transportOf(definition) === 'stdio' ? command : url;
}

export function summaryOf(source: Source): SourceSummary {
  const { configured, transport, status, problem, listing, access, revision } = source;
  const { slug, name } = configured;
  return {
    slug,
    name,
    transport,
    status,
    problem,
    toolCount: listing?.tools.length ?? 0,
    signingIn: access.signingIn,
    revision,
  };
}

export function toolsOf(source: Source, catalog: readonly CatalogTool[]): SourceDetail['tools'] {
  return catalog
    .filter((item) => item.source === source)
    .map(({ tool, qualifiedName }) => ({
      name: tool.name,
      qualifiedName,
      description: source.mask.hide(tool.description ?? ''),
      readOnly: isSafe(tool),
    }));
}

export async function detailOf(source: Source, all: readonly Source[]): Promise<SourceDetail> {
  // Looking up a sign-in fills in the definition's references, which an untrusted one may not do.
  const auth = source.configured.trusted ? await source.access.summary() : { kind: 'none' as const };
  const { configured, listing, notes, mask } = source;
  return {
    target: targetOf(configured.definition),
    description: configured.definition.description,
    origin: configured.origin.place,
    overrides: configured.overrides.map((entry) => ({
      ...entry.place,
      fields: 'definition' in entry ? Object.keys(entry.definition) : [],
    })),
    replaces: configured.replaces.map(({ place }) => place),
    server: mapStrings(source.connection?.server, mask.hide),
    tools: toolsOf(source, catalogOf(all)),
    listedAt: listing?.listedAt,
    warnings: listing?.warnings.map(mask.hide) ?? [],
    unset: notes.unset,
    output: source.output.lines,
    auth,
    signInProblem: source.access.problem,
    environment: notes.environment.map((row) => ({ ...row, value: row.value && mask.hide(row.value) })),
  };
}
