import { expect } from 'vitest';
import { runCli } from '#fixtures/cli.ts';
import { startClient } from '#fixtures/gateway.ts';
import { EVERYTHING } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';

test('commands and a client list a sleeping server, and hear nothing when it wakes and sleeps', async ({
  world,
}) => {
  const script = `echo >> "$HOME/starts"; exec node "${EVERYTHING}"`;
  world.sources({ all: { command: 'sh', args: ['-c', script], lifecycle: 'on_demand', idle_timeout_ms: 1 } });
  const starts = () => world.read('starts').length;
  const run = (...args) => runCli(world, [...args, '--json'], { direct: true });
  const [{ tools }] = (await run('mcp', 'all')).json.sources;
  const before = starts();

  const { client, names, use, heard } = await startClient(world);
  const lists = async () => [
    await names(),
    (await client.listPrompts(undefined, { cacheMode: 'bypass' })).prompts,
    (await client.listResources(undefined, { cacheMode: 'bypass' })).resources,
  ];
  const listed = await lists();
  expect(listed.map(({ length }) => length > 1)).toEqual([true, true, true]);
  const survey = await run('mcp', 'all');
  expect([survey.code, survey.json.sources]).toMatchObject([0, [{ status: 'asleep', tools }]]);
  expect((await run('describe', 'all', 'echo')).json.qualifiedName).toBe('mcp__all__echo');
  expect(starts()).toBe(before);

  expect(await use('all__echo', { message: 'Up' })).toBe('Echo: Up');
  await expect.poll(async () => (await run('mcp', 'all')).json.sources[0].status).toBe('asleep');
  expect([await lists(), starts()]).toEqual([listed, before + 1]);
  expect((await run('mcp', 'all', '--wake')).code).toBe(0);
  expect([starts(), heard.filter(({ method }) => method.endsWith('list_changed'))]).toEqual([before + 2, []]);
});
