/** The providers that are reached over HTTP. */
export const REMOTE_PROVIDER_IDS = ['anthropic', 'openai', 'google', 'openai-compatible'] as const;
export const PROVIDER_IDS = [...REMOTE_PROVIDER_IDS, 'local'] as const;

export type ProviderId = (typeof PROVIDER_IDS)[number];

interface Provider {
  readonly label: string;
  readonly baseUrl?: string;
  /** Where the key is looked for when the keychain has none. */
  readonly keyVariables: readonly string[];
  /** The most tools that it takes in one request. */
  readonly maxTools: number;
  /** What its models are taken to hold, unless the settings say. */
  readonly contextTokens: number;
  /** False if none of its models does. Where it is true, a model may still refuse them. */
  readonly takesImages: boolean;
}

export const PROVIDERS: Readonly<Record<ProviderId, Provider>> = {
  anthropic: {
    label: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    keyVariables: ['ANTHROPIC_API_KEY'],
    maxTools: Infinity,
    contextTokens: 200_000,
    takesImages: true,
  },
  openai: {
    label: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    keyVariables: ['OPENAI_API_KEY'],
    maxTools: 128,
    contextTokens: 128_000,
    takesImages: true,
  },
  google: {
    label: 'Google',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    keyVariables: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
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
