import { isObject, type JsonObject } from '#shared/json.ts';
import {
  type McpSettings,
  mcpSettingsSchema,
  type ModelSettings,
  modelSettingsSchema,
} from '#shared/settings.ts';

interface Settings {
  readonly mcp: McpSettings;
  readonly model?: ModelSettings;
  readonly warnings: readonly string[];
}

/** Reads `mcp` and `model`. A bad value is named, and the others still hold. */
export function readSettings(document: JsonObject, file: string): Settings {
  const given = document.mcp ?? {};
  const mcpIssues = mcpSettingsSchema.safeParse(given).error?.issues ?? [];
  const usable = Object.entries(isObject(given) ? given : {}).filter(
    ([key]) => !mcpIssues.some(({ path }) => path[0] === key),
  );
  const model = modelSettingsSchema.nullish().safeParse(document.model);

  const warn = (section: string, issues: readonly { path: PropertyKey[]; message: string }[]) =>
    issues.map(({ path, message }) => {
      const fault = path.length > 0 ? message : 'must be an object';
      return `${file}: "${[section, ...path].join('.')}" ${fault}.`;
    });
  return {
    mcp: mcpSettingsSchema.parse(Object.fromEntries(usable)),
    model: model.data ?? undefined,
    warnings: [...warn('mcp', mcpIssues), ...warn('model', model.error?.issues ?? [])],
  };
}
