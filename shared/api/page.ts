// What the window's page can ask: the window's part of the contract, and what only the shell can do.
import { z } from 'zod';
import type { CommandId } from '../commands.ts';
import { preferencesSchema } from '../preferences.ts';
import type { Reply, topics, windowRequests } from './contract.ts';

const nothing = z.void();
const chat = z.object({ chatId: z.string() });

export const shellRequests = {
  'preferences.get': [nothing, preferencesSchema],
  'preferences.set': [preferencesSchema.omit({ recentProjects: true }).partial(), nothing],
  'dialog.choose': [z.object({ kind: z.enum(['folder', 'file']), title: z.string() }), z.string().optional()],
  'config.reveal': [z.object({ file: z.string() }), nothing],
  'paths.reveal': [z.object({ path: z.string() }), nothing],
  'project.open': [z.object({ root: z.string().optional() }), nothing],
  'chats.saveResult': [chat.extend({ callId: z.string() }), nothing],
  'chats.export': [chat, nothing],
  'content.save': [
    z.object({ name: z.string(), text: z.string(), encoding: z.enum(['utf8', 'base64']) }),
    nothing,
  ],
  /** The path of the bundle that has been opened with the app, once. */
  'bundle.take': [nothing, z.string().optional()],
  'launcher.install': [nothing, z.object({ file: z.string(), isOnPath: z.boolean() })],
  'log.error': [z.object({ stack: z.string() }), nothing],
} as const;

interface ShellTopics {
  readonly preferences: typeof preferencesSchema;
  readonly command: z.ZodType<CommandId>;
  /** There is one for `bundle.take`. */
  readonly bundle: typeof nothing;
  /** Escape was pressed in an app's frame, whose keys the page does not get. */
  readonly escapeInApp: typeof nothing;
  /** The user has clicked something that waits: in this chat, or else in the inbox. */
  readonly show: z.ZodType<Partial<z.infer<typeof chat>>>;
}

/** The core's topics that are passed on to the page. */
export const PASSED_ON = [
  'workspace',
  'status',
  'activity',
  'inbox',
  'chat',
  'chatEvents',
  'models',
  'meaning',
  'progress',
  'tasks',
] as const;

type Requests = typeof windowRequests & typeof shellRequests;
type Topics = Pick<typeof topics, (typeof PASSED_ON)[number]> & ShellTopics;

export type PageMethod = keyof Requests;
export type PageInput<M extends PageMethod> = z.output<Requests[M][0]>;
export type PageOutput<M extends PageMethod> = z.output<Requests[M][1]>;
export type PageTopic = keyof Topics;
export type PagePayload<T extends PageTopic> = z.output<Topics[T]>;

/** What the preload script puts on `window.tributary`. */
export interface Bridge {
  readonly request: <M extends PageMethod>(method: M, input: PageInput<M>) => Promise<Reply<PageOutput<M>>>;
  readonly subscribe: <T extends PageTopic>(
    topic: T,
    listener: (payload: PagePayload<T>) => void,
  ) => () => void;
  /** Where a dropped file is on disk. */
  readonly pathOf: (file: File) => string;
}
