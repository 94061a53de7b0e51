// What only the window cares about. It is read before the window shows, so it imports no other schema.
import { z } from 'zod';

export const preferencesSchema = z.object({
  theme: z.enum(['system', 'light', 'dark']),
  signInWith: z.enum(['popup', 'browser']),
  /** The app stays when its window is closed, even with nothing to do. */
  keepRunning: z.boolean(),
  recentProjects: z.array(z.string()),
  /** The offer to import other clients' servers is made once. */
  importOffered: z.boolean(),
  /** So is the offer to let servers sleep. */
  sleepOffered: z.boolean(),
});

export type Preferences = Readonly<z.infer<typeof preferencesSchema>>;
