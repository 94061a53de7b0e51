// Hands the loop what it needs for one run of a chat. It loads with the first run.
import { compactChat, runTurn } from '../agent/loop.ts';
import { makeOffer } from '../agent/offer.ts';
import type { Reach } from '../agent/reach.ts';
import { createToolbox } from '../agent/toolbox.ts';
import type { Journal } from '../context/journal.ts';
import type { Model } from '../models/model.ts';

const LIMITS = { steps: 50, repeats: 3 };

export interface Order {
  readonly compacting: boolean;
  readonly model: Model;
  readonly reach: Reach;
  readonly project: string | undefined;
}

export function work({ compacting, model, reach, project }: Order, journal: Journal): Promise<void> {
  const { gate, mode, excluded } = reach;
  return (compacting ? compactChat : runTurn)(
    {
      model,
      tools: createToolbox(reach, journal),
      instructions: (settings) =>
        makeOffer(gate, {
          settings,
          project,
          mode: mode(),
          excluded: excluded(),
          entries: journal.transcript().entries,
        }),
      limits: LIMITS,
    },
    journal,
  );
}
