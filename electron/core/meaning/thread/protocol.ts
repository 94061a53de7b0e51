// What the core and the model's thread say to each other.
import type { Reply } from '#shared/api/contract.ts';
import type { EmbeddingModel } from '#shared/search.ts';

/** The most texts in one list, and the most vectors that are kept on disk. */
export const MAX_TEXTS = 20_000;

/** Each `file` is a path on this computer. */
export type ModelFiles = Pick<EmbeddingModel, 'weights' | 'tokenizer'>;

export interface Setup extends ModelFiles {
  readonly runtime: string;
  readonly vectors: string;
}

export interface Progress {
  readonly done: number;
  readonly total: number;
}

export interface ToThread {
  /** `id` stands for `texts`. Gives nothing if they are left out and the thread does not hold them. */
  readonly compare: (
    setup: Setup,
    query: string,
    id: number,
    texts?: readonly string[],
  ) => Promise<Reply<Float32Array | undefined>>;
}

export interface FromThread {
  /** Without progress, it has finished. */
  readonly onReading: (progress: Progress | undefined) => void;
}
