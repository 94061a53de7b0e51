export const PROVIDER_IDS = ['anthropic', 'openai', 'google', 'openai-compatible'] as const;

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
}

export const PROVIDERS: Readonly<Record<ProviderId, Provider>> = {
  anthropic: {
    label: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    keyVariables: ['ANTHROPIC_API_KEY'],
    maxTools: Infinity,
    contextTokens: 200_000,
  },
  openai: {
    label: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    keyVariables: ['OPENAI_API_KEY'],
    maxTools: 128,
    contextTokens: 128_000,
  },
  google: {
    label: 'Google',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    keyVariables: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    maxTools: 128,
    contextTokens: 1_000_000,
  },
  'openai-compatible': {
    label: 'OpenAI-compatible',
    keyVariables: [],
    maxTools: 128,
    contextTokens: 128_000,
  },
};
