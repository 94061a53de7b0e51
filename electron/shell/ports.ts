import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { session } from 'electron';
import { Failure } from '#shared/failure.ts';
import type { Reply } from '#shared/ipc.ts';
import type { Findings } from '../core/config/import/found.ts';
import type { FindServers } from '../core/setup/importer.ts';
import type { SystemProxy } from '../core/system/network.ts';
import { builtFile } from './pages.ts';

const SCHEMES: Partial<Record<string, string>> = { PROXY: 'http', HTTPS: 'https', SOCKS5: 'socks5' };

/** Chromium knows the system's proxy settings, auto-configuration scripts included. */
export const systemProxy: SystemProxy = async (url) => {
  const [kind = '', address = ''] = (await session.defaultSession.resolveProxy(url)).split(/[ ;]/);
  const scheme = SCHEMES[kind];
  return scheme && `${scheme}://${address}`;
};

/** Another client's file can be a hundred megabytes, which would freeze the window on this thread. */
export const findServersInWorker: FindServers = async (search) => {
  const worker = new Worker(builtFile('main/find-worker.js'), { workerData: search });
  const [reply] = (await once(worker, 'message')) as [Reply<Findings>];
  if (!reply.ok) throw new Failure(reply.problem);
  return reply.value;
};
