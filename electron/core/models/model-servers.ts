// Ollama and LM Studio: where they listen, and what only their own APIs can tell.
import { z } from 'zod';
import { isWebUrl } from '#shared/url.ts';
import { ignore } from '../system/abort.ts';
import { type Environment, variable } from '../system/environment.ts';
import type { Fetch } from '../system/network.ts';

/** Long enough for Ollama to load a model. */
const CONTEXT_TIMEOUT_MS = 60_000;

type Ask = (path: string, body?: object) => Promise<unknown>;

export interface ModelServer {
  readonly name: string;
  readonly origin: string;
  readonly contextOf: (id: string, ask: Ask) => Promise<number | undefined>;
}

type Kind = Omit<ModelServer, 'origin'> & { readonly hostVariable: string; readonly port: string };

const tokens = z.int().positive().optional().catch(undefined);
const ollamaSchema = z.object({ models: z.array(z.object({ name: z.string(), context_length: tokens })) });
const lmStudioSchema = z.object({
  data: z.array(z.object({ id: z.string(), loaded_context_length: tokens })),
});

const SERVERS: readonly Kind[] = [
  {
    name: 'Ollama',
    hostVariable: 'OLLAMA_HOST',
    port: '11434',
    // It settles the size as it loads a model, which a request with no prompt makes it do.
    async contextOf(id, ask) {
      await ask('/api/generate', { model: id });
      const { models } = ollamaSchema.parse(await ask('/api/ps'));
      return models.find(({ name }) => name === id || name === `${id}:latest`)?.context_length;
    },
  },
  {
    name: 'LM Studio',
    hostVariable: 'LM_STUDIO_HOST',
    port: '1234',
    async contextOf(id, ask) {
      const { data } = lmStudioSchema.parse(await ask('/api/v0/models'));
      return data.find((model) => model.id === id)?.loaded_context_length;
    },
  },
];

export function modelServers(env: Environment): ModelServer[] {
  return SERVERS.flatMap(({ name, hostVariable, port, contextOf }) => {
    const origin = originOf(variable(env, hostVariable)?.trim() ?? '', port);
    return origin ? { name, origin, contextOf } : [];
  });
}

/** The context that a model really has there, which is often far less than it could have. */
export function servedContext(
  { origin, contextOf }: ModelServer,
  id: string,
  fetch: Fetch,
): Promise<number | undefined> {
  const signal = AbortSignal.timeout(CONTEXT_TIMEOUT_MS);
  const ask: Ask = async (path, body) => {
    const post = body && { method: 'POST', body: JSON.stringify(body) };
    return (await fetch(origin + path, { ...post, signal, redirect: 'manual' })).json();
  };
  return contextOf(id, ask).catch(ignore);
}

/** Reads a host as Ollama does: the scheme, the name and the port can each be left out. */
function originOf(host: string, usualPort: string): string | undefined {
  const hasScheme = host.includes('://');
  const url = URL.parse(hasScheme ? host : `http://${/^(:|$)/.test(host) ? '127.0.0.1' : ''}${host}`);
  if (!isWebUrl(url)) return undefined;
  if (!hasScheme && !/:\d+\/?$/.test(host)) url.port = usualPort;
  // The same variable tells the server to listen everywhere, which is no address to connect to.
  if (url.hostname === '0.0.0.0' || url.hostname === '[::]') url.hostname = '127.0.0.1';
  return url.origin;
}
