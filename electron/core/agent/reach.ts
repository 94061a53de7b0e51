import type { Call, Progress } from '#shared/chats/chat.ts';
import type { Mode, ToolResult } from '#shared/protocol/tool.ts';
import type { Guidance } from '../guidance/guidance.ts';
import type { ReadDocument } from '../documents/document.ts';
import type { AskUser } from '../inbox/inbox.ts';
import type { Registry } from '../listings/registry/registry.ts';
import type { ByMeaning } from '../meaning/compare.ts';
import type { Author } from '../scripts/author.ts';
import type { ScriptOutcome } from '../scripts/script.ts';
import type { TaskState } from '../sources/edge/tasks.ts';
import type { Finder } from '../tools/finder.ts';
import type { Gate, Terms } from '../tools/gate.ts';

/** The ways to the sources, which the chats of one workspace share. */
export interface Means {
  readonly gate: Gate;
  readonly finder: Finder;
  readonly byMeaning: ByMeaning;
  readonly runScript: (code: string, author: Author) => Promise<ScriptOutcome>;
  readonly guidance: () => Promise<Guidance>;
  readonly registry: () => Promise<Registry>;
  readonly readDocument: ReadDocument;
}

/** Takes over a task that a call has started. It gives the result if that comes soon, and otherwise nothing. */
export type TakeTask = (call: Call, task: TaskState, stopped: AbortSignal) => Promise<ToolResult | undefined>;

/** What one chat's calls can reach, and on what terms. */
export interface Reach extends Means, Required<Terms> {
  readonly chatId: string;
  /** Absent when there is nobody to ask. */
  readonly askUser: AskUser | undefined;
  readonly mode: () => Mode;
  /** Absent where a task has to be waited for. */
  readonly takeTask: TakeTask | undefined;
  /** Progress is shown, and not stored. */
  readonly onProgress: (callId: string, progress: Progress) => void;
  /** The results that are too long for the chat's events, by the call's id. */
  readonly results: {
    readonly put: (callId: string, result: ToolResult) => Promise<void>;
    readonly get: (callId: string) => ToolResult | undefined;
  };
}
