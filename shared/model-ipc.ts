// The part of the IPC contract that is about choosing a model.
import { z } from 'zod';
import { modelDraftSchema } from './settings.ts';

const nothing = z.void();

export const modelRequests = {
  'model.list': [modelDraftSchema, z.array(z.string())],
  'model.save': [modelDraftSchema, nothing],
  'model.keySource': [modelDraftSchema, z.string().optional()],
} as const;

export const modelTopics = { models: nothing } as const;
