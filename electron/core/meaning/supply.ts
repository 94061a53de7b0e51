// Where a model's files come from: the hub, or a folder of the user's.
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Failure } from '#shared/failure.ts';
import type { Problem } from '#shared/problem.ts';
import type { EmbeddingModel, MeaningState } from '#shared/search.ts';
import { withoutTilde } from '../../platform/home.ts';
import { Downloads } from '../downloads/downloads.ts';
import type { Environment } from '../system/environment.ts';
import { withLock } from '../system/files.ts';
import type { Fetch } from '../system/network.ts';
import type { ModelFiles } from './thread/protocol.ts';

export interface Surroundings {
  readonly home: string;
  readonly userHome: string;
  readonly environment: () => Promise<Environment>;
  readonly fetch: Fetch;
  readonly onChange: () => void;
}

export interface Supply {
  readonly state: () => MeaningState;
  /** Gives the files once they are there. The thread verifies them as it loads them. */
  readonly get: (signal: AbortSignal) => Promise<ModelFiles>;
  /** Deals with a file that has failed its check, and adds what the user can do. */
  readonly reject: (problem: Problem) => Promise<Problem>;
  readonly close: () => Promise<void>;
}

/** It holds the downloaded models and the vectors, and can be deleted at any time. */
export const searchFolder = (home: string) => join(home, 'search');

export function fromHub({ home, ...surroundings }: Surroundings, model: EmbeddingModel): Supply {
  const { repository, commit } = model;
  const downloads = new Downloads({ ...surroundings, folder: join(searchFolder(home), commit) });
  const weights = { repository, commit, ...model.weights };
  const tokenizer = { repository, commit, ...model.tokenizer };
  const files = [tokenizer, weights];
  const isWhole = () => files.every((file) => downloads.stateOf(file).tag === 'ready');
  let isFetching = false;

  async function fetchAll(signal: AbortSignal): Promise<void> {
    for (const file of files) {
      signal.throwIfAborted();
      await downloads.start(file);
      const state = downloads.stateOf(file);
      if (state.tag === 'absent' && state.problem) throw new Failure(state.problem);
    }
  }

  return {
    state() {
      if (isWhole()) return { tag: 'ready' };
      const received = files.reduce((total, file) => {
        const state = downloads.stateOf(file);
        return total + ('received' in state ? state.received : file.bytes);
      }, 0);
      return { tag: isFetching ? 'downloading' : 'absent', received };
    },

    async get(signal) {
      if (!isWhole()) {
        isFetching = true;
        surroundings.onChange();
        // Two commands that work alone would write to one file.
        await withLock(home, `download ${commit}`, () => fetchAll(signal), signal).finally(() => {
          isFetching = false;
          surroundings.onChange();
        });
      }
      return {
        weights: { ...model.weights, file: downloads.fileOf(weights) },
        tokenizer: { ...model.tokenizer, file: downloads.fileOf(tokenizer) },
      };
    },

    async reject(problem) {
      // One that failed as it arrived is gone already.
      if (!isWhole()) return problem;
      for (const file of files) await downloads.remove(file);
      return { ...problem, detail: 'It was deleted, and the next try downloads it again.' };
    },

    close: () => downloads.close(),
  };
}

export function fromFolder({ home, userHome }: Surroundings, model: EmbeddingModel, named: string): Supply {
  const { repository, commit, weights, tokenizer } = model;
  const advice = `The folder needs ${weights.file} and ${tokenizer.file} of ${repository}, at the commit ${commit}.`;
  const folder = resolve(home, withoutTilde(named, userHome));
  // A clone of the repository has its subfolders, and files that were saved from a browser have none.
  const find = (wanted: EmbeddingModel['weights']) => {
    const file = [wanted.file, basename(wanted.file)].map((name) => join(folder, name)).find(existsSync);
    if (file) return { ...wanted, file };
    const message = existsSync(folder) ? `${folder} has no ${wanted.file}.` : `There is no folder ${folder}.`;
    throw new Failure({ code: 'model_not_found', message, detail: advice });
  };
  return {
    state: () => ({ tag: 'ready' }),
    get: () => Promise.try(() => ({ weights: find(weights), tokenizer: find(tokenizer) })),
    reject: (problem) => Promise.resolve({ ...problem, detail: advice }),
    close: () => Promise.resolve(),
  };
}
