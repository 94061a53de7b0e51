import { z } from 'zod';
import { Failure } from '#shared/failure.ts';
import type { Fetch } from '../../system/network.ts';
import { modelFailure } from '../failures.ts';
import type { Endpoint } from '../model.ts';
import { refusing } from '../refusal.ts';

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

export async function listModels(
  endpoint: Endpoint,
  fetch: Fetch,
  timeoutMs = LIST_TIMEOUT_MS,
): Promise<string[]> {
  const { provider, baseUrl, key = '' } = endpoint;
  const requests = {
    anthropic: { query: '?limit=1000', headers: { 'x-api-key': key, 'anthropic-version': '2023-06-01' } },
    google: { query: '?pageSize=1000', headers: { 'x-goog-api-key': key } },
  };
  const { query, headers } =
    provider === 'anthropic' || provider === 'google'
      ? requests[provider]
      : { query: '', headers: { ...(key && { authorization: `Bearer ${key}` }) } };

  const signal = AbortSignal.timeout(timeoutMs);
  const response = await refusing(fetch)(`${baseUrl}/models${query}`, { headers, signal }).catch(
    (error: unknown) => {
      if (!signal.aborted) throw modelFailure(error, endpoint);
      throw new Failure({ code: 'timeout', message: `${new URL(baseUrl).host} did not answer in time.` });
    },
  );
  const body: unknown = await response.json().catch(() => undefined);
  const ids = listSchema.safeParse(body).data;
  if (ids) return [...new Set(ids)].sort();
  throw new Failure({
    code: 'model_error',
    message: `${baseUrl} did not answer with a list of models.`,
    field: 'baseUrl',
  });
}
