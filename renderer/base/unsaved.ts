// What has been typed but not sent or saved. Leaving a form, or pressing Escape, keeps it; only Cancel discards it.
import { create } from 'zustand';
import type { Draft } from '#shared/chats/chat.ts';
import { act, request } from './api.ts';

/** A key names one form, and so one type of value. */
const useHeld = create<Readonly<Record<string, unknown>>>(() => ({}));

export function held<Value>(key: string, otherwise: Value): Value {
  return (useHeld.getState()[key] as Value | undefined) ?? otherwise;
}

/** It lasts as long as the window does, and never reaches the disk, so it may be a secret. */
export function hold(key: string, value: unknown): void {
  useHeld.setState({ [key]: value });
}

/** Like `useState`, but the value outlasts the component, until the third function discards it. */
export function useUnsaved<Value>(key: string, initial: Value) {
  const value = useHeld((all) => all[key] as Value | undefined) ?? initial;
  const set = (next: Value | ((now: Value) => Value)) =>
    hold(key, next instanceof Function ? next(held(key, initial)) : next);
  return [value, set, () => hold(key, undefined)] as const;
}

/** Gives every key that begins with `from` the beginning `to`. */
export function moveHeld(from: string, to: string): void {
  for (const [key, value] of Object.entries(useHeld.getState()))
    if (value !== undefined && key.startsWith(from))
      useHeld.setState({ [key]: undefined, [to + key.slice(from.length)]: value });
}

export const heldDraft = (key: string) => held<Draft | undefined>(key, undefined);

/** A draft is prose, so it is also stored, and outlasts the app. Every change is stored at once. */
export function keepDraft(key: string, draft: Draft | undefined): void {
  const before = heldDraft(key);
  hold(key, draft);
  if (!draft) act('drafts.delete', { key });
  else
    act('drafts.save', {
      key,
      ...draft,
      ...(draft.attachments === before?.attachments && { attachments: undefined }),
    });
}

export function useDraft(key: string): Draft | undefined {
  return useUnsaved<Draft | undefined>(key, undefined)[0];
}

/** What a draft said when the window opened. */
export const restoredText = (key: string) => held<string | undefined>(`restored/${key}`, undefined);
export const restoreText = (key: string, text: string) => hold(`restored/${key}`, text);

export async function loadDrafts(): Promise<void> {
  const drafts = await request('drafts.all');
  useHeld.setState(drafts);
  for (const [key, { text }] of Object.entries(drafts)) restoreText(key, text);
}
