// The part of the IPC contract that is about choosing a model.
import { z } from 'zod';
import { builtInModelsSchema } from './built-in-models.ts';
import { foundProviderSchema, modelDraftSchema } from './settings.ts';

const nothing = z.void();
const byId = z.object({ id: z.string() });

export const modelRequests = {
  'model.list': [modelDraftSchema, z.array(z.string())],
  'model.save': [modelDraftSchema, nothing],
  'model.keySource': [modelDraftSchema, z.string().optional()],
  'model.find': [nothing, z.array(foundProviderSchema)],
  'model.builtIn': [nothing, builtInModelsSchema],
  'model.download': [byId, nothing],
  'model.cancelDownload': [byId, nothing],
  'model.remove': [byId, nothing],
} as const;

/** `models` says that `model.builtIn` has something new. */
export const modelTopics = { models: nothing } as const;
