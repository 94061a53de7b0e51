// The only way out for a server that has a list of hosts. Each has one of its own, so none can pass for another.
import { once } from 'node:events';
import { mkdtemp } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import type { Environment } from '../../system/environment.ts';

export interface Proxy {
  /** A socket's path, or else a port on loopback. */
  readonly address: string;
  /** The server has started, so its launcher's hosts are no longer within reach. */
  readonly started: () => void;
  readonly close: () => void;
}

interface Options {
  readonly hosts: readonly string[];
  readonly launcherHosts: readonly string[];
  /** Names the user's own proxy, if they are behind one. */
  readonly env: Environment;
  /** With this it listens on a socket, whose removal it leaves to the caller. */
  readonly onSocket: ((socket: string) => Promise<void>) | undefined;
  readonly onRefused: (host: string) => void;
}

export async function startProxy({
  hosts,
  launcherHosts,
  env,
  onSocket,
  onRefused,
}: Options): Promise<Proxy> {
  const [open, ofLauncher] = [new Set<Duplex>(), new WeakSet<Duplex>()];
  let whileStarting = launcherHosts;
  const variable = (name: string) => env[name.toUpperCase()] ?? env[name] ?? '';
  // A name on the list must not lead back to this computer, unless that is on the list too.
  const guard = createResolvedAddressGuard({ allowedDomains: [...hosts, ...launcherHosts] });

  const server = createHttpProxyServer({
    parentProxy: resolveParentProxy({
      http: variable('http_proxy'),
      https: variable('https_proxy'),
      noProxy: variable('no_proxy'),
    }),
    lookupFor: (port) => guard.lookupFor(port),
    filter(port, asked, socket) {
      const host = isValidHost(asked) && canonicalizeHost(asked);
      if (!host) return false;
      const isOn = (list: readonly string[]) =>
        list.some((each) => matchesDomainPatternWithPort(host, port, each));
      if (isOn(hosts)) return true;
      if (isOn(whileStarting)) return Boolean(ofLauncher.add(socket));
      onRefused(`${host.includes(':') ? `[${host}]` : host}${[80, 443].includes(port) ? '' : `:${port}`}`);
      return false;
    },
  });
  server.on('connection', (socket) => open.add(socket.on('close', () => open.delete(socket))));

  // A socket's path must be short, which the user's own temporary folder need not be.
  const path = onSocket && join(await mkdtemp('/tmp/tributary-'), 'proxy');
  if (path) await onSocket(path);
  await once(server.listen(path ? { path } : { port: 0, host: '127.0.0.1' }), 'listening');
  return {
    address: path ?? String((server.address() as AddressInfo).port),
    started() {
      whileStarting = [];
      for (const socket of open) if (ofLauncher.has(socket)) socket.destroy();
    },
    close() {
      server.close();
      for (const socket of open) socket.destroy();
    },
  };
}
