import { beforeEach, expect, vi } from 'vitest';
import { openHost } from '#fixtures/host.ts';
import { startLmStudio, startOllama } from '#fixtures/model-servers.ts';
import { test } from '#fixtures/test.ts';
import { usualServers } from './usual-servers.ts';

/** A server has two seconds to answer, which a busy computer can miss. Here time passes only when a test says so. */
let deadlines;
const pass = (ms) => deadlines.filter(({ delay }) => delay <= ms).forEach(({ late }) => late.abort());

beforeEach(() => {
  deadlines = [];
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockImplementation((delay) => {
    const late = new AbortController();
    deadlines.push({ delay, late });
    return late.signal;
  });
  return () => timeout.mockRestore();
});

test("finds keys and then servers, and learns the context that a server's model really has", async ({
  world,
}) => {
  await startOllama(world, ['qwen3:8b']);
  await startLmStudio(world, 'gemma');
  world.env.GEMINI_API_KEY = 'a-key';
  const { models } = openHost(world);
  const [google, ollama, lmStudio] = await models.find();
  expect(google).toEqual({ name: 'Google', provider: 'google', baseUrl: '', keyVariable: 'GEMINI_API_KEY' });
  expect([ollama.name, lmStudio.name]).toEqual(['Ollama', 'LM Studio']);

  const contextOf = async (found, id, contextTokens) => {
    await models.save({ ...found, key: '', id, contextTokens });
    return (await models.open()).context;
  };
  expect(await contextOf(ollama, 'qwen3:8b')).toBe(4096);
  expect(await contextOf(ollama, 'qwen3:8b', '2000')).toBe(2000);
  expect(await contextOf(lmStudio, 'gemma')).toBe(8192);
  expect(await contextOf(lmStudio, 'not-loaded')).toBe(128_000);
});

test('finds a server though the HTTP client takes longer to load than a server has to answer', async ({
  world,
}) => {
  await startOllama(world, ['qwen3:8b']);
  vi.doMock('../../system/dispatcher.ts', (original) => original().finally(() => pass(2100)));
  world.defer(() => vi.doUnmock('../../system/dispatcher.ts'));
  expect(await openHost(world).models.find()).toMatchObject([{ name: 'Ollama' }]);
});

test('does not wait for a server that never answers', async ({ world }) => {
  world.env.LM_STUDIO_HOST = (await world.serve(() => pass(2100))).origin;
  expect(await openHost(world).models.find()).toEqual([]);
});

test('offers neither a server without models nor some other program on its port', async ({ world }) => {
  await startOllama(world, []);
  world.env.LM_STUDIO_HOST = (await world.serve((_request, response) => response.end('<html>'))).origin;
  expect(await openHost(world).models.find()).toEqual([]);
});

test.for([
  [undefined, 'http://127.0.0.1:11434'],
  ['0.0.0.0', 'http://127.0.0.1:11434'],
  [':8080', 'http://127.0.0.1:8080'],
  ['box.example:80', 'http://box.example'],
  ['[::1]', 'http://[::1]:11434'],
  ['https://box.example/', 'https://box.example'],
])('OLLAMA_HOST=%s means %s', ([host, origin]) => {
  expect(usualServers({ OLLAMA_HOST: host })[0].origin).toBe(origin);
});
