// What a server offers besides tools.
import { z } from 'zod';
import { contentSchema, jsonObjectSchema } from './tool.ts';

/** Servers write null for what they mean to leave out. */
const words = z.string().optional().catch(undefined);
const named = z.object({ name: z.string(), title: words, description: words });

export const resourceSchema = named.extend({
  uri: z.string(),
  mimeType: words,
  _meta: jsonObjectSchema.optional().catch(undefined),
});
export const templateSchema = named.extend({ uriTemplate: z.string(), mimeType: words });
export const promptSchema = named.extend({
  arguments: z
    .array(named.extend({ required: z.boolean().optional().catch(undefined) }))
    .nullish()
    .transform((given) => given ?? []),
});

export const resourceListSchema = z.object({
  resources: z.array(resourceSchema),
  /** `variables` are the names in a template's braces. */
  templates: z.array(templateSchema.extend({ variables: z.array(z.string()) })),
  warnings: z.array(z.string()),
});
export const promptListSchema = z.object({ prompts: z.array(promptSchema), warnings: z.array(z.string()) });

export const listsSchema = z.object({ resources: resourceListSchema, prompts: promptListSchema });

export const messageSchema = z.object({
  role: z.enum(['user', 'assistant']),
  content: z.array(contentSchema),
});

/** What is being filled in, which of its arguments, and the values of all of them so far. */
export const completionSchema = z.object({
  ref: z.union([
    z.object({ type: z.literal('ref/prompt'), name: z.string() }),
    z.object({ type: z.literal('ref/resource'), uri: z.string() }),
  ]),
  argument: z.string(),
  values: z.record(z.string(), z.string()),
});

/** A resource or a file that goes with a message. */
export const attachmentSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** A resource's source, by its slug, and its address. */
  from: z.object({ source: z.string(), uri: z.string() }).optional(),
  content: z.array(contentSchema),
});

export type ResourceList = Readonly<z.infer<typeof resourceListSchema>>;
export type Template = ResourceList['templates'][number];
export type Prompt = Readonly<z.infer<typeof promptSchema>>;
export type PromptList = Readonly<z.infer<typeof promptListSchema>>;
export type Lists = Readonly<z.infer<typeof listsSchema>>;
export type Message = Readonly<z.infer<typeof messageSchema>>;
export type Completion = Readonly<z.infer<typeof completionSchema>>;
export type Attachment = Readonly<z.infer<typeof attachmentSchema>>;
