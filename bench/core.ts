// What the core adds to the protocol's own client, and how it grows.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createRuntime } from 'mcporter';
import { openHost } from '#fixtures/host.ts';
import { EVERYTHING } from '#fixtures/servers.ts';
import { fillChats } from './chats.ts';
import { interleaved, inWorld, timed } from './measure.ts';

const SERVER = { command: 'node', args: [EVERYTHING] };
const SERVERS = 20;
const CALLS = 1000;

const many = (count, definition) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`server${n}`, definition]));

async function bareClient() {
  const client = new Client({ name: 'bare', version: '1' });
  await client.connect(new StdioClientTransport({ ...SERVER, stderr: 'ignore' }));
  await client.listTools();
  return client;
}

const connecting = (definition) => () =>
  inWorld((world) => {
    world.sources(many(SERVERS, definition));
    return timed(async () => {
      const host = openHost(world);
      await Promise.all(host.sources.all.map((source) => source.connect()));
    });
  });

export async function sandbox() {
  const fields = [true, { hosts: ['example.com'] }, false];
  const [open, listed, free] = await interleaved(
    3,
    ...fields.map((field) => connecting({ ...SERVER, sandbox: field })),
  );
  const detail = `${Math.round(open)} ms, and ${Math.round(listed)} with a list of hosts, against ${Math.round(free)}`;
  return [{ name: 'sandbox', value: Math.max(open, listed) / free, most: 1.5, detail }];
}

export async function connect() {
  const bare = async () => {
    let clients;
    const ms = await timed(
      async () => (clients = await Promise.all(Array.from({ length: SERVERS }, bareClient))),
    );
    await Promise.all(clients.map((client) => client.close()));
    return ms;
  };
  // The first time, the core's source is compiled as it loads.
  await connecting(SERVER)();
  const [ours, theirs] = await interleaved(5, connecting(SERVER), bare);
  return [
    {
      name: 'connect',
      value: ours / theirs,
      most: 1.15,
      detail: `${Math.round(ours)} against ${Math.round(theirs)} ms`,
    },
  ];
}

export function call() {
  return inWorld(async (world) => {
    world.sources({ everything: SERVER });
    const host = openHost(world);
    const bare = await bareClient();
    const porter = await createRuntime({
      servers: [{ name: 'everything', command: { kind: 'stdio', ...SERVER, cwd: world.root } }],
    });
    world.defer(() => Promise.all([bare.close(), porter.close()]));

    const args = { message: 'hello' };
    const { signal } = new AbortController();
    const callers = [
      async () => (await host.call('everything', 'echo', args, { signal })).result,
      () => bare.callTool({ name: 'echo', arguments: args }),
      () => porter.callTool('everything', 'echo', { args }),
    ];
    const eachOf = (send) => async () =>
      (await timed(async () => {
        for (let n = 0; n < CALLS; n++)
          if (!(await send()).content[0].text.endsWith('hello')) throw new Error('The echo failed.');
      })) / CALLS;
    await interleaved(1, ...callers.map(eachOf));
    const [ours, sdk, mcporter] = await interleaved(5, ...callers.map(eachOf));
    const detail = `ms added to a call: ${ours.toFixed(2)} against ${sdk.toFixed(2)}, and mcporter's ${mcporter.toFixed(2)}`;
    return [{ name: 'call', value: ours - sdk, most: 0.25, detail }];
  });
}

export function growth() {
  const setUp = (world, share) => {
    world.sources(many(500 * share, { ...SERVER, env: { KEY: '${KEY}' } }));
    fillChats(world, Array(1000 * share).fill(100));
    return openHost(world, { role: 'command' });
  };
  return inWorld((large) =>
    inWorld(async (small) => {
      const hosts = [setUp(large, 1), setUp(small, 0.1)];
      const load = (host) => () => timed(() => (host.config.reload(), host.workspace()));
      const search = (host) => () =>
        timed(() => Promise.all(['otter', 'river delta', 'message 77', 'of'].map(host.keeper.search)));
      const [loads, searches] = [
        await interleaved(15, ...hosts.map(load)),
        await interleaved(15, ...hosts.map(search)),
      ];
      const words = (name, [all, tenth]) => `${name} ${all.toFixed(1)} against ${tenth.toFixed(1)} ms`;
      const value = Math.max(...[loads, searches].map(([all, tenth]) => all / tenth));
      return [
        {
          name: 'growth',
          value,
          most: 12,
          detail: `${words('config', loads)}, ${words('search', searches)}`,
        },
      ];
    }),
  );
}
