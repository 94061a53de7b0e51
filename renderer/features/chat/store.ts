import { create } from 'zustand';
import type { ChatSummary } from '#shared/chat.ts';
import type { Payload } from '#shared/ipc.ts';
import { EMPTY_TRANSCRIPT, reduceTranscript, type Transcript } from '#shared/transcript.ts';
import { act, report, request, subscribe } from '../../app/api.ts';

interface Loaded {
  readonly transcript: Transcript;
  /** The position of the next event. */
  readonly next: number;
}

type Setting = Pick<ChatSummary, 'mode' | 'excluded'>;

interface State {
  readonly chats: readonly ChatSummary[];
  readonly loaded: Readonly<Partial<Record<string, Loaded>>>;
  readonly newChat: Setting;
}

export const FRESH_SETTING: Setting = { mode: 'ask', excluded: [] };

export const useChats = create<State>(() => ({ chats: [], loaded: {}, newChat: FRESH_SETTING }));

/** Events that arrived while their chat was being loaded. */
const early = new Map<string, Payload<'chatEvents'>[]>();

export async function followChats(): Promise<void> {
  subscribe('chats', (chats) => {
    useChats.setState({ chats });
  });
  subscribe('chatEvents', (batch) => {
    early.get(batch.chatId)?.push(batch);
    apply(batch);
  });
  useChats.setState({ chats: await request('chats.list') });
}

/** Catches up with storage, which another process may have added to. */
export async function loadChat(chatId: string): Promise<void> {
  const meanwhile: Payload<'chatEvents'>[] = [];
  early.set(chatId, meanwhile);
  try {
    for (const batch of [await request('chats.open', { chatId }), ...meanwhile]) apply(batch);
  } finally {
    if (early.get(chatId) === meanwhile) early.delete(chatId);
  }
}

export function useSetting(chat: ChatSummary | undefined): Setting {
  return useChats(({ newChat }) => chat ?? newChat);
}

export function setMode(chat: ChatSummary | undefined, mode: Setting['mode']): void {
  change(chat, { mode });
  if (chat) act('chats.setMode', { chatId: chat.id, mode });
}

export function setExcluded(chat: ChatSummary | undefined, excluded: string[]): void {
  change(chat, { excluded });
  if (chat) act('chats.setExcluded', { chatId: chat.id, excluded });
}

/** Shown at once, so that a second click builds on the first. */
function change(chat: ChatSummary | undefined, fields: Partial<Setting>): void {
  useChats.setState(({ chats, newChat }) =>
    chat
      ? { chats: chats.map((each) => (each.id === chat.id ? { ...each, ...fields } : each)) }
      : { newChat: { ...newChat, ...fields } },
  );
}

function apply({ chatId, from, events }: Payload<'chatEvents'>): void {
  const known = useChats.getState().loaded[chatId];
  const { transcript, next } = known ?? { transcript: EMPTY_TRANSCRIPT, next: 0 };
  if (from > next) {
    if (known && !early.has(chatId)) loadChat(chatId).catch(report);
    return;
  }
  const fresh = events.slice(next - from);
  const chat = { transcript: fresh.reduce(reduceTranscript, transcript), next: next + fresh.length };
  useChats.setState(({ loaded }) => ({ loaded: { ...loaded, [chatId]: chat } }));
}
