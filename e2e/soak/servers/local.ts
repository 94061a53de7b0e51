// A server on stdio, and what can go wrong with it. Each fault gets its lane, and makes the calls that meet it.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createLab } from '#fixtures/servers/lab.js';
import { signal } from '../checks/processes.ts';
import { until } from '../waiting.ts';
import { createModernLab } from './modern.ts';

const IDLE_MS = 500;
const GARBAGE = [
  'plain words\n',
  '{"jsonrpc":"2.0","id":',
  '{"jsonrpc":"2.0","id":-1,"result":7}\n',
  '\0ÿ\n',
];

/** `confined` is `files`, or `hosts` for a sandbox whose network goes through a proxy. */
export async function localServer({ world, books, processes }, options = {}) {
  const { modern = false, confined, hasChildren = false, sleeps = false } = options;
  const sockets = new Set();
  const listener = createServer((socket) => {
    sockets.add(socket.setNoDelay().on('error', () => undefined));
    if (confined) processes.noteSandboxes();
    const record = ({ call, args }) => {
      if (args?.garbage) socket.write(args.garbage);
      return call && books.ran(args.id);
    };
    const transport = new StdioServerTransport(socket, socket);
    if (modern) serveStdio(() => createModernLab(record), { transport, legacy: 'reject' });
    else void createLab({}, record).connect(transport);
    socket.on('close', () => (sockets.delete(socket), transport.close()));
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  world.defer(() => listener.close());
  const { port } = listener.address();

  const mark = `SOAK_PORT=${port}\0`;
  const living = () => processes.living(mark);
  const send = (name, pids = living()) => (pids.forEach((pid) => signal(pid, name)), pids);

  const faults = {
    async 'kill while idle'({ status }) {
      const killed = [...sockets];
      send('SIGKILL');
      const isBack = () => [...sockets].some((socket) => !killed.includes(socket));
      await until('the status shows the death', () => status() !== 'connected' || isBack());
    },
    async 'kill as calls leave'({ burst }) {
      send('SIGKILL');
      await burst();
    },
    'kill during a call': ({ during }) => during(() => send('SIGKILL')),
    reconnect: ({ during, reconnect }) => during(reconnect),
    hang: ({ burst }) => burst({ hang: true }),
    async freeze({ burst }) {
      const frozen = send('SIGSTOP');
      await burst().finally(() => send('SIGCONT', frozen));
    },
    garbage: ({ burst, chance }) => burst({ garbage: chance.pick(GARBAGE) }),
    ...(sleeps && {
      async 'calls as it falls asleep'({ succeed, chance }) {
        await sleep(IDLE_MS - 50 + chance.below(100));
        await succeed();
      },
      async 'calls while it sleeps'({ succeed, status }) {
        await until('it sleeps', () => status() === 'asleep' && living().length === 0);
        await succeed();
      },
    }),
  };

  return {
    definition: {
      command: 'node',
      args: [join(import.meta.dirname, 'pipe.js')],
      env: { SOAK_PORT: String(port), SOAK_WORLD: world.root, ...(hasChildren && { SOAK_CHILDREN: '1' }) },
      ...(sleeps && { lifecycle: 'on_demand', idle_timeout_ms: IDLE_MS }),
      ...(confined && { sandbox: confined === 'hosts' ? { hosts: [`127.0.0.1:${port}`] } : true }),
    },
    faults,
    living,
    copies: () => sockets.size,
    /** A program that keeps dying is left alone until it is needed, so either status can be the true one. */
    async checkStatus({ status }) {
      send('SIGKILL');
      await until('the status is true', () => (status() === 'connected') === living().length > 0);
    },
  };
}
