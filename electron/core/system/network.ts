import type { SecureContextOptions } from 'node:tls';
import type { Dispatcher } from 'undici';
import { isLoopback } from '#shared/url.ts';
import { type Environment, variable } from './environment.ts';
import { digestOf } from './files.ts';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** The proxy that the operating system's settings give for a URL, if any. */
export type SystemProxy = (url: string) => Promise<string | undefined>;

/** It is shown to this origin, and to no other. */
export interface ClientCertificate {
  readonly origin: string;
  readonly identity: SecureContextOptions;
}

/** The open connections of all sessions, by route. A server may outlast the session that started it. */
export class Dispatchers extends Map<string, Dispatcher> {
  async close(): Promise<void> {
    await Promise.all([...this.values()].map((dispatcher) => dispatcher.destroy()));
  }
}

/** The client loads on first use, which is slow on a busy machine. A short wait for a server begins after this. */
export const loadHttp = () => import('./dispatcher.ts');

interface Own extends Pick<ClientCertificate, 'identity'> {
  readonly digest: string;
}

/** One session's outgoing HTTP, under its proxy and certificate settings. Loopback is always direct. */
export class Network {
  readonly #environment: () => Promise<Environment>;
  readonly #systemProxy: SystemProxy | undefined;
  readonly #dispatchers: Dispatchers;

  constructor(environment: () => Promise<Environment>, dispatchers: Dispatchers, systemProxy?: SystemProxy) {
    this.#environment = environment;
    this.#dispatchers = dispatchers;
    this.#systemProxy = systemProxy;
  }

  readonly fetch: Fetch = (url, init) => this.#send(url, init);

  /** The same, as if the environment also held these variables. */
  under(variables: Environment): Network {
    const environment = async () => ({ ...(await this.#environment()), ...variables });
    return new Network(environment, this.#dispatchers, this.#systemProxy);
  }

  presenting({ origin, identity }: ClientCertificate): Fetch {
    const own = { identity, digest: digestOf(JSON.stringify(identity)) };
    // A redirect that `fetch` followed by itself would take the certificate along.
    return (url, init) =>
      new URL(url).origin === origin
        ? this.#send(url, { ...init, redirect: 'manual' }, own)
        : this.#send(url, init);
  }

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

  async #send(url: string | URL, init: RequestInit | undefined, own?: Own): Promise<Response> {
    // Node's types describe its own copy of undici, which takes a dispatcher of the same major version.
    const route: object = { dispatcher: await this.#dispatcherFor(new URL(url), own) };
    return fetch(url, { ...init, ...route });
  }

  async #proxyFor(url: URL, env: Environment): Promise<string | undefined> {
    const named = proxyVariable(env, url.protocol.slice(0, -1)) ?? proxyVariable(env, 'all');
    if (named) return named.includes('://') ? named : `http://${named}`;
    return this.#systemProxy?.(url.href);
  }

  async #dispatcherFor(url: URL, own: Own | undefined): Promise<Dispatcher> {
    const env = await this.#environment();
    const proxy = isLoopback(url) ? undefined : await this.#proxyFor(url, env);
    const noProxy = proxyVariable(env, 'no');
    const authorities = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE];
    const key = JSON.stringify([url.protocol, proxy, noProxy, authorities, own?.digest]);
    const { dispatcherFor } = await loadHttp();
    const dispatcher =
      this.#dispatchers.get(key) ??
      dispatcherFor(url, { proxy, noProxy, authorities, identity: own?.identity });
    this.#dispatchers.set(key, dispatcher);
    return dispatcher;
  }
}

function proxyVariable(env: Environment, prefix: string): string | undefined {
  const name = `${prefix}_proxy`;
  return [variable(env, name), variable(env, name.toUpperCase())].find(Boolean);
}
