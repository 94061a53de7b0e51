import { z } from 'zod';
import { Failure } from '#shared/failure.ts';
import { PROVIDERS } from '#shared/providers.ts';
import { type ModelDraft, type ModelSettings, modelSettingsSchema } from '#shared/settings.ts';
import { isWebUrl } from '#shared/url.ts';
import type { Keychain } from '../auth/keychain.ts';
import type { Config } from '../config/config.ts';
import { checkEditable, saveModel } from '../config/edit.ts';
import { settingsFile } from '../config/layer.ts';
import { type Environment, variable } from '../system/environment.ts';
import type { Fetch } from '../system/network.ts';
import { baseUrlOf, type Endpoint, loadModel, type Model } from './model.ts';
import { modelProblem, statusProblem } from './model-problem.ts';

const LIST_TIMEOUT_MS = 20_000;

const listSchema = z.union([
  z
    .object({ data: z.array(z.object({ id: z.string() })).nullable() })
    .transform(({ data }) => (data ?? []).map(({ id }) => id)),
  z
    .object({
      models: z.array(
        z.object({ name: z.string(), supportedGenerationMethods: z.array(z.string()).optional() }),
      ),
    })
    .transform(({ models }) =>
      models
        .filter((model) => model.supportedGenerationMethods?.includes('generateContent') ?? true)
        .map(({ name }) => name.replace(/^models\//, '')),
    ),
]);
const errorSchema = z.object({ error: z.object({ message: z.string() }) });

interface Dependencies {
  readonly config: Config;
  readonly keychain: Keychain;
  readonly environment: () => Promise<Environment>;
  readonly fetch: Fetch;
}

export type Models = ReturnType<typeof createModels>;

/** The choice of model, and its key. */
export function createModels({ config, keychain, environment, fetch }: Dependencies) {
  const drawer = keychain.drawer('models');
  /** A stored key goes only to the address that it was entered for. */
  const account = ({ provider, baseUrl }: Omit<Endpoint, 'key'>) => `${provider} ${new URL(baseUrl).origin}`;

  async function findKey(place: Omit<Endpoint, 'key'>): Promise<{ key: string; from: string } | undefined> {
    const stored = await drawer.get(account(place), z.string());
    if (stored) return { key: stored, from: 'the keychain' };
    const env = await environment();
    const from = PROVIDERS[place.provider].keyVariables.find((name) => variable(env, name)?.trim());
    return from === undefined ? undefined : { key: variable(env, from)?.trim() ?? '', from };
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

  return {
    async current(): Promise<Model> {
      const settings = config.current.model;
      if (settings) return loadModel(settings, await endpointOf(settings), fetch);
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
      const endpoint = await endpointOf(placeOf(draft), draft.key);
      const id = draft.id.trim();
      if (!id) throw new Failure({ code: 'invalid_field', message: 'Choose a model.', field: 'id' });
      const contextTokens = contextSize(draft.contextTokens ?? '');
      checkEditable(settingsFile(config.home));
      if (draft.key.trim()) await drawer.set(account(endpoint), endpoint.key);
      await saveModel(config, { ...placeOf(draft), id, contextTokens });
    },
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

async function listModels(endpoint: Endpoint, fetch: Fetch): Promise<string[]> {
  const { provider, baseUrl, key = '' } = endpoint;
  const requests = {
    anthropic: { query: '?limit=1000', headers: { 'x-api-key': key, 'anthropic-version': '2023-06-01' } },
    google: { query: '?pageSize=1000', headers: { 'x-goog-api-key': key } },
  };
  const { query, headers } =
    provider === 'anthropic' || provider === 'google'
      ? requests[provider]
      : { query: '', headers: { ...(key && { authorization: `Bearer ${key}` }) } };

  const signal = AbortSignal.timeout(LIST_TIMEOUT_MS);
  const response = await fetch(`${baseUrl}/models${query}`, { headers, signal, redirect: 'manual' }).catch(
    (error: unknown) => {
      const late = { code: 'timeout', message: `${new URL(baseUrl).host} did not answer in time.` };
      throw new Failure(signal.aborted ? late : modelProblem(error, endpoint));
    },
  );
  const body: unknown = await response.json().catch(() => undefined);
  if (response.status >= 400) {
    throw new Failure(
      statusProblem(response.status, errorSchema.safeParse(body).data?.error.message ?? '', endpoint),
    );
  }
  const ids = listSchema.safeParse(body).data;
  if (ids) return [...new Set(ids)].sort();
  throw new Failure({
    code: 'model_error',
    message: `${baseUrl} did not answer with a list of models.`,
    field: 'baseUrl',
  });
}
