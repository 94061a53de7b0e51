import { expect } from 'vitest';
import { attachFile, draftOf } from '../../electron/core/chats/attachments.ts';
import { withModel } from './harness/hosts.ts';
import { times } from './harness/input.ts';
import { past } from './harness/past.ts';

past('A message', async ({ world, limit, stated }) => {
  const { host } = await withModel(world);
  await expect(host.say('x'.repeat(limit + 1))).rejects.toThrow(`at most ${stated}`);
  expect(host.chats.list()).toEqual([]);
});

past('Attachments of a message', async ({ world, limit }) => {
  const { turn } = await withModel(world);
  const send = (count) =>
    turn('Go', { attachments: times(count, (n) => attachFile(`${n}.txt`, Buffer.from('A'))) });
  expect((await send(limit)).ending).toEqual({ tag: 'done' });
  await expect(send(limit + 1)).rejects.toThrow(`at most ${limit} attachments`);
});

past('An attachment', async ({ world, limit, stated }) => {
  const { turn } = await withModel(world);
  const text = 'x'.repeat(limit * 1e6 + 1);
  expect(() => attachFile('a.txt', Buffer.from(text))).toThrow(`it is over ${stated}`);
  const attachments = [{ name: 'a.txt', content: [{ type: 'text', text }] }];
  await expect(turn('Go', { attachments })).rejects.toThrow(`it is over ${stated}`);
});

past('A prompt that is put in the message box', async ({ limit }) => {
  const drafted = (length) =>
    draftOf('long', [{ role: 'user', content: [{ type: 'text', text: 'x'.repeat(length) }] }]);
  expect(drafted(limit).text).toHaveLength(limit);
  expect(drafted(limit + 1)).toMatchObject({ text: '', attachments: [{ name: 'long' }] });
});

past("A chat's title", async ({ world, limit }) => {
  const { host, turn } = await withModel(world);
  await host.chats.rename((await turn()).chatId, 'x'.repeat(1e6));
  expect(host.chats.list()[0].title).toBe(`${'x'.repeat(limit - 1)}…`);
});

async function expectPause(world, steps, code, argsOf) {
  const script = times(steps + 1, (n) => ({ calls: [{ name: 'mcp__odd__read', args: argsOf(n) }] }));
  const { model, host, turn } = await withModel(world, script);
  const { chatId, ending } = await turn();
  expect([ending.problem.code, model.requests.length]).toEqual([code, steps]);
  expect(ending.problem.message).toContain(String(steps));
  expect(await host.retry(chatId)).toEqual({ tag: 'done' });
}

past('Steps in one turn', ({ world, limit }) =>
  expectPause(world, limit, 'step_limit', (page) => ({ page })),
);

past('The same call with the same result', ({ world, limit }) =>
  expectPause(world, limit, 'repeated_call', () => ({})),
);

past('A search of the chats', async ({ world, limit }) => {
  const { host, turn } = await withModel(world);
  await turn('otter');
  expect(await host.keeper.search(`${'otter'.padEnd(limit - 1)}z`)).toEqual([]);
  expect(await host.keeper.search('otter'.padEnd(limit) + 'z'.repeat(1e7))).toHaveLength(1);
});

past('Words in a search of the chats', async ({ world, limit }) => {
  const { host, turn } = await withModel(world);
  await turn('otter');
  expect(await host.keeper.search(`${'otter '.repeat(limit - 1)}zebra`)).toEqual([]);
  expect(await host.keeper.search(`${'otter '.repeat(limit)}zebra`)).toHaveLength(1);
});

past('Chats that a search shows', async ({ world, limit }) => {
  const { host, turn } = await withModel(world);
  for (let n = 0; n <= limit; n++) await turn(`otter number${n}.`);
  const hits = await host.keeper.search('otter');
  expect(hits).toHaveLength(limit);
  expect(JSON.stringify(hits)).not.toContain('number0.');
});
