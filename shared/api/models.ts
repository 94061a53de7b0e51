// The part of the contract that is about choosing a model.
import { z } from 'zod';
import { daySpentSchema } from '../chats/chat.ts';
import { builtInModelsSchema } from '../models/built-in-models.ts';
import { foundProviderSchema, modelDraftSchema } from '../settings.ts';

const nothing = z.void();
const byId = z.object({ id: z.string() });

export const modelRequests = {
  'model.list': [modelDraftSchema, z.array(z.string())],
  'model.save': [modelDraftSchema, nothing],
  'model.makeDefault': [z.object({ name: z.string() }), nothing],
  /** Without a name, the default. */
  'model.forget': [z.object({ name: z.string().optional() }), nothing],
  'model.forgetKey': [modelDraftSchema, nothing],
  'model.spending': [nothing, z.array(daySpentSchema)],
  /** A key that is in no variable is in the keychain. */
  'model.keySource': [modelDraftSchema, z.object({ variable: z.string().optional() }).optional()],
  'model.find': [nothing, z.array(foundProviderSchema)],
  'model.builtIn': [nothing, builtInModelsSchema],
  'model.download': [byId, nothing],
  'model.cancelDownload': [byId, nothing],
  'model.remove': [byId, nothing],
  'model.retryGraphics': [nothing, nothing],
  'model.cancelGraphics': [nothing, nothing],
} as const;

/** `models` says that `model.builtIn` has something new. */
export const modelTopics = { models: nothing } as const;
