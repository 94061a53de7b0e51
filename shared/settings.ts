import { z } from 'zod';
import { EFFORTS, PROVIDER_IDS } from './models/providers.ts';
import { flag, lifecycleSchema, milliseconds, wholeNumber } from './sources/definition.ts';

export const mcpSettingsSchema = z.object({
  enabled: flag.default(true).describe('With false, no source is started.'),
  disableOAuth: flag.default(false).describe('Use and refresh stored tokens, but never open a sign-in.'),
  callTimeoutMs: milliseconds.default(120_000).describe('How long a call may be silent.'),
  maxCallMs: milliseconds.default(1_800_000).describe('How long a call may take in all.'),
  lifecycle: lifecycleSchema.default('always').describe('That of each source that does not give its own.'),
});

export const registrySettingsSchema = z.object({
  url: z
    .url({ protocol: /^https?$/, error: 'must be an http or https address' })
    .optional()
    .describe('The registry to browse, in place of the official one.'),
});

export const skillSettingsSchema = z.object({
  off: z
    .array(z.string(), { error: 'must be a list of names' })
    .default([])
    .describe('The skills that are switched off.'),
});

export const modelSettingsSchema = z.object({
  provider: z.enum(PROVIDER_IDS, { error: `must be one of ${PROVIDER_IDS.join(', ')}` }),
  id: z
    .string({ error: 'must name a model' })
    .min(1, { error: 'must name a model' })
    .describe('The model. For the provider local, the id of a built-in model or the path of a .gguf file.'),
  baseUrl: z.url({ protocol: /^https?$/, error: 'must be an http or https address' }).optional(),
  contextTokens: wholeNumber(100_000_000).optional().describe("The size of the model's context."),
  effort: z
    .enum(EFFORTS, { error: `must be one of ${EFFORTS.join(', ')}` })
    .optional()
    .describe('How hard the model thinks.'),
  idleTimeoutMs: milliseconds.optional().describe('How long its provider may be silent.'),
});

/** A chat's own model. `name` is the entry of `models` that it was chosen from, whose address it follows. */
export const modelChoiceSchema = z.object({
  name: z.string().optional(),
  provider: z.enum(PROVIDER_IDS),
  id: z.string(),
  baseUrl: z.string().optional(),
  effort: z.enum(EFFORTS).optional(),
});

/** A model that is set up. The default has no name unless `models` holds it too. */
export const modelEntrySchema = modelChoiceSchema.extend({
  contextTokens: z.number().optional(),
  idleTimeoutMs: z.number().optional(),
  isDefault: z.boolean(),
});

export type McpSettings = Readonly<z.output<typeof mcpSettingsSchema>>;
export type ModelSettings = Readonly<z.output<typeof modelSettingsSchema>>;
export type ModelChoice = Readonly<z.infer<typeof modelChoiceSchema>>;
export type ModelEntry = Readonly<z.infer<typeof modelEntrySchema>>;

/** What the Settings form sends. An empty key means the one that is already known. */
export const modelDraftSchema = z.object({
  provider: z.enum(PROVIDER_IDS),
  baseUrl: z.string(),
  key: z.string(),
  id: z.string(),
  contextTokens: z.string().optional(),
  /** The entry of `models` that it changes. Without this, it is the first for the same server. */
  name: z.string().optional(),
  /** With false, it becomes the default only if there is none. */
  isDefault: z.boolean().optional(),
});

export type ModelDraft = Readonly<z.infer<typeof modelDraftSchema>>;

/** A provider that can be used as it is: its key is in the environment, or its server is running. */
export const foundProviderSchema = z.object({
  name: z.string(),
  provider: z.enum(PROVIDER_IDS),
  baseUrl: z.string(),
  keyVariable: z.string().optional(),
});

export type FoundProvider = Readonly<z.infer<typeof foundProviderSchema>>;
