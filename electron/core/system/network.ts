import type { SecureContext } from 'node:tls';
import type { Dispatcher } from 'undici';
import { isLoopback } from '#shared/url.ts';
import { type Environment, variable } from './environment.ts';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** The proxy that the operating system's settings give for a URL, if any. */
export type SystemProxy = (url: string) => Promise<string | undefined>;

/** All outgoing HTTP, under the user's proxy and certificate settings. Loopback is always direct. */
export class Network {
  readonly #environment: () => Promise<Environment>;
  readonly #systemProxy: SystemProxy | undefined;
  readonly #dispatchers = new Map<string, Dispatcher>();
  #trust: SecureContext | undefined;

  constructor(environment: () => Promise<Environment>, systemProxy?: SystemProxy) {
    this.#environment = environment;
    this.#systemProxy = systemProxy;
  }

  readonly fetch: Fetch = async (url, init) => {
    const dispatcher = await this.#dispatcherFor(new URL(url));
    // Node's types describe its own copy of undici, which takes a dispatcher of the same major version.
    const route: object = { dispatcher };
    return fetch(url, { ...init, ...route });
  };

  /** The variables that put a child under the same settings, where the environment does not already. */
  async childVariables(): Promise<Environment> {
    const env = await this.#environment();
    const proxy = await this.#proxyFor(new URL('https://example.com'), env);
    const ownHttp = proxyVariable(env, 'http');
    if (!proxy && !ownHttp) return { NODE_USE_SYSTEM_CA: '1' };
    const direct = [proxyVariable(env, 'no'), 'localhost,127.0.0.1,::1'].filter(Boolean).join(',');
    return {
      NODE_USE_SYSTEM_CA: '1',
      NODE_USE_ENV_PROXY: '1',
      HTTPS_PROXY: proxy,
      HTTP_PROXY: await this.#proxyFor(new URL('http://example.com'), env),
      NO_PROXY: direct,
      no_proxy: direct,
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  async #proxyFor(url: URL, env: Environment): Promise<string | undefined> {
    const named = proxyVariable(env, url.protocol.slice(0, -1)) ?? proxyVariable(env, 'all');
    if (named) return named.includes('://') ? named : `http://${named}`;
    return this.#systemProxy?.(url.href);
  }

  async #dispatcherFor(url: URL): Promise<Dispatcher> {
    const env = await this.#environment();
    const proxy = isLoopback(url) ? undefined : await this.#proxyFor(url, env);
    const key = `${url.protocol}${proxy ?? ''}`;
    const { dispatcherFor, trustedAuthorities } = await import('./dispatcher.ts');
    // Reading the system's certificates is slow, and plain HTTP has no use for them.
    const needsTls = url.protocol === 'https:' || proxy?.startsWith('https:');
    const trust = needsTls ? (this.#trust ??= trustedAuthorities(env)) : undefined;
    const dispatcher =
      this.#dispatchers.get(key) ?? dispatcherFor(url, { proxy, noProxy: proxyVariable(env, 'no'), trust });
    this.#dispatchers.set(key, dispatcher);
    return dispatcher;
  }
}

function proxyVariable(env: Environment, prefix: string): string | undefined {
  const name = `${prefix}_proxy`;
  return [variable(env, name), variable(env, name.toUpperCase())].find(Boolean);
}
