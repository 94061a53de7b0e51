import type { LanguageModel, streamText } from 'ai';
import { PROVIDERS, type REMOTE_PROVIDER_IDS } from '#shared/providers.ts';
import type { ModelSettings } from '#shared/settings.ts';
import type { Fetch } from '../system/network.ts';

/** A model that is ready to be asked. */
export interface Model {
  /** Names it in a chat's history. What a model signed is replayed only to a model of the same name. */
  readonly name: string;
  readonly settings: ModelSettings;
  readonly endpoint: Endpoint;
  readonly language: LanguageModel;
  readonly providerOptions?: Parameters<typeof streamText>[0]['providerOptions'];
}

export interface Endpoint {
  readonly provider: ModelSettings['provider'];
  /** For the built-in model, the URL of its file. */
  readonly baseUrl: string;
  readonly key: string | undefined;
}

type RemoteSettings = ModelSettings & { readonly provider: (typeof REMOTE_PROVIDER_IDS)[number] };

export function nameOf({ provider, id }: ModelSettings): string {
  return `${provider}/${id}`;
}

/** People give the address of a server as often as that of its API, or of one route. */
export function baseUrlOf({
  provider,
  baseUrl,
}: Pick<ModelSettings, 'provider' | 'baseUrl'>): string | undefined {
  const url = URL.parse(baseUrl ?? PROVIDERS[provider].baseUrl ?? '');
  if (!url) return undefined;
  const path = url.pathname.replace(/\/(chat\/completions|models)?\/*$/, '');
  return url.origin + (path || (provider === 'google' ? '/v1beta' : '/v1'));
}

/** Each provider's package loads on first use. */
export async function loadModel(settings: RemoteSettings, endpoint: Endpoint, fetch: Fetch): Promise<Model> {
  const { provider, id } = settings;
  // A redirect would take the key along, to wherever it leads.
  const direct: Fetch = (url, init) => fetch(url, { ...init, redirect: 'manual' });
  const options = {
    baseURL: endpoint.baseUrl,
    apiKey: endpoint.key,
    fetch: direct as typeof globalThis.fetch,
  };
  const model = { name: nameOf(settings), settings, endpoint };
  switch (provider) {
    case 'anthropic': {
      const language = (await import('@ai-sdk/anthropic')).createAnthropic(options)(id);
      // The others cache a request's start by themselves. Anthropic has to be asked.
      return { ...model, language, providerOptions: { anthropic: { cacheControl: { type: 'ephemeral' } } } };
    }
    case 'google':
      return { ...model, language: (await import('@ai-sdk/google')).createGoogle(options)(id) };
    case 'openai': {
      const language = (await import('@ai-sdk/openai')).createOpenAI(options)(id);
      // The chat is kept here, so OpenAI need not keep a copy.
      return { ...model, language, providerOptions: { openai: { store: false } } };
    }
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return { ...model, language: createOpenAICompatible({ ...options, name: 'compatible' })(id) };
    }
  }
}
