import { randomUUID } from 'node:crypto';
import { kindOf } from '#shared/definition.ts';
import { Failure } from '#shared/failure.ts';
import type { ImportPreview, Pasted } from '#shared/workspace.ts';
import { writeSecret } from '../auth/source-secrets.ts';
import { draftOf } from '../config/draft.ts';
import { addSources, checkEditable, checkName } from '../config/edit.ts';
import type { Search } from '../config/import/find.ts';
import type { Findings } from '../config/import/found.ts';
import { type Candidate, planImport } from '../config/import/plan.ts';
import { sourcesFile } from '../config/layer.ts';
import { sourceId } from '../config/merge.ts';
import { referencesOf } from '../config/secrets.ts';
import type { SourceContext } from '../sources/context.ts';
import { targetOf } from './views.ts';

type FindServers = (search: Search) => Promise<Findings>;

export interface Plan {
  readonly id: string;
  readonly candidates: readonly Candidate[];
  readonly warnings: readonly string[];
}

/** Brings in servers from other clients, a file or pasted text. It never writes to where they came from. */
export function createImporter(
  { config, keychain, environment, userHome }: SourceContext,
  find: FindServers,
) {
  /** The window gets previews without secrets, so the last few plans wait here for its choice. */
  let shown: readonly Plan[] = [];

  function plan({ found, warnings }: Findings): Plan {
    const candidates = planImport(found, config.current.sources);
    const gaps = candidates.flatMap(({ name, definition, secrets, sameAs }) =>
      referencesOf(definition)
        .filter((reference) => reference.kind === 'secret' && !secrets.has(reference.name) && !sameAs)
        .map(({ text }) => `"${name}" needs a value for ${text}, which you can enter once it is imported.`),
    );
    return { id: randomUUID(), candidates, warnings: [...new Set([...warnings, ...gaps])] };
  }

  function preview(made: Plan): ImportPreview {
    shown = [made, ...shown.slice(0, 3)];
    const candidates = made.candidates.map(({ slug, name, definition, secrets, foundIn, sameAs }) => ({
      slug,
      name,
      kind: kindOf(definition),
      target: targetOf(definition),
      enabled: definition.enabled !== false,
      foundIn: [...foundIn],
      secrets: secrets.size,
      sameAs,
    }));
    return { id: made.id, candidates, warnings: [...made.warnings] };
  }

  /** Secrets go first, so that the file never refers to one that could not be stored. */
  async function apply(candidates: readonly Candidate[]): Promise<void> {
    if (candidates.length === 0) return;
    checkEditable(sourcesFile(config.home));
    for (const { name } of candidates) checkName(config, name);
    for (const { slug, definition, secrets } of candidates) {
      const drawer = keychain.drawer(sourceId({ kind: 'home' }, slug));
      for (const [name, value] of secrets) await writeSecret(drawer, definition, name, value);
    }
    await addSources(config, candidates);
  }

  return {
    preview,
    apply,

    async fromClients(): Promise<Plan> {
      return plan(
        await find({ in: 'clients', platform: process.platform, userHome, env: await environment() }),
      );
    },

    async fromFile(path: string): Promise<Plan> {
      return plan(await find({ in: 'file', path }));
    },

    async fromPaste(text: string): Promise<Pasted> {
      const findings = await find({ in: 'text', text });
      const [only, ...more] = findings.found;
      if (!only || more.length > 0) return { kind: 'preview', preview: preview(plan(findings)) };
      return { kind: 'draft', draft: draftOf(only.name, only.definition), warnings: [...findings.warnings] };
    },

    async applyPreview(id: string, slugs: readonly string[]): Promise<void> {
      const chosen = shown.find((made) => made.id === id);
      if (!chosen)
        throw new Failure({ code: 'stale_import', message: 'That preview is out of date. Open it again.' });
      await apply(chosen.candidates.filter(({ slug, sameAs }) => slugs.includes(slug) && !sameAs));
      shown = shown.filter((made) => made !== chosen);
    },
  };
}
