// Sources as the front ends see them: plain data, with no secret in it.
import { redact } from '#shared/redact.ts';
import type { Definition } from '#shared/sources/definition.ts';
import type { SandboxView } from '#shared/sources/sandbox-schemas.ts';
import type { Memory, SourceDetail, SourceSummary } from '#shared/sources/source.ts';
import { draftOf } from '../config/form/draft.ts';
import { sourceId } from '../config/merge.ts';
import { planRemoval } from '../config/writing/plan.ts';
import { withoutSecrets } from '../config/secrets.ts';
import type { Guard } from '../permissions/guard.ts';
import { likelySafe } from '../permissions/likely-safe.ts';
import { changesIn } from '../permissions/pins.ts';
import { isHidden, treatmentOf } from '../permissions/policy.ts';
import type { LaunchNotes } from '../sources/launch/launch.ts';
import type { Source } from '../sources/source.ts';
import type { Mask } from '../system/mask.ts';
import { memoryOf } from '../system/processes.ts';
import { catalogOf, type CatalogTool, isMeantFor } from '../tools/catalog.ts';

export function targetOf(definition: Definition): string {
  const { kind, command, folder, url } = draftOf('', withoutSecrets(definition));
  return kind === 'stdio' ? command : kind === 'folder' ? folder : url;
}

export function summaryOf(source: Source, guard: Guard): SourceSummary {
  const { configured, kind, status, problem, access, server } = source;
  const tools = guard.toolsOf(source);
  const { formerly = [] } = guard.register.get(configured.scope, configured.slug) ?? {};
  return {
    id: configured.id,
    slug: configured.slug,
    formerly: formerly.map((slug) => ({ id: sourceId(configured.scope, slug), slug })),
    name: configured.name,
    kind,
    status,
    problem,
    toolCount: tools.filter(({ standing }) => !isHidden(standing)).length,
    changeCount: guard.pinnedOf(source).filter(({ state }) => state !== 'same').length,
    offers: source.listing?.offers ?? { resources: false, prompts: false },
    revisions: source.library.revisions,
    lifecycle: configured.definition.lifecycle,
    idleMs: source.idleMs,
    keepsLists: source.keptLists !== undefined,
    signingIn: access.signingIn,
    registered: configured.scope.kind === 'script',
    isBundle: configured.scope.kind === 'home' && configured.definition.installed?.bundle === true,
    confined: kind === 'stdio' && Boolean(configured.definition.sandbox),
    revision: server.revision,
  };
}

/** Nothing, unless it is a local server that is running. */
export async function memoryViewOf({ server }: Source): Promise<Memory | undefined> {
  const tree = (await server.connection?.processes?.()) ?? [];
  return tree.length > 0 ? { bytes: await memoryOf(tree), processes: tree.length } : undefined;
}

export function sandboxViewOf({ sandbox }: LaunchNotes, mask: Mask): SandboxView | undefined {
  return sandbox && mask.inMessage({ given: sandbox.given, denials: sandbox.denials.all });
}

export function toolsOf(source: Source, catalog: readonly CatalogTool[]): SourceDetail['tools'] {
  return catalog
    .filter((item) => item.source === source)
    .map(({ tool, qualifiedName, standing, state }) => ({
      name: tool.name,
      qualifiedName,
      description: tool.description ?? '',
      readOnly: tool.annotations?.readOnlyHint === true,
      isSafe: standing.safe !== undefined,
      app: isMeantFor(tool, 'model') ? (tool.ui?.resourceUri ? 'has' : undefined) : 'only',
      treatment: treatmentOf(standing),
      pin: state,
    }));
}

export async function detailOf(source: Source, all: readonly Source[], guard: Guard): Promise<SourceDetail> {
  // Looking up a sign-in fills in the definition's references, which an untrusted one may not do.
  const auth = source.configured.trusted ? await source.access.summary() : { kind: 'none' as const };
  const { configured, listing, mask } = source;
  const { origin, overrides } = configured;
  const { notes, traffic, connection } = source.server;
  const { lists, trustHints, held, problem } = guard.rulesOf(configured);
  return {
    target: targetOf(configured.definition),
    description: configured.definition.description,
    installed: configured.definition.installed,
    origin: origin?.place,
    overrides: overrides.map((entry) => ({
      ...entry.place,
      fields: 'definition' in entry ? Object.keys(entry.definition) : [],
    })),
    replaces: configured.replaces.map(({ place }) => place),
    removedFrom: origin ? planRemoval({ origin, overrides }) : [],
    server: ['http', 'sse', 'stdio'].includes(source.kind) ? connection?.server : undefined,
    tools: toolsOf(source, catalogOf(all, guard)),
    permissions: { file: guard.rulesFile(configured), lists, trustHints, held, problem },
    changes: changesIn(guard.pinnedOf(source)),
    likelySafe: configured.origin ? likelySafe(guard.toolsOf(source), guard.rulesOf(configured)) : [],
    guide: guard.guide(configured),
    instructions: listing?.instructions,
    listedAt: listing?.listedAt,
    warnings: listing?.warnings ?? [],
    repairs: traffic.repairs,
    serving: notes.serving,
    unset: notes.unset,
    output: source.output.lines.map((line) => ({ ...line, text: redact(line.text) })),
    auth,
    sandbox: sandboxViewOf(notes, mask),
    signInProblem: source.access.problem,
    environment: notes.environment.map((row) => ({ ...row, value: row.value && mask.hideInData(row.value) })),
  };
}
