import { isAbsolute, join, resolve } from 'node:path';
import { unlessAborted } from '#shared/abort.ts';
import { Failure } from '#shared/failure.ts';
import type { BuiltInModels } from '#shared/models/built-in-models.ts';
import { PROVIDERS } from '#shared/models/providers.ts';
import type { ModelSettings } from '#shared/settings.ts';
import { withoutTilde } from '../../../platform/home.ts';
import { Downloads } from '../../downloads/downloads.ts';
import type { Environment } from '../../system/environment.ts';
import type { Network } from '../../system/network.ts';
import { CATALOG, type CatalogModel, fits, recommended } from './catalog.ts';
import { BUILDS, candidates } from './graphics/builds.ts';
import { Graphics } from './graphics/graphics.ts';
import { type Ask, languageModel } from './language-model.ts';
import type { FileFacts } from './messages.ts';
import { checkFile } from './model-file.ts';
import { Runner } from './runner.ts';

interface Dependencies {
  readonly home: string;
  readonly userHome: string;
  readonly environment: () => Promise<Environment>;
  readonly network: Network;
  readonly processFile: string;
  readonly onChange: () => void;
}

export type BuiltIn = ReturnType<typeof createBuiltIn>;

/** The provider `local`: its files, and the process that runs them. */
export function createBuiltIn({ home, userHome, environment, network, processFile, onChange }: Dependencies) {
  const { fetch } = network;
  const downloads = new Downloads({ folder: join(home, 'models'), environment, fetch, onChange });
  const runner = new Runner({ processFile, environment });
  const builds = async () =>
    candidates(BUILDS[`${process.platform}-${process.arch}`] ?? [], await environment());
  const graphics = new Graphics({ home, builds, runner, environment, network, onChange });
  let known: { readonly stamp: string; readonly facts: Promise<FileFacts> } | undefined;

  function fileOf(id: string): string {
    const path = withoutTilde(id, userHome);
    if (isAbsolute(path) || /\.gguf$/i.test(path)) return resolve(home, path);
    const model = listed(id);
    if (downloads.stateOf(model).tag === 'ready') return downloads.fileOf(model);
    throw new Failure({
      code: 'no_model',
      message: `${model.name} has not been downloaded.`,
      detail: 'Download it in Settings.',
      field: 'id',
      remedy: 'open_settings',
    });
  }

  async function factsOf(file: string): Promise<FileFacts> {
    const stamp = `${file} ${await checkFile(file)}`;
    if (known?.stamp !== stamp) known = { stamp, facts: runner.inspect(file) };
    return known.facts.catch((error: unknown) => {
      known = undefined;
      throw error;
    });
  }

  return {
    /** Checks the file, and gives the settings that hold: a context is no larger than the model was trained for. */
    async open(given: ModelSettings) {
      const file = fileOf(given.id);
      const { trainedTokens = Infinity } = await factsOf(file);
      const asked = given.contextTokens ?? PROVIDERS.local.contextTokens;
      const contextTokens = Math.min(asked, trainedTokens);
      const settings: ModelSettings = contextTokens < asked ? { ...given, contextTokens } : given;
      const ask: Ask = async (question, onDelta, signal) => {
        const placement = { file, contextTokens, builds: await unlessAborted(graphics.prepare(), signal) };
        return runner.ask(placement, question, onDelta, signal);
      };
      return { file, settings, contextTokens, language: languageModel(file, ask) };
    },

    async list(): Promise<BuiltInModels> {
      const hub = await downloads.hub();
      return {
        hub: URL.parse(hub)?.host ?? hub,
        graphics: await graphics.state(),
        models: CATALOG.map((model) => ({
          ...model,
          fits: fits(model),
          recommended: model === recommended(),
          state: downloads.stateOf(model),
        })),
      };
    },

    download(id: string): Promise<boolean> {
      const arrived = downloads.start(listed(id));
      void graphics.prepare();
      return arrived;
    },

    cancel: (id: string) => downloads.cancel(listed(id)),
    retryGraphics: () => graphics.retry(),
    cancelGraphics: () => graphics.cancel(),

    async remove(id: string): Promise<void> {
      // Windows cannot delete a file that is mapped, and elsewhere its space would stay taken.
      await runner.unload(downloads.fileOf(listed(id)));
      await downloads.remove(listed(id));
    },

    async close(): Promise<void> {
      await Promise.all([downloads.close(), graphics.cancel(), runner.close()]);
    },
  };
}

function listed(id: string): CatalogModel {
  const model = CATALOG.find((each) => each.id === id);
  if (model) return model;
  throw new Failure({
    code: 'model_not_found',
    message: `There is no built-in model "${id}".`,
    detail: `Give the path of a .gguf file, or one of: ${CATALOG.map((each) => each.id).join(', ')}.`,
    field: 'id',
    remedy: 'open_settings',
  });
}
