import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { runCli } from '#fixtures/cli.ts';
import { startClient, statusOf } from '#fixtures/gateway.ts';
import { openHost } from '#fixtures/host.ts';
import { embedderInFolder, serveEmbedder, tinyEmbedder } from '#fixtures/meaning.ts';
import { startModel } from '#fixtures/model.ts';
import { remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { searchHandlers } from '../api/handlers/search.ts';

const TOOLS = [
  { name: 'outlook', description: 'Gives the forecast.', inputSchema: { type: 'object' } },
  { name: 'zoo', description: 'Counts otters.', inputSchema: { type: 'object' } },
];
const [BY_MEANING, BY_WORDS] = [['outlook', 'zoo'], ['zoo']];
const QUERY = 'rain otters';

async function withTools(world, search) {
  world.sources({ sky: { url: (await remoteLab(world, { tools: TOOLS })).url } });
  world.settings({ ...JSON.parse(world.read('.tributary/settings.json') ?? '{}'), search });
}

async function open(world) {
  const host = openHost(world);
  await host.settled('sky');
  const handlers = searchHandlers({ core: host });
  return {
    host,
    request: (method, input) => handlers[method](input, host),
    state: () => handlers['meaning.state'](undefined, host),
    search: async () =>
      (await host.finder.search([host.sources.find('sky')], QUERY, 5)).map(({ tool }) => tool.name),
  };
}

test('searches wait for one download, which can be stopped, goes on, and can be removed', async ({
  world,
}) => {
  const model = await startModel(world);
  const hub = await serveEmbedder(world, tinyEmbedder({ padding: 200_000 }));
  await withTools(world, { meaning: true, model: hub.model });
  hub.stallAt = 100_000;
  const { host, request, state, search } = await open(world);
  expect([(await state()).tag, hub.asked]).toEqual(['absent', []]);

  const waiting = [search(), search()];
  await expect.poll(state).toEqual({ tag: 'downloading', received: 100_000 + hub.model.tokenizer.bytes });
  model.script({ calls: [{ name: 'search_tools', args: { query: QUERY } }] });
  const chat = await host.say('Go');
  await expect.poll(chat.states).toEqual(['running']);
  chat.run.stop();
  expect((await chat.done).tag).toBe('stopped');

  await request('meaning.switch', { isOn: false });
  expect(await Promise.all(waiting)).toEqual([BY_WORDS, BY_WORDS]);
  hub.stallAt = undefined;
  await request('meaning.switch', { isOn: true });
  expect([await search(), await state()]).toEqual([BY_MEANING, { tag: 'ready' }]);
  expect(hub.offsets).toEqual([0, 100_000]);

  await request('meaning.remove');
  expect([await search(), existsSync(join(world.home, 'search'))]).toEqual([BY_WORDS, false]);
  expect(JSON.parse(world.read('.tributary/settings.json')).search).toEqual({
    meaning: false,
    model: hub.model,
  });
});

test('switching it off in the file ends the download, and the search goes by words', async ({ world }) => {
  const hub = await serveEmbedder(world, tinyEmbedder({ padding: 200_000 }));
  await withTools(world, { meaning: true, model: hub.model });
  hub.stallAt = 100_000;
  const { state, search } = await open(world);
  const waiting = search();
  await expect.poll(state).toMatchObject({ tag: 'downloading' });
  world.settings({ search: { meaning: false, model: hub.model } });
  expect(await waiting).toEqual(BY_WORDS);
});

test('after a failed download searches go by words, and the hub is left alone for a while', async ({
  world,
}) => {
  const hub = await serveEmbedder(world);
  await withTools(world, { meaning: true, model: hub.model });
  hub.status = 503;
  const { state, search } = await open(world);
  expect(await search()).toEqual(BY_WORDS);
  expect((await state()).problem.message).toMatch(/did not give the model \(HTTP 503\)/);
  hub.status = undefined;
  expect([await search(), hub.asked]).toEqual([BY_WORDS, []]);

  vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 600_000);
  world.defer(() => vi.restoreAllMocks());
  expect([await search(), await state()]).toEqual([BY_MEANING, { tag: 'ready' }]);
});

test('a file is used only if it has the known checksum, whatever the hub says, and is checked again on disk', async ({
  world,
}) => {
  const real = tinyEmbedder();
  const hub = await serveEmbedder(world, { ...real, weights: Buffer.from(real.weights).fill(1, 200, 204) });
  await withTools(world, { meaning: true, model: real.model });
  const file = join(world.home, 'search', real.model.commit, real.model.weights.file);
  const first = await open(world);
  expect([await first.search(), (await first.state()).problem.code]).toEqual([BY_WORDS, 'bad_checksum']);
  expect([existsSync(file), hub.offsets]).toEqual([false, [0]]);
  await first.host.close();

  await serveEmbedder(world, real);
  world.write(file, Buffer.from(real.weights).fill(1, 200, 204));
  const { request, state, search } = await open(world);
  expect(await search()).toEqual(BY_WORDS);
  expect((await state()).problem).toMatchObject({
    message: `${file} does not match its checksum.`,
    detail: expect.stringContaining('It was deleted'),
  });
  await request('meaning.switch', { isOn: true });
  expect([await search(), readFileSync(file)]).toEqual([BY_MEANING, real.weights]);
});

test('a folder is verified and never changed, and what is wrong with it is named', async ({ world }) => {
  const { weights, tokenizer, model } = tinyEmbedder();
  await withTools(world, { model });
  const { host, request, state, search } = await open(world);
  const folder = join(world.userHome, 'saved');
  const outcome = async () => {
    await request('meaning.switch', { isOn: true, folder });
    return [await search(), (await state()).problem?.message];
  };
  expect(await outcome()).toEqual([BY_WORDS, `There is no folder ${folder}.`]);
  world.write('saved/tokenizer.json', tokenizer);
  expect(await outcome()).toEqual([BY_WORDS, `${folder} has no onnx/model.onnx.`]);
  const file = world.write('saved/model.onnx', 'version https://git-lfs.github.com/spec/v1');
  expect(await outcome()).toEqual([BY_WORDS, `${file} does not match its checksum.`]);
  expect([(await state()).problem.detail, existsSync(file)]).toEqual([
    expect.stringContaining(model.commit),
    true,
  ]);
  world.write(file, weights);
  expect(await outcome()).toEqual([BY_MEANING, undefined]);
  await request('meaning.remove');
  expect(existsSync(file)).toBe(true);

  world.settings({ search: embedderInFolder(world, tinyEmbedder({ weights: Buffer.from('A poem.') })) });
  host.config.reload();
  expect([await search(), (await state()).problem.code]).toEqual([BY_WORDS, 'not_a_model']);

  const astray = { ...model, weights: { ...model.weights, file: '../model.onnx' } };
  world.settings({ search: { meaning: true, model: astray } });
  host.config.reload();
  expect([await search(), await state()]).toEqual([BY_WORDS, undefined]);
  expect(host.workspace().warnings).toEqual([
    expect.stringContaining('"search.model.weights.file" must be a path inside the repository.'),
  ]);
});

test('the built command line and a headless core search by meaning, and say when they cannot', async ({
  world,
}) => {
  const hub = await serveEmbedder(world);
  await withTools(world, { meaning: true, model: hub.model });
  const search = async () => {
    const { code, json, stderr } = await runCli(world, ['search', QUERY, '--json'], { direct: true });
    return [code, json.map(({ name }) => name), stderr];
  };
  hub.status = 404;
  expect(await search()).toEqual([
    0,
    BY_WORDS,
    expect.stringMatching(/Warning: This search went by words alone.*HTTP 404/),
  ]);
  hub.status = undefined;
  const both = await Promise.all([search(), search()]);
  expect(both.map(([, names]) => names)).toEqual([BY_MEANING, BY_MEANING]);
  expect(both.join()).toContain('Downloading the model for search by meaning: acme/topics');
  expect(hub.offsets).toEqual([0]);

  world.settings({ search: { meaning: true, model: hub.model }, clients: { codex: { tools: 'search' } } });
  const { structuredContent } = await (await startClient(world)).call('search_tools', { query: QUERY });
  expect(structuredContent.tools.map(({ name }) => name)).toEqual(['sky__outlook', 'sky__zoo']);
  expect((await statusOf(world)).core.kind).toBe('headless');
});
