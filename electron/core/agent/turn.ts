import type { ChatEvent } from '#shared/chat.ts';
import type { Mode, ToolResult, Verdict } from '#shared/tool.ts';
import type { Transcript } from '#shared/transcript.ts';
import type { Sandbox } from '../sandbox/author.ts';
import type { Model } from './model.ts';

/** The user, where there is one. Each promise stays open until they answer or the signal aborts. */
export interface User {
  judge(callId: string, signal: AbortSignal): Promise<Verdict>;
  skipSignIn(callId: string, signal: AbortSignal): Promise<void>;
  skipWaiting(signal: AbortSignal): Promise<void>;
}

export interface Turn {
  readonly model: Model;
  readonly sandbox: Sandbox;
  readonly chatId: string;
  readonly project: string | undefined;
  readonly user: User | undefined;
  /** These are read afresh, so a grant or a change of mode or sources holds from the next call on. */
  readonly mode: () => Mode;
  readonly excluded: () => readonly string[];
  readonly transcript: () => Transcript;
  /** The results that are too long for the chat's events, by the call's id. */
  readonly results: {
    readonly put: (callId: string, result: ToolResult) => void;
    readonly get: (callId: string) => ToolResult | undefined;
  };
  readonly emit: (event: ChatEvent) => void;
  readonly signal: AbortSignal;
}
