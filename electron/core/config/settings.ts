import { type ClientSettings, clientSettingsSchema } from '#shared/clients/client.ts';
import { isObject, type JsonObject } from '#shared/json.ts';
import { type SearchSettings, searchSettingsSchema } from '#shared/search.ts';
import {
  type McpSettings,
  mcpSettingsSchema,
  type ModelSettings,
  modelSettingsSchema,
  registrySettingsSchema,
  skillSettingsSchema,
} from '#shared/settings.ts';

const USUAL = clientSettingsSchema.parse({});
/** For a client whose settings cannot be read, since they may have been meant to hold it back. */
export const HELD_BACK: ClientSettings = { ...USUAL, mode: 'explore', sources: [] };

export interface Settings {
  readonly mcp: McpSettings;
  readonly model?: ModelSettings;
  readonly models: ReadonlyMap<string, ModelSettings>;
  /** The clients that have settings of their own. */
  readonly clients: readonly string[];
  readonly clientOf: (name: string) => ClientSettings;
  /** Why that client is held back. It is among the warnings too. */
  readonly clientFault: (name: string) => string | undefined;
  /** With a `fault`, which is among the warnings too, no registry is asked. */
  readonly registry: { readonly url?: string; readonly fault?: string };
  readonly search: SearchSettings;
  readonly skillsOff: readonly string[];
  /** Why `model` cannot be used. It is among the warnings too. */
  readonly modelFault?: string;
  readonly warnings: readonly string[];
}

/** Reads `mcp`, `model`, `models`, `clients`, `registry`, `search` and `skills`. A bad value is named, and the others still hold. */
export function readSettings(document: JsonObject, file: string): Settings {
  const warn = (section: string, issues: readonly { path: PropertyKey[]; message: string }[] = []) =>
    issues.map(({ path, message }) => {
      const fault = path.length > 0 ? message : 'must be an object';
      return `${file}: "${[section, ...path].join('.')}" ${fault}.`;
    });
  const readModel = (section: string, value: unknown) => {
    const { data, error } = modelSettingsSchema.nullish().safeParse(value);
    return { settings: data ?? undefined, warnings: warn(section, error?.issues) };
  };

  const given = document.mcp ?? {};
  const mcpIssues = mcpSettingsSchema.safeParse(given).error?.issues ?? [];
  const usable = Object.entries(isObject(given) ? given : {}).filter(
    ([key]) => !mcpIssues.some(({ path }) => path[0] === key),
  );
  const model = readModel('model', document.model);
  const models = document.models ?? {};
  const named = Object.entries(isObject(models) ? models : {}).map(([name, value]) => ({
    name,
    ...readModel(`models.${name}`, value),
  }));
  const clients = Object.entries(isObject(document.clients) ? document.clients : {}).map(([name, value]) => {
    const { data = HELD_BACK, error } = clientSettingsSchema.safeParse(value);
    return { name, settings: data, warnings: warn(`clients.${name}`, error?.issues) };
  });
  const clientsFault = isObject(document.clients ?? {}) ? undefined : `${file}: "clients" must be an object.`;
  const entryOf = (client: string) => clients.find(({ name }) => name === client);
  const registry = registrySettingsSchema.safeParse(document.registry ?? {});
  const search = searchSettingsSchema.safeParse(document.search ?? {});
  const skills = skillSettingsSchema.safeParse(document.skills ?? {});
  const registryFaults = warn('registry', registry.error?.issues);

  return {
    clientOf: (client) => (clientsFault ? HELD_BACK : (entryOf(client)?.settings ?? USUAL)),
    clientFault: (client) => clientsFault ?? entryOf(client)?.warnings[0],
    clients: clients.map(({ name }) => name),
    mcp: mcpSettingsSchema.parse(Object.fromEntries(usable)),
    model: model.settings,
    models: new Map(named.flatMap(({ name, settings }) => (settings ? [[name, settings]] : []))),
    registry: { url: registry.data?.url, fault: registryFaults[0] },
    // A folder or a model that is misspelt must not lead to a download of the default.
    search: search.data ?? { meaning: false },
    skillsOff: skills.data?.off ?? [],
    modelFault: model.warnings[0],
    warnings: [
      ...warn('mcp', mcpIssues),
      ...model.warnings,
      ...registryFaults,
      ...warn('search', search.error?.issues),
      ...warn('skills', skills.error?.issues),
      ...(clientsFault ? [clientsFault] : clients.flatMap(({ warnings }) => warnings)),
      ...(isObject(models)
        ? named.flatMap(({ warnings }) => warnings)
        : [`${file}: "models" must be an object.`]),
    ],
  };
}
