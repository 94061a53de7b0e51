import { z } from 'zod';
import { problemSchema } from '../problem.ts';

const downloading = z.object({ tag: z.literal('downloading'), received: z.number(), total: z.number() });
const verifying = z.object({ tag: z.literal('verifying') });

const downloadStateSchema = z.discriminatedUnion('tag', [
  /** `received` is what an earlier try left, and `problem` is why it ended. */
  z.object({ tag: z.literal('absent'), received: z.number(), problem: problemSchema.optional() }),
  downloading,
  verifying,
  z.object({ tag: z.literal('ready') }),
]);

/** Of the build of llama.cpp that a graphics card needs. */
const graphicsStateSchema = z.discriminatedUnion('tag', [
  z.object({ tag: z.literal('unchecked') }),
  downloading,
  verifying,
  /** `problem` is why a better build could not be had. */
  z.object({ tag: z.literal('ready'), card: z.string(), problem: problemSchema.optional() }),
  /** No build finds a card that it can use. */
  z.object({ tag: z.literal('unusable') }),
  /** Without a problem, it was the user who stopped it. */
  z.object({ tag: z.literal('stopped'), problem: problemSchema.optional() }),
]);

const builtInModelSchema = z.object({
  id: z.string(),
  name: z.string(),
  summary: z.string(),
  repository: z.string(),
  bytes: z.number(),
  memoryGb: z.number(),
  /** Whether this computer has that much. */
  fits: z.boolean(),
  recommended: z.boolean(),
  state: downloadStateSchema,
});

/** The models that can be downloaded, and the host that they would come from. */
export const builtInModelsSchema = z.object({
  hub: z.string(),
  models: z.array(builtInModelSchema),
  /** Only on a computer that may need a build for its graphics card. */
  graphics: graphicsStateSchema.optional(),
});

export type DownloadState = Readonly<z.infer<typeof downloadStateSchema>>;
export type GraphicsState = Readonly<z.infer<typeof graphicsStateSchema>>;
export type BuiltInModel = Readonly<z.infer<typeof builtInModelSchema>>;
export type BuiltInModels = Readonly<z.infer<typeof builtInModelsSchema>>;
