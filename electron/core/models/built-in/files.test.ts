import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { tinyModel } from '#fixtures/gguf.ts';
import { openHost } from '#fixtures/host.ts';
import { startHub } from '#fixtures/hub.ts';
import { test } from '#fixtures/test.ts';
import { toProblem } from '#shared/failure.ts';
import { CATALOG, recommended } from './catalog.ts';

const [{ id, repository, commit, file }] = CATALOG;
const CONTENT = tinyModel();

async function setUp(world) {
  const hub = await startHub(world, CONTENT);
  const host = openHost(world);
  const state = async () => (await host.models.builtIn()).models[0].state;
  return { hub, host, state, kept: () => readdirSync(join(world.home, 'models')) };
}

const save = (host, fields) =>
  host.models.save({ provider: 'local', baseUrl: '', key: '', ...fields }).catch(toProblem);

test('recommends the largest model that the memory holds', () => {
  const ids = [4, 7.6, 15.4, 23.5, 31.1].map((gb) => recommended(gb * 2 ** 30).id);
  expect(ids).toEqual(['qwen3.5-4b', 'qwen3.5-4b', 'qwen3.5-9b', 'qwen3.5-9b', 'qwen3.6-35b-a3b']);
});

test('a download goes on after a cancel, a restart and a lost connection, and can be removed', async ({
  world,
}) => {
  const { hub, host, state, kept } = await setUp(world);
  hub.stallAt = 50_000;
  const first = host.models.download(id);
  await expect.poll(state).toEqual({ tag: 'downloading', received: 50_000, total: CONTENT.length });
  await expect.poll(() => readFileSync(join(world.home, 'models', `${file}.part`)).length).toBe(50_000);
  await host.models.cancelDownload(id);
  await first;
  expect(await state()).toEqual({ tag: 'absent', received: 50_000 });
  expect(await save(host, { id })).toMatchObject({ message: 'Qwen3.5 4B has not been downloaded.' });
  await host.close();

  const { models, workspace } = openHost(world);
  Object.assign(hub, { stallAt: undefined, cutAt: 120_000 });
  await models.download(id);
  const { received, problem } = (await models.builtIn()).models[0].state;
  expect(problem.code).toBe('connection_lost');
  hub.cutAt = undefined;
  await models.download(id);
  expect(hub.offsets).toEqual([0, 50_000, received]);
  expect(hub.asked[0]).toBe(`/${repository}/resolve/${commit}/${file}`);
  expect(readFileSync(join(world.home, 'models', file)).equals(CONTENT)).toBe(true);
  expect(workspace().model).toEqual({ provider: 'local', id, isDefault: true });

  await models.remove(id);
  expect([kept(), workspace().model]).toEqual([[], undefined]);
});

test('a download that is refused or wrong says so, and leaves nothing', async ({ world }) => {
  const { hub, host, state, kept } = await setUp(world);
  const attempt = async (faults) => {
    Object.assign(hub, faults);
    await host.models.download(id);
    return (await state()).problem;
  };
  expect((await attempt({ status: 403 })).message).toContain('did not give the model (HTTP 403)');
  expect((await attempt({ status: undefined, sha256: '' })).message).toContain('gave no checksum');
  expect((await attempt({ sha256: 'a'.repeat(64) })).code).toBe('bad_checksum');
  await hub.stop();
  expect((await attempt({})).code).toMatch(/^connection_/);
  expect([kept(), host.workspace().model]).toEqual([[], undefined]);
});

test("a download starts over where it cannot resume, and does not undo the user's later choice", async ({
  world,
}) => {
  const { hub, host, state } = await setUp(world);
  hub.ranges = false;
  world.write(`.tributary/models/${file}.part`, CONTENT.subarray(0, 1000));
  const download = host.models.download(id);
  world.settings({ model: { provider: 'openai', id: 'gpt-5' } });
  host.config.reload();
  await download;
  expect([await state(), host.workspace().model.id]).toEqual([{ tag: 'ready' }, 'gpt-5']);
});

test('what is not a model is refused with the reason', async ({ world }) => {
  const host = openHost(world);
  const refusals = [
    [world.write('notes.gguf', 'Dear diary'), 'it is not in the GGUF format'],
    [world.userHome, 'it is a folder'],
    ['~/missing.gguf', 'it does not exist'],
    ['qwen', 'There is no built-in model "qwen"'],
    [world.write('half.gguf', CONTENT.subarray(0, 100_000)), 'only a part of it is there'],
    [world.write('embed.gguf', tinyModel({ metadata: { 'llama.pooling_type': 1 } })), 'it makes embeddings'],
  ];
  for (const [path, reason] of refusals)
    expect(await save(host, { id: path })).toMatchObject({
      field: 'id',
      message: expect.stringContaining(reason),
    });
  expect(host.workspace().model).toBeUndefined();

  await save(host, {
    id: world.write('odd.gguf', tinyModel({ metadata: { 'general.architecture': 'odd' } })),
  });
  expect((await (await host.say('Hi')).done).problem).toMatchObject({
    code: 'not_a_model',
    message: expect.stringContaining('architecture'),
  });
});

test("a model's small context is saved with it, and a larger one is refused", async ({ world }) => {
  const host = openHost(world);
  const path = world.write('small.gguf', tinyModel({ trainedTokens: 4096 }));
  expect(await save(host, { id: path, contextTokens: '8192' })).toMatchObject({
    message: 'This model holds at most 4,096 tokens.',
  });
  await save(host, { id: path });
  expect(host.workspace().model).toEqual({
    provider: 'local',
    isDefault: true,
    id: path,
    contextTokens: 4096,
  });
});
