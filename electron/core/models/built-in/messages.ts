// What the host and the model's process say to each other. The process has one job at a time.
import type { ChatHistoryItem } from 'node-llama-cpp';
import type { JsonObject } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';

/** A file, and the size of the context to load it with. */
export interface Placement {
  readonly file: string;
  readonly contextTokens: number;
  /** The folder of the fetched builds of llama.cpp, if one of them runs this computer's graphics card. */
  readonly builds?: string;
}

/** The ways to a graphics card that need a fetched build. */
export type CardKind = 'cuda' | 'vulkan';

export interface Survey {
  /** Those that this computer has drivers for. */
  readonly kinds: readonly CardKind[];
  readonly card?: { readonly kind: CardKind; readonly name: string };
}

export interface Tool {
  readonly description?: string;
  readonly schema: JsonObject;
}

export interface ModelInput {
  readonly history: ChatHistoryItem[];
  readonly tools: Readonly<Record<string, Tool>>;
  /** Those that the history describes. They can be called, and are not listed before it. */
  readonly described?: Readonly<Record<string, Tool>>;
  readonly maxTokens?: number;
  readonly temperature?: number;
  readonly thinks: boolean;
}

export interface Delta {
  readonly kind: 'text' | 'reasoning';
  readonly text: string;
}

export interface Answer {
  readonly calls: readonly { readonly name: string; readonly args: unknown }[];
  readonly cutOff: boolean;
  readonly tokens: { readonly input: number; readonly cached: number; readonly output: number };
}

export interface FileFacts {
  /** The context that the model was trained for, if the file says. */
  readonly trainedTokens?: number;
}

export type Job =
  | { readonly type: 'inspect'; readonly file: string }
  | { readonly type: 'survey'; readonly builds: string }
  | { readonly type: 'answer'; readonly placement: Placement; readonly question: ModelInput };

export interface Results {
  readonly inspect: FileFacts;
  readonly survey: Survey;
  readonly answer: Answer;
}

export type ToProcess = Job | { readonly type: 'stop' };

export type FromProcess =
  | { readonly type: 'delta'; readonly delta: Delta }
  | { readonly type: 'done'; readonly result: Results[keyof Results] }
  | { readonly type: 'failed'; readonly problem: Problem };
