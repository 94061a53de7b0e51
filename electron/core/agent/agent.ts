import type { Call } from '#shared/chat.ts';
import type { ModelSettings } from '#shared/settings.ts';
import type { Model } from '../models/model.ts';
import type { Offer } from './offer.ts';

export interface Toolbox {
  /** Settles when the tools are known well enough for a turn's first step, or for a later one. */
  readonly ready: (isFirstStep: boolean) => Promise<void>;
  /** Each call is on record, with its outcome, when this resolves. */
  readonly run: (calls: readonly Call[], offer: Offer) => Promise<void>;
}

/** All that the loop is handed. */
export interface Agent {
  readonly model: Model;
  readonly tools: Toolbox;
  /** What the model is to be told, as things stand now. */
  readonly instructions: (settings: ModelSettings) => Offer;
  /** A turn pauses after this many steps, or this many that are all alike. */
  readonly limits: { readonly steps: number; readonly repeats: number };
}
