// What has been typed and attached, by chat.
import { create } from 'zustand';
import type { Attachment } from '#shared/resource.ts';
import { request } from '../../app/api.ts';

export interface Draft {
  readonly text: string;
  readonly attachments: readonly Attachment[];
}

/** The key of the chat that does not exist yet. */
export const NEW = 'new';
const EMPTY: Draft = { text: '', attachments: [] };

const useDrafts = create<Readonly<Partial<Record<string, Draft>>>>(() => ({}));

export function useDraft(key: string): Draft {
  return useDrafts((drafts) => drafts[key] ?? EMPTY);
}

export function changeDraft(key: string, change: (draft: Draft) => Partial<Draft>): void {
  const draft = useDrafts.getState()[key] ?? EMPTY;
  useDrafts.setState({ [key]: { ...draft, ...change(draft) } });
}

export function extendDraft(key: string, { text: more = '', attachments: added = [] }: Partial<Draft>): void {
  changeDraft(key, ({ text, attachments }) => ({
    text: more ? [text.trimEnd(), more].filter(Boolean).join('\n\n') : text,
    attachments: [...attachments, ...added],
  }));
}

/** Takes out what has been sent. Whatever was added meanwhile stays, with the chat that the message went to. */
export function removeSent(key: string, sent: Draft, chatId: string): void {
  const { text, attachments } = useDrafts.getState()[key] ?? EMPTY;
  changeDraft(key, () => EMPTY);
  changeDraft(chatId, () => ({
    text: text.startsWith(sent.text) ? text.slice(sent.text.length) : text,
    attachments: attachments.filter((attachment) => !sent.attachments.includes(attachment)),
  }));
}

export async function attachResource(key: string, slug: string, uri: string, name: string): Promise<void> {
  extendDraft(key, { attachments: [await request('resources.attach', { slug, uri, name })] });
}
