import { create } from 'zustand';
import type { Preferences } from '#shared/preferences.ts';
import { request, subscribe } from '../../base/api.ts';

export const usePreferences = create<Preferences>(() => ({
  theme: 'system',
  signInWith: 'popup',
  keepRunning: false,
  recentProjects: [],
  importOffered: true,
  sleepOffered: true,
}));

export async function followPreferences(): Promise<void> {
  subscribe('preferences', usePreferences.setState);
  usePreferences.setState(await request('preferences.get'));
}
