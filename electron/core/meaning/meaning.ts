// Search by meaning, for one core. All its sessions share one model, which is the one that the settings name.
import { rm } from 'node:fs/promises';
import { canonical } from '#shared/json.ts';
import type { MeaningStatus, SearchSettings } from '#shared/search.ts';
import { fileFailure } from '../../platform/file-failure.ts';
import { hubIn } from '../downloads/downloads.ts';
import { DEFAULT_MODEL, understands } from './model.ts';
import { createRunner, type Runner, type RunnerFiles } from './runner.ts';
import { fromFolder, fromHub, searchFolder, type Surroundings } from './supply.ts';
import { MAX_TEXTS } from './thread/protocol.ts';

export function createMeaning(surroundings: Surroundings, files: RunnerFiles) {
  let current: { readonly key: string; readonly runner: Runner } | undefined;

  function runnerFor({ model = DEFAULT_MODEL, folder }: SearchSettings): Runner {
    const key = canonical({ model, folder });
    if (current?.key !== key) {
      void current?.runner.close();
      const supply =
        folder === undefined ? fromHub(surroundings, model) : fromFolder(surroundings, model, folder);
      current = { key, runner: createRunner(surroundings, files, supply) };
    }
    return current.runner;
  }

  /** Ends the download and the thread, and forgets a failure. The next search starts afresh. */
  async function stop(): Promise<void> {
    const { runner } = current ?? {};
    current = undefined;
    await runner?.close();
  }

  return {
    stop,
    state: (settings: SearchSettings) => runnerFor(settings).state(),

    async compare(settings: SearchSettings, texts: readonly string[], query: string) {
      const isWorthIt = understands(settings.model ?? DEFAULT_MODEL, query) && texts.length <= MAX_TEXTS;
      return isWorthIt ? runnerFor(settings).compare(texts, query) : undefined;
    },

    async status(settings: SearchSettings): Promise<MeaningStatus> {
      const { repository, weights, tokenizer } = settings.model ?? DEFAULT_MODEL;
      const state = runnerFor(settings).state();
      const hub = hubIn(await surroundings.environment());
      return {
        isOn: settings.meaning,
        folder: settings.folder,
        repository,
        hub: URL.parse(hub)?.host ?? hub,
        bytes: weights.bytes + tokenizer.bytes,
        state,
      };
    },

    /** A folder of the user's is left alone. */
    async remove(): Promise<void> {
      await stop();
      const folder = searchFolder(surroundings.home);
      await rm(folder, { recursive: true, force: true }).catch((error: unknown) => {
        throw fileFailure('written', folder, error);
      });
    },
  };
}
