import { expect } from 'vitest';
import { runCli } from '#fixtures/cli.ts';
import { openHost } from '#fixtures/host.ts';
import { quoteResult, startModel } from '#fixtures/model.ts';
import { test } from '#fixtures/test.ts';

test.for([
  ['why is my server unreachable?', 'When a source is unreachable'],
  ['where are my tokens stored', 'Where tokens and secrets are kept'],
  ['env_allowlist', "A server's environment"],
  ['move the home folder', 'TRIBUTARY_HOME'],
  ['how do I block a tool', 'blockedTools'],
])('a search for %j finds %j', async ([query, words], { world }) => {
  expect(await openHost(world).use('tributary-docs', 'search_docs', { query })).toContain(words);
});

test('the agent has the docs even in Explore with every other source turned off', async ({ world }) => {
  const model = await startModel(world);
  world.settings({ model: model.settings, mcp: { enabled: false } });
  model.script(
    { calls: [{ name: 'mcp__tributary-docs__read_doc', args: { page: 'sources.md' } }] },
    quoteResult,
  );
  const chat = await openHost(world).say('Help', { mode: 'explore' });
  await chat.done;
  expect(chat.answer()).toContain('# Sources');
});

test('the built command has them bundled, and reads nothing else', async ({ world }) => {
  const read = (page) => runCli(world, ['call', 'tributary-docs', 'read_doc', JSON.stringify({ page })]);
  expect((await read('permissions')).stdout).toContain('# Permissions');
  expect(await read('../package.json').then(({ code, stdout }) => [code, stdout])).toEqual([
    1,
    expect.stringContaining('The pages are:'),
  ]);
});
