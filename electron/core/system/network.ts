import { createSecureContext, getCACertificates, type SecureContext } from 'node:tls';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { isLoopback } from '#shared/url.ts';
import { type Environment, variable } from './environment.ts';
import { readText } from './files.ts';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** The proxy that the operating system's settings give for a URL, if any. */
export type SystemProxy = (url: string) => Promise<string | undefined>;

/** Calls and event streams may be silent for long. Their own clocks bound them. */
const NO_IDLE_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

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
    return this.#dispatchers.get(key) ?? this.#open(key, url, proxy, env);
  }

  #open(key: string, url: URL, proxy: string | undefined, env: Environment): Dispatcher {
    // Reading the system's certificates is slow, and plain HTTP has no use for them.
    const needsTls = url.protocol === 'https:' || proxy?.startsWith('https:');
    const tls = needsTls ? { secureContext: (this.#trust ??= trustedAuthorities(env)) } : {};
    const options = { ...NO_IDLE_TIMEOUTS, connect: tls };
    const dispatcher = proxy
      ? new EnvHttpProxyAgent({
          ...options,
          httpProxy: proxy,
          httpsProxy: proxy,
          noProxy: proxyVariable(env, 'no') ?? '',
          proxyTunnel: url.protocol === 'https:',
          proxyTls: tls,
          requestTls: tls,
        })
      : new Agent(options);
    this.#dispatchers.set(key, dispatcher);
    return dispatcher;
  }
}

function proxyVariable(env: Environment, prefix: string): string | undefined {
  const name = `${prefix}_proxy`;
  return [variable(env, name), variable(env, name.toUpperCase())].find(Boolean);
}

function trustedAuthorities(env: Environment): SecureContext {
  const files = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].flatMap(
    (file) => (file && readText(file)) ?? [],
  );
  return createSecureContext({
    ca: [...getCACertificates('bundled'), ...getCACertificates('system'), ...files],
  });
}
