// Search by meaning: its settings, and how far its model is.
import { z } from 'zod';
import { problemSchema } from './problem.ts';
import { flag, wholeNumber } from './sources/definition.ts';

const matching = (pattern: RegExp, error: string) => z.string({ error }).regex(pattern, { error });

const modelFileSchema = z.object(
  {
    file: matching(/^(\w[\w.-]*\/)*\w[\w.-]*$/, 'must be a path inside the repository'),
    bytes: wholeNumber(2 ** 31 - 1),
    sha256: matching(/^[\da-f]{64}$/i, 'must be a checksum of 64 hexadecimal digits').toLowerCase(),
  },
  { error: 'must give "file", "bytes" and "sha256"' },
);

const embeddingModelSchema = z.object(
  {
    repository: matching(/^\w[\w.-]*\/\w[\w.-]*$/, 'must be written as owner/name').describe(
      'Where it is on Hugging Face.',
    ),
    commit: matching(/^[\da-f]{40}$/, 'must be a commit of 40 hexadecimal digits'),
    weights: modelFileSchema.describe('Its .onnx file.'),
    tokenizer: modelFileSchema.describe('Its tokenizer.json.'),
  },
  { error: 'must be an object' },
);

export const searchSettingsSchema = z.object({
  meaning: flag
    .optional()
    .describe(
      'With true, tools, skills and servers are also found by meaning. Without it, the window offers that.',
    ),
  folder: z
    .string({ error: 'must be the path of a folder' })
    .min(1, { error: 'must be the path of a folder' })
    .optional()
    .describe("A folder that holds the model's files, so that nothing is downloaded."),
  model: embeddingModelSchema.optional().describe('A model to use in place of the default.'),
});

export const meaningStateSchema = z.discriminatedUnion('tag', [
  /** `received` is what an earlier download left. */
  z.object({ tag: z.literal('absent'), received: z.number() }),
  z.object({ tag: z.literal('downloading'), received: z.number() }),
  /** The model is going through texts that it has not seen before. */
  z.object({ tag: z.literal('reading'), done: z.number(), total: z.number() }),
  z.object({ tag: z.literal('ready') }),
  z.object({ tag: z.literal('failed'), problem: problemSchema }),
]);

export const meaningStatusSchema = z.object({
  /** Absent until the user has chosen. */
  isOn: z.boolean().optional(),
  folder: z.string().optional(),
  /** What a download would fetch, and from which host. */
  repository: z.string(),
  hub: z.string(),
  bytes: z.number(),
  state: meaningStateSchema,
});

export type EmbeddingModel = Readonly<z.output<typeof embeddingModelSchema>>;
export type SearchSettings = Readonly<z.output<typeof searchSettingsSchema>>;
export type MeaningState = Readonly<z.infer<typeof meaningStateSchema>>;
export type MeaningStatus = Readonly<z.infer<typeof meaningStatusSchema>>;
