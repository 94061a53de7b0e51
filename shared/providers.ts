export const PROVIDER_IDS = ['anthropic', 'openai', 'google', 'openai-compatible'] as const;

export type ProviderId = (typeof PROVIDER_IDS)[number];

interface Provider {
  readonly label: string;
  readonly baseUrl?: string;
  /** Where the key is looked for when the keychain has none. */
  readonly keyVariables: readonly string[];
  /** The most tools that it takes in one request. */
  readonly maxTools: number;
}

export const PROVIDERS: Readonly<Record<ProviderId, Provider>> = {
  anthropic: {
    label: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    keyVariables: ['ANTHROPIC_API_KEY'],
    maxTools: Infinity,
  },
  openai: {
    label: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    keyVariables: ['OPENAI_API_KEY'],
    maxTools: 128,
  },
  google: {
    label: 'Google',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    keyVariables: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    maxTools: 128,
  },
  'openai-compatible': { label: 'OpenAI-compatible', keyVariables: [], maxTools: 128 },
};
