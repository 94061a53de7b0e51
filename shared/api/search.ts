// The part of the contract that is about search by meaning.
import { z } from 'zod';
import { meaningStateSchema, meaningStatusSchema } from '../search.ts';

const nothing = z.void();

export const searchRequests = {
  'meaning.status': [nothing, meaningStatusSchema],
  /** Nothing while it is off. Unlike the status, it loads nothing then. */
  'meaning.state': [nothing, meaningStateSchema.optional()],
  /** Switching it on fetches the model at once, also after a failure. A `folder` of null goes back to the download. */
  'meaning.switch': [z.object({ isOn: z.boolean(), folder: z.string().nullish() }), nothing],
  /** Switches it off, and deletes what was downloaded and what was worked out. */
  'meaning.remove': [nothing, nothing],
} as const;

/** `meaning` says that `meaning.status` has something new. */
export const searchTopics = { meaning: nothing } as const;
