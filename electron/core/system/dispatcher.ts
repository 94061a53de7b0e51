import { createSecureContext, getCACertificates, type SecureContext } from 'node:tls';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import type { Environment } from './environment.ts';
import { readText } from './files.ts';

/** Calls and event streams may be silent for long. Their own clocks bound them. */
const NO_IDLE_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

interface Route {
  readonly proxy: string | undefined;
  readonly noProxy: string | undefined;
  readonly trust: SecureContext | undefined;
}

export function dispatcherFor(url: URL, { proxy, noProxy = '', trust }: Route): Dispatcher {
  const tls = trust ? { secureContext: trust } : {};
  const options = { ...NO_IDLE_TIMEOUTS, connect: tls };
  if (!proxy) return new Agent(options);
  return new EnvHttpProxyAgent({
    ...options,
    httpProxy: proxy,
    httpsProxy: proxy,
    noProxy,
    proxyTunnel: url.protocol === 'https:',
    proxyTls: tls,
    requestTls: tls,
  });
}

export function trustedAuthorities(env: Environment): SecureContext {
  const files = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].flatMap(
    (file) => (file && readText(file)) ?? [],
  );
  return createSecureContext({
    ca: [...getCACertificates('bundled'), ...getCACertificates('system'), ...files],
  });
}
