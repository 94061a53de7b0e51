import type { Situation } from '../context/opening/situation.ts';
import type { ModelCall } from '../models/answer.ts';
import type { Model } from '../models/model.ts';

export interface Toolbox {
  /** Settles when the tools are known well enough for a turn's first step, or for a later one. */
  readonly ready: (isFirstStep: boolean) => Promise<void>;
  /** Each call is on record, with its outcome, when this resolves. `context` bounds what they may say. */
  readonly run: (calls: readonly ModelCall[], context: number) => Promise<void>;
}

/** All that the loop is handed. The model and the instructions are read again for every request. */
export interface Agent {
  readonly model: () => Promise<Model>;
  readonly tools: Toolbox;
  readonly instructions: () => Situation;
  /** A turn pauses after this many steps, or this many that are all alike. */
  readonly limits: { readonly steps: number; readonly repeats: number };
}
