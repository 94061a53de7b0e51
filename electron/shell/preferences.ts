import { nativeTheme, type Rectangle } from 'electron';
import Store from 'electron-store';
import { z } from 'zod';
import { type Preferences, preferencesSchema } from '#shared/preferences.ts';
import { fileFailure } from '../platform/file-failure.ts';

const MAX_RECENT_PROJECTS = 8;

const DEFAULTS: Preferences = {
  theme: 'system',
  signInWith: 'popup',
  keepRunning: false,
  recentProjects: [],
  importOffered: false,
  sleepOffered: false,
};

const windowStateSchema = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() }),
  maximized: z.boolean(),
});

export type PreferenceStore = ReturnType<typeof openPreferences>;

/** A value that cannot be read falls back to its default. */
export function openPreferences() {
  const store = new Store({ name: 'preferences', clearInvalidConfig: true });
  const listeners = new Set<(preferences: Preferences) => void>();

  // Each look at the store reads its file.
  const stored = store.store;
  const valid = Object.entries(preferencesSchema.shape).flatMap(([key, schema]) => {
    const { data } = schema.safeParse(stored[key]);
    return data === undefined ? [] : [[key, data] as const];
  });
  let current: Preferences = { ...DEFAULTS, ...Object.fromEntries(valid) };
  nativeTheme.themeSource = current.theme;

  function save(values: Record<string, unknown>): void {
    try {
      store.set(values);
    } catch (error) {
      throw fileFailure('written', store.path, error);
    }
  }

  function set(change: Partial<Preferences>): void {
    current = { ...current, ...change };
    nativeTheme.themeSource = current.theme;
    for (const listener of listeners) listener(current);
    save(change);
  }

  return {
    get: () => current,
    set,
    onChange: (listener: (preferences: Preferences) => void) => void listeners.add(listener),

    /** As the last run left it, like `windowState`. */
    lastProject: () => z.string().safeParse(stored.project).data,
    rememberProject(root: string | undefined): void {
      save({ project: root ?? null });
      if (root)
        set({
          recentProjects: [...new Set([root, ...current.recentProjects])].slice(0, MAX_RECENT_PROJECTS),
        });
    },

    windowState: () => windowStateSchema.safeParse(stored.window).data,
    rememberWindow(bounds: Rectangle, maximized: boolean): void {
      try {
        save({ window: { bounds, maximized } });
      } catch {
        // A full disk must not keep the window from closing.
      }
    },
  };
}
