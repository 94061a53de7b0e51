import { readdirSync } from 'node:fs';
import { beforeEach, expect } from 'vitest';
import { runCli, startCli } from '#fixtures/cli.ts';
import { canMount, smallDisk } from '#fixtures/disk.ts';
import { startModel } from '#fixtures/model.ts';
import { localLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';

beforeEach(({ skip }) => skip(!canMount(), 'This system does not let a user mount a disk in a namespace.'));

async function onSmallDisk(world) {
  const [model, lab] = [await startModel(world), localLab(world)];
  world.sources({ lab: lab.definition });
  const disk = await smallDisk(world);
  const ask = (...args) => runCli(world, ['ask', '--mode', 'execute', ...args]);
  model.script({ text: 'The first answer.' });
  expect(await ask('The first message')).toMatchObject({ code: 0 });

  async function expectChatToGoOn() {
    model.script({ text: 'Still here.' });
    expect(await ask('--continue', 'And now?')).toMatchObject({
      code: 0,
      stdout: 'Still here.\n',
      stderr: '',
    });
    expect(model.requests.at(-1).text).toMatch(/The first message.*The first answer\./);
  }
  return { model, lab, disk, ask, expectChatToGoOn };
}

const refusal = (reason) => ({ code: 1, stderr: expect.stringContaining(reason) });

test('a full disk is named at the start, and damages nothing', async ({ world }) => {
  const { lab, disk, expectChatToGoOn } = await onSmallDisk(world);
  disk.fill();
  expect(await runCli(world, ['call', 'lab', 'write'])).toMatchObject(refusal('the disk is full'));
  expect(lab.calls()).toEqual([]);
  disk.free();
  await expectChatToGoOn();
});

test.for([
  ['an answer', { text: 'Lost.' }],
  ['a call, which is then not run', { calls: [{ name: 'mcp__lab__write' }] }],
])('a disk that fills up is named during %s', async ([, answer], { world }) => {
  const { model, lab, disk, ask, expectChatToGoOn } = await onSmallDisk(world);
  model.script(() => (disk.fill(), answer));
  expect(await ask('--continue', 'The second message')).toMatchObject(
    refusal('The chat could not be saved: the disk is full.'),
  );
  expect(lab.calls()).toEqual([]);
  disk.free();
  await expectChatToGoOn();
  expect(model.requests.at(-1).text).toContain('The second message');
});

test('with a full disk under an open database, a call is not made and the config stays whole', async ({
  world,
}) => {
  const { model, lab, disk } = await onSmallDisk(world);
  model.script(() => new Promise(() => undefined));
  startCli(world, ['ask', 'Keep the database open']);
  await expect.poll(() => model.requests.length).toBe(2);
  const config = disk.read('mcp.json');
  disk.fill();

  const call = await runCli(world, ['call', 'lab', 'write', '--json']);
  expect(call.json.error).toEqual({
    code: 'database_error',
    message: expect.stringContaining('the disk is full'),
  });
  expect(lab.calls()).toEqual([]);

  const file = world.write('more.json', { mcpServers: { more: { command: 'more' } } });
  expect(await runCli(world, ['import', file])).toMatchObject(refusal('the disk is full'));
  expect(disk.read('mcp.json')).toEqual(config);
  expect(readdirSync(disk.pathOf('')).filter((name) => name.startsWith('mcp.json'))).toEqual(['mcp.json']);
});

test('a read-only home is named by a command and by the window, and damages nothing', async ({ world }) => {
  const { disk, ask, expectChatToGoOn } = await onSmallDisk(world);
  const named = refusal(`${world.home} could not be written: the disk is read-only.`);
  disk.remount('ro');
  expect(await ask('Anything')).toMatchObject(named);
  expect(await runCli(world, [], { env: { DISPLAY: world.env.DISPLAY } })).toMatchObject(named);
  disk.remount('rw');
  await expectChatToGoOn();
});
