// The providers that this computer can use with no set-up.
import { PROVIDER_IDS, type ProviderId, PROVIDERS } from '#shared/providers.ts';
import type { FoundProvider } from '#shared/settings.ts';
import { type Environment, variable } from '../system/environment.ts';
import type { Fetch } from '../system/network.ts';
import { listModels } from './model-list.ts';
import { modelServers } from './model-servers.ts';

const PROBE_TIMEOUT_MS = 2000;

export function keyIn(env: Environment, provider: ProviderId): { key: string; from: string } | undefined {
  const from = PROVIDERS[provider].keyVariables.find((name) => variable(env, name)?.trim());
  return from === undefined ? undefined : { key: variable(env, from)?.trim() ?? '', from };
}

/** Keys first, and then servers that have a model. No key is sent anywhere. */
export async function findProviders(env: Environment, fetch: Fetch): Promise<FoundProvider[]> {
  const keys = PROVIDER_IDS.flatMap((provider) => {
    const keyVariable = keyIn(env, provider)?.from;
    return keyVariable ? { name: PROVIDERS[provider].label, provider, baseUrl: '', keyVariable } : [];
  });
  const servers = modelServers(env).map(async ({ name, origin }) => {
    const place = { provider: 'openai-compatible', baseUrl: `${origin}/v1` } as const;
    const ids = await listModels({ ...place, key: undefined }, fetch, PROBE_TIMEOUT_MS).catch(() => []);
    return ids.length > 0 ? [{ name, ...place }] : [];
  });
  return [...keys, ...(await Promise.all(servers)).flat()];
}
