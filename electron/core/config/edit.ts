import { ignore } from '#shared/abort.ts';
import { type ClientSettings, clientSettingsSchema } from '#shared/clients/client.ts';
import { Failure } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import { type ModelSettings, modelSettingsSchema } from '#shared/settings.ts';
import type { Definition, Lifecycle } from '#shared/sources/definition.ts';
import { RESERVED_SLUG, slugOf } from '#shared/sources/slug.ts';
import { readText, rewriteText, withLock } from '../system/files.ts';
import type { Config } from './config.ts';
import { parseDocument } from './jsonc/jsonc.ts';
import { setValue } from './jsonc/jsonc-edit.ts';
import { parseLayer, settingsFile, sourcesFile } from './layer.ts';
import type { Configured } from './merge.ts';
import { HELD_BACK } from './settings.ts';
import { type Change, type FileEdit, planChange, planRemoval } from './writing/plan.ts';

export interface Named {
  readonly name: string;
  readonly definition: Definition;
}

export function unknownSource(slug: string, known: readonly string[]): Failure {
  const detail = known.length > 0 ? `The sources are: ${known.join(', ')}.` : 'None is set up yet.';
  return new Failure({ code: 'unknown_source', message: `There is no source "${slug}".`, detail });
}

export function findSource({ current }: Config, slug: string): Configured {
  const found = current.sources.find((source) => source.slug === slug);
  if (!found)
    throw unknownSource(
      slug,
      current.sources.map((source) => source.slug),
    );
  return found;
}

/** Throws unless a source can take this name. */
export function checkName({ current }: Config, name: string): void {
  const slug = slugOf(name);
  const taken = current.sources.find((source) => source.slug === slug || slugOf(source.name) === slug);
  if (!taken && slug !== RESERVED_SLUG) return;
  const message = taken ? `There is already a source named "${taken.name}".` : `"${name}" is reserved.`;
  throw new Failure({ code: 'invalid_field', message, field: 'name' });
}

/** Throws if the file is broken, so that nothing is stored for an edit that cannot be made. */
export function checkEditable(file: string): void {
  parseDocument(readText(file) ?? '', file);
}

export function addSources(config: Config, sources: readonly Named[]): Promise<void> {
  return editing(config, () => {
    const path = sourcesFile(config.home);
    for (const { name } of sources) checkName(config, name);
    const apply = (text: string) => {
      const { wrapper } = parseLayer(text, { path, scope: { kind: 'home' }, kind: 'sources' });
      return sources.reduce(
        (edited, { name, definition }) => setValue(edited, [...wrapper, name], definition),
        text,
      );
    };
    editFiles([{ file: path, apply }]);
    config.reload();
  });
}

/**
 * Writes what the change names and nothing else, so an edit made outside in the meantime stays. `onWritten` runs
 * before anything follows the files.
 */
export function changeSource(
  config: Config,
  slug: string,
  change: Change,
  onWritten: () => void = ignore,
): Promise<void> {
  return editing(config, () => {
    const edits = planChange(findSource(config, slug), config.root, change);
    const newSlug = change.name === undefined ? slug : slugOf(change.name);
    if (change.name !== undefined && newSlug !== slug) checkName(config, change.name);
    config.keepingTrust([slug, newSlug], () => {
      editFiles(edits);
      onWritten();
    });
  });
}

export function removeSource(config: Config, slug: string): Promise<void> {
  return editing(config, () => {
    const edits = planRemoval(findSource(config, slug));
    config.keepingTrust([slug], () => editFiles(edits));
  });
}

/** A model's new settings, or none to remove it. Without a name it is the default. */
export interface ModelEdit {
  readonly name?: string;
  readonly settings?: ModelSettings;
}

/** `plan` runs under the lock, on the files as they then are. */
export function editModels(config: Config, plan: () => readonly ModelEdit[]): Promise<void> {
  const apply = (text: string, { name, settings }: ModelEdit) => {
    const path = name === undefined ? ['model'] : ['models', name];
    if (!settings) return setValue(text, path, undefined);
    // Field by field, so that comments and unknown fields stay.
    return modelSettingsSchema
      .keyof()
      .options.reduce((edited, field) => setValue(edited, [...path, field], settings[field]), text);
  };
  return editing(config, () => {
    editFiles([{ file: settingsFile(config.home), apply: (text) => plan().reduce(apply, text) }]);
    config.reload();
  });
}

/** `change` is given each client's settings as they are in the file. Only the fields that it changes are written. */
export function editClients(
  config: Config,
  names: readonly string[],
  change: (settings: ClientSettings) => ClientSettings,
): Promise<void> {
  const apply = (text: string, name: string) => {
    const before = config.current.clientOf(name);
    const after = change(before);
    // Settings that cannot be read are only stood in for, so all of them are written.
    const isChanged = (field: keyof ClientSettings) =>
      before === HELD_BACK || canonical(before[field]) !== canonical(after[field]);
    const fields = after === before ? [] : clientSettingsSchema.keyof().options.filter(isChanged);
    return fields.reduce((edited, field) => setValue(edited, ['clients', name, field], after[field]), text);
  };
  return editing(config, () => {
    editFiles([{ file: settingsFile(config.home), apply: (text) => names.reduce(apply, text) }]);
    config.reload();
  });
}

export function switchSkill(config: Config, name: string, isOff: boolean): Promise<void> {
  const path = ['skills', 'off'];
  const apply = (text: string) => {
    const others = config.current.skillsOff.filter((each) => each !== name);
    return setValue(text, path, isOff ? [...others, name] : others);
  };
  return editing(config, () => {
    editFiles([{ file: settingsFile(config.home), apply }]);
    config.reload();
  });
}

/** For every source that does not give its own. */
export function setUsualLifecycle(config: Config, lifecycle: Lifecycle): Promise<void> {
  const apply = (text: string) => setValue(text, ['mcp', 'lifecycle'], lifecycle);
  return editing(config, () => {
    editFiles([{ file: settingsFile(config.home), apply }]);
    config.reload();
  });
}

/** Only what is given is written. A `folder` of null is taken out. */
export function editSearch(
  config: Config,
  { meaning, folder }: { meaning: boolean; folder?: string | null },
): Promise<void> {
  const apply = (text: string) => {
    const switched = setValue(text, ['search', 'meaning'], meaning);
    return folder === undefined ? switched : setValue(switched, ['search', 'folder'], folder ?? undefined);
  };
  return editing(config, () => {
    editFiles([{ file: settingsFile(config.home), apply }]);
    config.reload();
  });
}

/** A client that may use a source keeps it under its new slug. */
export async function followRename(config: Config, from: string, to: string): Promise<void> {
  const { clients, clientOf } = config.current;
  const users = clients.filter((name) => clientOf(name).sources?.includes(from));
  if (users.length === 0) return;
  await editClients(config, users, (settings) => ({
    ...settings,
    sources: settings.sources?.map((slug) => (slug === from ? to : slug)),
  }));
}

/** Edits start from the files as they are on disk, and take turns with other processes' edits. */
function editing(config: Config, work: () => void): Promise<void> {
  return withLock(config.home, 'config', () => {
    config.reload();
    work();
  });
}

/** No file is written unless every edit can be made. */
function editFiles(edits: readonly Pick<FileEdit, 'file' | 'apply'>[]): void {
  const results = edits.map(({ file, apply }) => {
    const text = readText(file) ?? '';
    parseDocument(text, file);
    return { file, text, edited: apply(text) };
  });
  for (const { file, text, edited } of results) if (edited !== text) rewriteText(file, edited);
}
