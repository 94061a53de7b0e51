import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { Failure } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import { PROVIDERS } from '#shared/providers.ts';
import { type ModelDraft, type ModelSettings, modelSettingsSchema } from '#shared/settings.ts';
import { count } from '#shared/text.ts';
import { isWebUrl } from '#shared/url.ts';
import type { Keychain } from '../auth/keychain.ts';
import type { Config } from '../config/config.ts';
import { checkEditable, forgetModel, saveModel } from '../config/edit.ts';
import { settingsFile } from '../config/layer.ts';
import type { Environment } from '../system/environment.ts';
import type { Fetch } from '../system/network.ts';
import { createBuiltIn } from './built-in/built-in.ts';
import { findProviders, keyIn } from './found-providers.ts';
import { baseUrlOf, type Endpoint, loadModel, type Model, nameOf } from './model.ts';
import { listModels } from './model-list.ts';
import { modelServers, servedContext } from './model-servers.ts';

interface Dependencies {
  readonly config: Config;
  readonly keychain: Keychain;
  readonly environment: () => Promise<Environment>;
  readonly fetch: Fetch;
  readonly processFile: string;
  /** A download has moved on. */
  readonly onChange: () => void;
}

export type Models = ReturnType<typeof createModels>;

/** The choice of model, and its key. */
export function createModels({ config, keychain, environment, fetch, processFile, onChange }: Dependencies) {
  const builtIn = createBuiltIn({ home: config.home, environment, fetch, processFile, onChange });
  const drawer = keychain.drawer('models');
  /** A stored key goes only to the address that it was entered for. */
  const account = ({ provider, baseUrl }: Omit<Endpoint, 'key'>) => `${provider} ${new URL(baseUrl).origin}`;

  async function findKey(place: Omit<Endpoint, 'key'>): Promise<{ key: string; from: string } | undefined> {
    const stored = await drawer.get(account(place), z.string());
    if (stored) return { key: stored, from: 'the keychain' };
    return keyIn(await environment(), place.provider);
  }

  async function endpointOf(
    settings: Pick<ModelSettings, 'provider' | 'baseUrl'>,
    typedKey = '',
  ): Promise<Endpoint> {
    const { provider } = settings;
    const baseUrl = baseUrlOf(settings);
    if (!baseUrl || !isWebUrl(URL.parse(baseUrl))) {
      const message = "Enter the model server's address, such as http://127.0.0.1:11434/v1.";
      throw new Failure({ code: 'no_model', message, field: 'baseUrl', remedy: 'open_settings' });
    }
    const key = typedKey.trim() || (await findKey({ provider, baseUrl }))?.key;
    const [usual] = PROVIDERS[provider].keyVariables;
    if (!key && usual) {
      const message = `${PROVIDERS[provider].label} needs an API key. Enter one in Settings, or set ${usual}.`;
      throw new Failure({ code: 'no_key', message, field: 'key', remedy: 'open_settings' });
    }
    if (key && !/^[!-~]+$/.test(key)) {
      throw new Failure({
        code: 'no_key',
        message: 'The API key holds a space or a character that no key has.',
        field: 'key',
      });
    }
    return { provider, baseUrl, key };
  }

  const placeOf = ({ provider, baseUrl }: ModelDraft) => ({ provider, baseUrl: baseUrl.trim() || undefined });

  async function load(given: ModelSettings): Promise<Model> {
    const { provider } = given;
    if (provider !== 'local') return loadModel({ ...given, provider }, await endpointOf(given), fetch);
    const { file, settings, language } = await builtIn.open(given);
    const endpoint = { provider, baseUrl: pathToFileURL(file).href, key: undefined };
    return { name: nameOf(settings), settings, endpoint, language };
  }

  async function saveBuiltIn(id: string, contextTokens?: number): Promise<void> {
    const { settings } = await builtIn.open({ provider: 'local', id, contextTokens });
    if (contextTokens === undefined || settings.contextTokens === contextTokens)
      return saveModel(config, settings);
    throw new Failure({
      code: 'invalid_field',
      message: `This model holds at most ${count(settings.contextTokens ?? 0, 'token')}.`,
      field: 'contextTokens',
    });
  }

  async function servedContextOf({ baseUrl }: Endpoint, id: string): Promise<number | undefined> {
    const place = (url: string) => new URL(url).origin.replace('//localhost:', '//127.0.0.1:');
    const server = modelServers(await environment()).find(({ origin }) => place(origin) === place(baseUrl));
    return server && servedContext(server, id, fetch);
  }

  return {
    async current(): Promise<Model> {
      const settings = config.current.model;
      if (settings) return load(settings);
      const file = settingsFile(config.home);
      const { brokenFiles, warnings } = config.current;
      const fault = brokenFiles.find((broken) => broken.file === file)?.problem.message;
      const detail =
        fault ??
        warnings.find((warning) => warning.includes('"model')) ??
        `Choose one in Settings, or in ${file}.`;
      throw new Failure({
        code: 'no_model',
        message: 'No model is set up.',
        detail,
        remedy: 'open_settings',
      });
    },

    /** The settings as `current` would give them. A model that cannot be opened has them as they are written. */
    async settings(): Promise<ModelSettings | undefined> {
      const given = config.current.model;
      if (given?.provider !== 'local') return given;
      return builtIn.open(given).then(
        ({ settings }) => settings,
        () => given,
      );
    },

    find: async () => findProviders(await environment(), fetch),

    /** Where the key would come from if none is typed. */
    async keySource(draft: ModelDraft): Promise<string | undefined> {
      const baseUrl = baseUrlOf(placeOf(draft));
      return baseUrl && isWebUrl(URL.parse(baseUrl))
        ? (await findKey({ provider: draft.provider, baseUrl }))?.from
        : undefined;
    },

    /** Tests the address and the key by listing the models. */
    async list(draft: ModelDraft): Promise<string[]> {
      return listModels(await endpointOf(placeOf(draft), draft.key), fetch);
    },

    async save(draft: ModelDraft): Promise<void> {
      const endpoint = draft.provider === 'local' ? undefined : await endpointOf(placeOf(draft), draft.key);
      const id = draft.id.trim();
      if (!id) throw new Failure({ code: 'invalid_field', message: 'Choose a model.', field: 'id' });
      const typed = contextSize(draft.contextTokens ?? '');
      checkEditable(settingsFile(config.home));
      if (!endpoint) return saveBuiltIn(id, typed);
      const contextTokens = typed ?? (await servedContextOf(endpoint, id));
      if (draft.key.trim()) await drawer.set(account(endpoint), endpoint.key);
      await saveModel(config, { ...placeOf(draft), id, contextTokens });
    },

    builtIn: () => builtIn.list(),

    /** The model is chosen when it has arrived, unless the user has chosen another meanwhile. */
    async download(id: string): Promise<void> {
      const before = canonical(config.current.model);
      if ((await builtIn.download(id)) && canonical(config.current.model) === before) await saveBuiltIn(id);
    },

    cancelDownload: builtIn.cancel,

    async remove(id: string): Promise<void> {
      await builtIn.remove(id);
      const { model } = config.current;
      if (model?.provider === 'local' && model.id === id) await forgetModel(config);
    },

    close: () => builtIn.close(),
  };
}

function contextSize(typed: string): number | undefined {
  const digits = typed.replace(/[\s,_]/g, '').replace(/k$/i, '000') || undefined;
  const { data, error } = modelSettingsSchema.shape.contextTokens.safeParse(digits);
  if (!error) return data;
  throw new Failure({
    code: 'invalid_field',
    message: 'Enter a number of tokens, such as 32768.',
    field: 'contextTokens',
  });
}
