import { expect } from 'vitest';
import { openHost } from '#fixtures/host.ts';
import { openInstalls } from '#fixtures/install.ts';
import { embedderInFolder, storedVectors } from '#fixtures/meaning.ts';
import { startModel } from '#fixtures/model.ts';
import { npmListing, startRegistry } from '#fixtures/registry.ts';
import { remoteLabs } from '#fixtures/servers.ts';
import { skillText } from '#fixtures/skills.ts';
import { test } from '#fixtures/test.ts';
import { DEFAULT_MODEL, understands } from './model.ts';

const tool = (name, description) => ({ name, description, inputSchema: { type: 'object' } });
const SKY = [
  tool('outlook', 'Gives the weather forecast.'),
  tool('umbrella', 'Refunds a bill.'),
  tool('zoo', 'Counts otters.'),
];

async function setUp(world, tools = { sky: SKY, memory: [tool('add_node', 'Adds to the graph.')] }) {
  const { definitions } = await remoteLabs(world, tools);
  world.sources(definitions);
  const host = openHost(world);
  await host.sources.connectAll();
  const search = async (query, sources = host.sources.all) =>
    (await host.finder.search(sources, query, 5))
      .filter(({ source }) => source.kind !== 'docs')
      .map((item) => item.tool.name);
  return { host, search };
}

test('finds by meaning what words miss, and still by words what the model does not know', async ({
  world,
}) => {
  const { host, search } = await setUp(world);
  expect(await search('rain')).toEqual([]);
  expect(host.meaning.begun).toBeUndefined();

  world.settings({ search: embedderInFolder(world) });
  host.config.reload();
  expect(await search('rain')).toEqual(['outlook', 'umbrella']);
  expect(await search('remember my preference')).toEqual(['add_node']);
  expect(await search('otter')).toEqual(['zoo']);
  expect((await search('rain otters')).toSorted()).toEqual(['outlook', 'umbrella', 'zoo']);
  for (const query of ['', 'zebra', '(*[\\', 'zebra '.repeat(1e6)]) expect(await search(query)).toEqual([]);

  expect(await search('umbrella'), 'An exact name').toEqual(['umbrella', 'outlook']);
  expect(await search('rain memory', [host.sources.find('memory')])).toEqual(['add_node']);
  world.write('.tributary/sources/sky/permissions.json', { blockedTools: ['outlook'] });
  expect(await search('rain')).toEqual(['umbrella']);
});

test('a change embeds only what changed, a restart nothing, and damaged vectors are made again', async ({
  world,
}) => {
  world.settings({ search: embedderInFolder(world) });
  const { host, search } = await setUp(world);
  await search('rain');
  const { made } = storedVectors(world);

  await host.use('sky', 'zoo', { tools: [...SKY, tool('snap', 'Takes a photo.')] });
  await expect.poll(() => search('picture')).toEqual(['snap']);
  expect(storedVectors(world).made).toBe(made + 1);
  await host.close();

  const afresh = async () => {
    const next = openHost(world, { role: 'command' });
    const [best] = await next.finder.search(next.sources.all, 'picture', 1);
    await next.close();
    return best.tool.name;
  };
  expect([await afresh(), storedVectors(world).made]).toEqual(['snap', made + 1]);
  world.write('.tributary/search/vectors.db', 'No database. '.repeat(1000));
  expect([await afresh(), storedVectors(world).made]).toEqual(['snap', made + 1]);
});

test('the model finds tools and skills by meaning, and so does a script', async ({ world }) => {
  const model = await startModel(world);
  world.settings({ ...JSON.parse(world.read('.tributary/settings.json')), search: embedderInFolder(world) });
  world.write('.agents/skills/scribe/SKILL.md', skillText('scribe', 'How to write minutes.'));
  world.write('.agents/skills/other/SKILL.md', skillText('other', 'How to send an invoice.'));
  const { host } = await setUp(world);
  const calls = [
    { name: 'search_tools', args: { query: 'gathering rain' } },
    { name: 'exec', args: { code: 'return (await tools.search({ query: "rain" }))[0]' } },
  ];
  model.script({ calls }, { text: 'Done.' });
  await (
    await host.say('Go')
  ).done;
  const [found, scripted] = model.requests.at(-1).results;
  expect(found).toMatch(/^Found:\n- mcp__sky__outlook[^]*The skill scribe,/);
  expect(found).not.toContain('The skill other');
  expect(scripted).toContain('outlook');
});

test('a search of the registry goes by meaning only where no server has all of the words', async ({
  world,
}) => {
  const listed = (name, description) => ({ ...npmListing(name, '1.0.0'), description });
  await startRegistry(world, [
    listed('a', 'Zebra, zebra, zebra.'),
    listed('b', 'Tells a zebra of the weather, at some length.'),
    listed('c', 'The old forecast for a zebra.'),
  ]).then((registry) => registry.mark('io.github.acme/c', 'deprecated'));
  const { host, search } = openInstalls(world);
  const names = async (query) => (await search(query)).hits.map(({ name }) => name.split('/')[1]);
  expect([await names('zebra umbrella'), await names('recollect')]).toEqual([['a', 'b', 'c'], []]);

  world.settings({ ...JSON.parse(world.read('.tributary/settings.json')), search: embedderInFolder(world) });
  host.config.reload();
  expect(await names('zebra weather')).toEqual(['b']);
  expect(host.meaning.begun).toBeUndefined();
  expect(await names('zebra umbrella')).toEqual(['b', 'a', 'c']);
  expect((await search('recollect')).hits).toMatchObject([{ title: 'Memory', isWellKnown: true }]);
});

test('the default model is not asked about a script that it cannot read', () => {
  const other = { weights: { sha256: 'other' } };
  const queries = ['résumé 2026', '查询 PDF 文件的内容', 'отправить письмо', '42'];
  expect(queries.map((query) => understands(DEFAULT_MODEL, query))).toEqual([true, false, false, false]);
  expect(queries.map((query) => understands(other, query))).toEqual([true, true, true, false]);
});
