import { isObject, type JsonObject } from '#shared/json.ts';
import {
  type McpSettings,
  mcpSettingsSchema,
  type ModelSettings,
  modelSettingsSchema,
} from '#shared/settings.ts';

export interface Settings {
  readonly mcp: McpSettings;
  readonly model?: ModelSettings;
  readonly models: ReadonlyMap<string, ModelSettings>;
  /** Why `model` cannot be used. It is among the warnings too. */
  readonly modelFault?: string;
  readonly warnings: readonly string[];
}

/** Reads `mcp`, `model` and `models`. A bad value is named, and the others still hold. */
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

  return {
    mcp: mcpSettingsSchema.parse(Object.fromEntries(usable)),
    model: model.settings,
    models: new Map(named.flatMap(({ name, settings }) => (settings ? [[name, settings]] : []))),
    modelFault: model.warnings[0],
    warnings: [
      ...warn('mcp', mcpIssues),
      ...model.warnings,
      ...(isObject(models)
        ? named.flatMap(({ warnings }) => warnings)
        : [`${file}: "models" must be an object.`]),
    ],
  };
}
