import { expect } from 'vitest';
import { MANY_TOOLS } from '#fixtures/catalog.ts';
import { openHost } from '#fixtures/host.ts';
import { startModel } from '#fixtures/model.ts';
import { startOllama } from '#fixtures/model-servers.ts';
import { remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { sendJson } from '#fixtures/world.ts';

/** It is named only in settings.json, as one on another computer would be. */
async function setUp(world, options) {
  const ollama = await startOllama(world, ['small', 'large'], { isUsual: false, ...options });
  ollama.contexts.large = 65_536;
  ollama.otherwise = { text: 'Done.' };
  world.settings({ model: ollama.settings });
  world.sources({ north: { url: (await remoteLab(world, { tools: MANY_TOOLS.north.slice(0, 40) })).url } });
  return { ollama, host: openHost(world) };
}

test("a model's true context is learnt when it is used and when it changes, and holds for no other", async ({
  world,
}) => {
  const { ollama, host } = await setUp(world);
  const { chatId, done } = await host.say('Go');
  await done;
  const limitAfter = async (more) => {
    await (
      await host.say('Go', { chatId, ...more })
    ).done;
    return (await host.chats.usage({ chatId, mode: 'execute' })).limit;
  };
  expect(await limitAfter()).toBe(4096);
  ollama.contexts.small = 8192;
  expect(await limitAfter()).toBe(8192);
  expect(await limitAfter({ model: { ...ollama.settings, id: 'large' } })).toBe(65_536);
  expect(ollama.requests.at(-1).tools.length).toBeGreaterThan(40);
  ollama.contexts.small = 4096;
  expect(await limitAfter({ model: ollama.settings })).toBe(4096);
  expect(ollama.cut).toBe(0);
});

test('a larger context in the settings does not count', async ({ world }) => {
  const { ollama, host } = await setUp(world);
  world.settings({ model: { ...ollama.settings, contextTokens: 32_768 } });
  host.config.reload();
  expect((await host.models.open()).context).toBe(4096);
});

test('a model that is loaded under the name of another with the same weights has that context', async ({
  world,
}) => {
  const { ollama, host } = await setUp(world);
  ollama.contexts['large+tuned'] = ollama.contexts.large;
  for (const id of ['small', 'large']) await host.models.open({ ...ollama.settings, id });
  expect(await host.models.open({ ...ollama.settings, id: 'large+tuned' })).toMatchObject({
    context: 65_536,
    isAssumed: false,
  });
});

test.for([
  ['though our estimate says not', {}],
  ['which Ollama does not tell', { keepsLoaded: false }],
])('a prompt that is over the context, %s, is never sent', async ([, options], { world }) => {
  const { ollama, host } = await setUp(world, options);
  const { problem } = await (await host.say('1234567890'.repeat(450))).done;
  expect([problem.code, ollama.cut]).toEqual(['context_overflow', 0]);
});

test('a model without tools goes on without them, says so once, and sees what another model found', async ({
  world,
}) => {
  const { ollama, host } = await setUp(world, { withoutTools: ['small'] });
  ollama.script({ calls: [{ name: 'mcp__north__get_ticket', args: { id: 'T9' } }] });
  const { chatId, done } = await host.say('Go', { model: { ...ollama.settings, id: 'large' } });
  await done;
  for (const text of ['And now?', 'And then?'])
    expect(await (await host.say(text, { chatId, model: ollama.settings })).done).toEqual({ tag: 'done' });
  const { body, text } = ollama.requests.at(-1);
  expect([
    body.tools,
    text.includes('tool_calls'),
    text.includes('get_ticket got'),
    ollama.refusals.length,
  ]).toEqual([undefined, false, true, 1]);
  expect(host.chats.transcript(chatId).entries.filter(({ kind }) => kind === 'notice')).toEqual([
    { kind: 'notice', text: 'This model does not take tools, so the chat goes on without its sources.' },
  ]);
});

test.for([
  ['llama-server', '/props', { default_generation_settings: { n_ctx: 12_288 } }],
  ['vLLM', '/v1/models', { data: [{ id: 'scripted', max_model_len: 12_288 }] }],
])('%s is asked for its context too', async ([, path, reply], { world }) => {
  await startModel(world, {
    intercept: ({ url }, response) => url === path && (sendJson(response, 200, reply), true),
  });
  expect(await openHost(world).models.open()).toMatchObject({ context: 12_288, isAssumed: false });
});
