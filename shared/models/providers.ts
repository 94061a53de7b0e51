/** The providers that are reached over HTTP. */
export const REMOTE_PROVIDER_IDS = ['anthropic', 'openai', 'google', 'openai-compatible'] as const;
export const PROVIDER_IDS = [...REMOTE_PROVIDER_IDS, 'local'] as const;

export type ProviderId = (typeof PROVIDER_IDS)[number];

export const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;

export type Effort = (typeof EFFORTS)[number];

interface Provider {
  readonly label: string;
  readonly baseUrl?: string;
  /** Where the key is looked for when the keychain has none. */
  readonly keyVariables: readonly string[];
  /** The last of its models that matches is suggested to someone who has none. */
  readonly suggested?: RegExp;
  /** The most tools that it takes in one request. */
  readonly maxTools: number;
  /** What its models are taken to hold, if nothing says. */
  readonly contextTokens: number;
  /** False if none of its models does. Where it is true, a model may still refuse them. */
  readonly takesImages: boolean;
}

export const PROVIDERS: Readonly<Record<ProviderId, Provider>> = {
  anthropic: {
    label: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    keyVariables: ['ANTHROPIC_API_KEY'],
    suggested: /^claude-(opus|sonnet)-\d/,
    maxTools: Infinity,
    contextTokens: 200_000,
    takesImages: true,
  },
  openai: {
    label: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    keyVariables: ['OPENAI_API_KEY'],
    suggested: /^gpt-\d(\.\d+)?$/,
    maxTools: 128,
    contextTokens: 128_000,
    takesImages: true,
  },
  google: {
    label: 'Google',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    keyVariables: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    suggested: /^gemini-[\d.]+-(flash|pro)(-preview)?$/,
    maxTools: 128,
    contextTokens: 1_000_000,
    takesImages: true,
  },
  'openai-compatible': {
    label: 'OpenAI-compatible',
    keyVariables: [],
    maxTools: 128,
    contextTokens: 128_000,
    takesImages: true,
  },
  local: {
    label: 'Built-in',
    keyVariables: [],
    maxTools: 128,
    contextTokens: 16_384,
    takesImages: false,
  },
};

/** Where a model is to be had. */
export interface ProviderPlace {
  readonly provider: ProviderId;
  readonly baseUrl?: string | undefined;
}

export interface Preset {
  readonly id: string;
  readonly label: string;
  readonly baseUrl: string;
  /** Its key, which is sent to no other host. Only a hosted service has one. */
  readonly keyVariable?: string;
  /** Where each account has a host of its own, how those end. `baseUrl` is then an example. */
  readonly hostEndings?: readonly string[];
}

/** Well-known servers of the provider `openai-compatible`. */
export const PRESETS: readonly Preset[] = [
  {
    id: 'openrouter',
    label: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
  },
  { id: 'groq', label: 'Groq', baseUrl: 'https://api.groq.com/openai/v1', keyVariable: 'GROQ_API_KEY' },
  { id: 'mistral', label: 'Mistral', baseUrl: 'https://api.mistral.ai/v1', keyVariable: 'MISTRAL_API_KEY' },
  {
    id: 'deepseek',
    label: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com/v1',
    keyVariable: 'DEEPSEEK_API_KEY',
  },
  { id: 'xai', label: 'xAI', baseUrl: 'https://api.x.ai/v1', keyVariable: 'XAI_API_KEY' },
  {
    id: 'azure',
    label: 'Azure',
    baseUrl: 'https://your-resource.openai.azure.com/openai/v1',
    keyVariable: 'AZURE_OPENAI_API_KEY',
    hostEndings: ['.openai.azure.com', '.services.ai.azure.com', '.cognitiveservices.azure.com'],
  },
  { id: 'ollama', label: 'Ollama', baseUrl: 'http://127.0.0.1:11434/v1' },
  { id: 'lm-studio', label: 'LM Studio', baseUrl: 'http://127.0.0.1:1234/v1' },
];

export function presetOf({ provider, baseUrl }: ProviderPlace): Preset | undefined {
  const url = provider === 'openai-compatible' ? URL.parse(baseUrl ?? '') : null;
  if (!url) return undefined;
  return PRESETS.find(({ baseUrl: usual, hostEndings }) =>
    hostEndings
      ? url.protocol === 'https:' && hostEndings.some((ending) => url.host.endsWith(ending))
      : url.origin.replace('//localhost:', '//127.0.0.1:') === new URL(usual).origin,
  );
}

/** What the user calls it: "Anthropic", "Groq", or a server's host. */
export function labelOf(place: ProviderPlace): string {
  const host = place.provider === 'openai-compatible' ? URL.parse(place.baseUrl ?? '')?.host : undefined;
  return presetOf(place)?.label ?? host ?? PROVIDERS[place.provider].label;
}

/** Where its key is looked for when the keychain has none. */
export function keyVariablesOf(place: ProviderPlace): readonly string[] {
  const own = presetOf(place)?.keyVariable;
  return own ? [own] : PROVIDERS[place.provider].keyVariables;
}

/** People give the address of a server as often as that of its API, or of one route. */
export function baseUrlOf(place: ProviderPlace): string | undefined {
  const url = URL.parse(place.baseUrl ?? PROVIDERS[place.provider].baseUrl ?? '');
  if (!url) return undefined;
  const usual = URL.parse(presetOf(place)?.baseUrl ?? PROVIDERS[place.provider].baseUrl ?? '')?.pathname;
  const path = url.pathname.replace(/\/(chat\/completions|models)?\/*$/, '');
  return url.origin + (path || (usual ?? '/v1'));
}

export function isSamePlace(a: ProviderPlace, b: ProviderPlace): boolean {
  return a.provider === b.provider && baseUrlOf(a) === baseUrlOf(b);
}
