// The default model for search by meaning, through the built command line, on the protocol's own servers.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { DEFAULT_MODEL } from '../../electron/core/meaning/model.ts';
import { runCli } from '../fixtures/cli.ts';
import { serveEmbedder } from '../fixtures/meaning.ts';
import { startRegistry } from '../fixtures/registry.ts';
import { test } from '../fixtures/test.ts';
import { repo } from '../fixtures/world.ts';
import { peer } from './programs.ts';

const server = (name, ...args) => ({
  command: 'node',
  args: [join(repo, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});

function withServers(world) {
  world.sources({
    memory: server('memory'),
    files: server('filesystem', world.userHome),
    everything: server('everything'),
  });
  return async (query) => {
    const { json, stderr } = await runCli(world, ['search', query, '--limit', '3', '--json']);
    expect(stderr).not.toContain('Warning');
    return json.map(({ slug, name }) => `${slug} ${name}`);
  };
}

test('it is downloaded at its commit, and finds what words miss', async ({ world }) => {
  const [weights, tokenizer] = [DEFAULT_MODEL.weights, DEFAULT_MODEL.tokenizer].map(({ file }) =>
    readFileSync(peer(`embedder/${file}`)),
  );
  const hub = await serveEmbedder(world, { weights, tokenizer, model: DEFAULT_MODEL });
  const search = withServers(world);
  expect((await search('remember my preference')).join()).not.toContain('memory');

  world.settings({ search: { meaning: true } });
  expect((await search('remember my preference'))[0]).toMatch(/^memory /);
  expect(await search('make a folder')).toContain('files create_directory');
  expect(await search('what is 2 plus 3')).toContain('everything get-sum');
  expect((await search('read_file'))[0]).toBe('files read_file');
  expect(hub.offsets).toEqual([0]);
});

test('from a folder, it finds a well-known server by what it is for', async ({ world }) => {
  await startRegistry(world);
  const search = { meaning: true, folder: peer('embedder') };
  world.settings({ ...JSON.parse(world.read('.tributary/settings.json')), search });
  const { json } = await runCli(world, ['browse', 'charge a credit card', '--json']);
  expect(json.slice(0, 3).map(({ title }) => title)).toContain('Stripe');
});
