import { z } from 'zod';
import { clientSettingsSchema } from '#shared/clients/client.ts';
import { mapValues } from '#shared/json.ts';
import { searchSettingsSchema } from '#shared/search.ts';
import {
  mcpSettingsSchema,
  modelSettingsSchema,
  registrySettingsSchema,
  skillSettingsSchema,
} from '#shared/settings.ts';
import { definitionSchema } from '#shared/sources/definition.ts';
import { WRAPPERS } from './layer.ts';

/** JSON Schemas of the files, for editors, by file name. They come from the schemas that read the files. */
export function jsonSchemas(): Record<string, string> {
  const source = definitionSchema.meta({ id: 'source' });
  const sources = z.record(z.string(), source).describe('Sources, by name.');
  const model = modelSettingsSchema.meta({ id: 'model' });
  const $schema = z.string().optional();
  const files = {
    'mcp.schema.json': z
      .object({ $schema, ...Object.fromEntries(WRAPPERS.map((wrapper) => [wrapper, sources.optional()])) })
      .catchall(source)
      .meta({ title: 'Tributary sources' }),
    'settings.schema.json': z
      .object({
        $schema,
        mcp_servers: sources,
        mcp: mcpSettingsSchema,
        registry: registrySettingsSchema,
        search: searchSettingsSchema,
        skills: skillSettingsSchema,
        model,
        models: z.record(z.string(), model).describe('More models, by name.'),
        clients: z
          .record(z.string(), clientSettingsSchema)
          .describe('What each client of the gateway may use.'),
      })
      .partial()
      .meta({ title: 'Tributary settings' }),
  };
  return mapValues<z.ZodType, string>(files, (schema) => {
    const json = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
    // VS Code reads these two keywords.
    return `${JSON.stringify({ ...json, allowComments: true, allowTrailingCommas: true }, null, 2)}\n`;
  });
}
