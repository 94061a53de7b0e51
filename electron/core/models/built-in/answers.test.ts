import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { generateText, streamText } from 'ai';
import { beforeAll, expect, vi } from 'vitest';
import { startCli } from '#fixtures/cli.ts';
import { TEMPLATE, tinyModel } from '#fixtures/gguf.ts';
import { openHost } from '#fixtures/host.ts';
import { test } from '#fixtures/test.ts';
import { isAlive } from '#fixtures/world.ts';
import { toProblem } from '#shared/failure.ts';
import { identify, treeOf } from '../../system/processes.ts';
import { Runner } from './runner.ts';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const ENDLESS = { says: ['On', ' and on. '], endless: true, trainedTokens: 1_000_000 };
/** Loading a model is seconds of computing, which a busy computer makes many times as long. */
const LOADED = { timeout: 240_000 };

// llama.cpp's threads spin while they wait for each other, so beside other tests a token can take a hundred times as
// long. A model's process inherits the cores that this one may use, and with one core it starts one thread.
beforeAll(() => {
  if (process.platform !== 'linux') return undefined;
  const taskset = (...cores) =>
    execFileSync('taskset', ['-cp', ...cores, String(process.pid)], { encoding: 'utf8' });
  const [allowed, first] = /(\d+)[\d,-]*$/m.exec(taskset());
  taskset(first);
  return () => void taskset(allowed);
});

function choose(world, model, settings) {
  world.settings({ model: { provider: 'local', id: '~/tiny.gguf', ...settings } });
  return world.write('tiny.gguf', tinyModel(model));
}

/** These tests start no server, so whatever descends from a host is its model's. */
async function below(pid = process.pid) {
  return (await treeOf([await identify(pid)])).map((info) => info.pid).filter((other) => other !== pid);
}

const problemOf = (promise) => promise.then(() => undefined, toProblem);

test('thinks, calls a tool without its optional arguments, and answers, though the result is an image', async ({
  world,
}) => {
  const call = { name: 'mcp__notes__read_file', args: { path: 'dot.png' } };
  choose(world, { says: ['<think>\n', 'I should look.', '\n</think>', 'One moment.'], call });
  world.write('notes/dot.png', Buffer.from(PIXEL, 'base64'));
  world.sources({ notes: { folder: '~/notes' } });
  const host = openHost(world);
  expect(await below()).toEqual([]);

  const chats = await Promise.all([host.say('Look'), host.say('Look too')]);
  for (const chat of chats) {
    expect(await chat.done).toEqual({ tag: 'done' });
    expect(chat.transcript().entries.flatMap((entry) => entry.parts ?? [])).toMatchObject([
      { kind: 'reasoning', text: 'I should look.' },
      { kind: 'text', text: 'One moment.' },
      { kind: 'call', args: call.args, state: { outcome: { result: { content: [{ type: 'image' }] } } } },
      { kind: 'text', text: 'The tool has answered.' },
    ]);
  }
  expect(await below()).toHaveLength(1);
  await host.close();
  expect(await below()).toEqual([]);
});

test('calls a tool though its template only lists them', async ({ world }) => {
  const template = `{% for tool in tools %}{{ tool | string }}{% endfor %}${TEMPLATE}`;
  const call = { name: 'mcp__notes__read_file', args: { path: 'a.txt' } };
  choose(world, { call, metadata: { 'tokenizer.chat_template': template } });
  world.write('notes/a.txt', 'Hello');
  world.sources({ notes: { folder: '~/notes' } });
  const chat = await openHost(world).say('Look');
  await chat.done;
  expect(chat.calls()).toMatchObject([{ args: call.args }]);
  expect(chat.answer()).toBe('The tool has answered.');
});

test('skips its thought as its template does, where an answer has no room for one', async ({ world }) => {
  const template = String.raw`${TEMPLATE}{% if enable_thinking is false %}{{ '<think>\n\n</think>\n' }}{% endif %}`;
  choose(world, {
    says: ['<think>\n', 'Hm.', '\n</think>', 'On reflection.'],
    metadata: { 'tokenizer.chat_template': template },
  });
  const { language: model } = await openHost(world).models.open();
  const ask = (maxOutputTokens) => generateText({ model, prompt: 'Hi', maxOutputTokens });
  expect(await ask(2000)).toMatchObject({ reasoningText: 'Hm.', text: 'On reflection.' });
  expect(await ask(100)).toMatchObject({ reasoningText: undefined, text: 'At once.' });
});

test("does not go on into another speaker's turn", async ({ world }) => {
  choose(world, { says: ['Let me see.', '<|im_start|>', 'user\nThe result: 42'] });
  const { language: model } = await openHost(world).models.open();
  expect((await generateText({ model, prompt: 'Hi' })).text).toBe('Let me see.');
});

test('can be stopped, also while it waits its turn, and survives a crash', async ({ world }) => {
  choose(world, ENDLESS, { contextTokens: 200_000 });
  const host = openHost(world);
  const first = await host.say('Talk');
  await expect.poll(first.answer, LOADED).toContain('On and on.');
  const waiting = await host.say('Talk');
  await host.chats.stop((id) => id === waiting.chatId);
  await host.chats.stop((id) => id === first.chatId);
  expect([await first.done, await waiting.done]).toEqual([{ tag: 'stopped' }, { tag: 'stopped' }]);
  expect(waiting.answer()).toBeUndefined();

  const doomed = await host.say('Talk');
  await expect.poll(doomed.answer, LOADED).toContain('On and on.');
  const next = await host.say('Talk');
  process.kill((await below())[0], 'SIGKILL');
  expect((await doomed.done).problem).toMatchObject({
    code: 'model_crashed',
    detail: expect.stringContaining('memory is short'),
    remedy: 'retry',
  });
  await expect.poll(next.answer, LOADED).toContain('On and on.');
});

test('keeps to the context that it was trained for, and to a limit on its output', async ({ world }) => {
  choose(world, { ...ENDLESS, trainedTokens: 600 });
  const host = openHost(world);
  const { context, language: model } = await host.models.open();
  expect([context, (await host.models.profile()).context]).toEqual([600, 600]);

  const short = await generateText({ model, prompt: 'A title', maxOutputTokens: 4 });
  expect(short).toMatchObject({ text: 'On and on. On and on. ', finishReason: 'length' });
  expect(short.usage.outputTokens).toBe(4);
  const unbounded = streamText({ model, prompt: 'Talk' });
  expect([await unbounded.finishReason, (await unbounded.usage).outputTokens]).toEqual(['length', 300]);

  for (const length of [500, 700]) {
    const problem = await problemOf(generateText({ model, prompt: 'x'.repeat(length) }));
    expect(problem.code).toBe('context_overflow');
  }
  expect((await (await host.say('Hello')).done).problem.code).toBe('context_overflow');
});

test("says when memory is short, and can have a block larger than Electron's allocator gives", async ({
  world,
}) => {
  choose(world, { heads: 256, trainedTokens: 100_000_000 }, { contextTokens: 4_000_000 });
  const host = openHost(world);
  const ask = async () => generateText({ model: (await host.models.open()).language, prompt: 'Hi' });
  expect(await problemOf(ask())).toMatchObject({ code: 'out_of_memory', remedy: 'open_settings' });
  expect(await below()).toEqual([]);

  await host.models.save({
    provider: 'local',
    id: '~/tiny.gguf',
    baseUrl: '',
    key: '',
    contextTokens: '17k',
  });
  expect((await ask()).text).toBe('Hello from a tiny model.');
});

test('leaves memory when it is idle', async ({ world }) => {
  const placement = { file: choose(world), contextTokens: 512 };
  const processFile = join(import.meta.dirname, 'process/main.ts');
  const runner = new Runner({ processFile, environment: async () => world.env, idleMs: 1 });
  world.defer(() => runner.close());
  const onDelta = vi.fn();
  await runner.ask(placement, { history: [{ type: 'user', text: 'Hi' }], tools: {} }, onDelta);
  expect(onDelta).toHaveBeenCalledWith({ kind: 'text', text: 'Hello' });
  await expect.poll(() => below()).toEqual([]);
});

test('answers on the command line, and does not outlive a command that is killed', async ({ world }) => {
  const call = { name: 'mcp__notes__list_files', args: {} };
  choose(world, { call });
  world.write('notes/a.txt', '');
  world.sources({ notes: { folder: '~/notes' } });
  expect(await startCli(world, ['ask', 'Hi']).done).toMatchObject({
    code: 0,
    stdout: 'The tool has answered.\n',
    stderr: expect.stringMatching(/^✓ notes · list_files \(.*\)\n$/),
  });

  choose(
    world,
    { call, afterTool: ['On', ' and on. ', 'On'], trainedTokens: 1e6 },
    { contextTokens: 200_000 },
  );
  const { child, output } = startCli(world, ['ask', 'Hi']);
  await expect.poll(() => output.stderr, LOADED).toContain('list_files');
  const [command, model] = await below(child.pid);
  process.kill(command, 'SIGKILL');
  expect(model).toBeDefined();
  await expect.poll(() => isAlive(model)).toBe(false);
});
