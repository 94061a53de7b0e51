import { expect } from 'vitest';
import { runCli } from '#fixtures/cli.ts';
import { openHost } from '#fixtures/host.ts';
import { localLab, remoteLab, remoteLabs } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';

const tool = (name, description, properties) => ({
  name,
  description,
  inputSchema: { type: 'object', properties },
});

const TOOLS = {
  GitHub: [
    tool('listPullRequests', 'Gives them, newest first.'),
    tool('parseHTMLDocument'),
    tool('search', 'Looks through code.'),
    tool('search_search_history', 'Search the search history of every search.'),
    tool('get_file', 'Downloads one.'),
    tool('do', 'A name that is a stop word.'),
  ],
  drive: [
    tool('get_file', 'Downloads one.'),
    tool('t1', 'Schedules a meeting.'),
    tool('t2', '查询城市的天气预报'),
    tool('t3', '電車の時刻表を調べます'),
    tool('t4', 'ค้นหาร้านอาหารใกล้เคียง'),
    tool('t5', 'Écrit un résumé.'),
    tool('t6', 'Converts.', { unit: { enum: ['fahrenheit'] } }),
    tool('t7', '파일을 삭제합니다'),
  ],
};

async function setUp(world) {
  const { definitions } = await remoteLabs(world, TOOLS);
  world.sources(definitions);
  const host = openHost(world);
  await host.sources.connectAll();
  const search = async (query, limit = 20) =>
    (await host.finder.search(host.sources.all, query, limit)).map(({ qualifiedName }) =>
      qualifiedName.slice(5),
    );
  return { host, search };
}

test('ranks split identifiers, stems, accents, parameters and scripts without spaces, and exact names first', async ({
  world,
}) => {
  const { search } = await setUp(world);
  const best = {
    'pull request': 'github__listPullRequests',
    'html parsing': 'github__parseHTMLDocument',
    'scheduling meetings': 'drive__t1',
    明天天气怎么样: 'drive__t2',
    城: 'drive__t2',
    時刻表: 'drive__t3',
    ร้านอาหาร: 'drive__t4',
    RESUME: 'drive__t5',
    fahrenheit: 'drive__t6',
    '파일 삭제': 'drive__t7',
    search: 'github__search',
    ' Search ': 'github__search',
    do: 'github__do',
    'get_file on drive': 'drive__get_file',
    'github get_file': 'github__get_file',
    mcp__drive__t6: 'drive__t6',
  };
  for (const [query, name] of Object.entries(best)) expect.soft((await search(query))[0], query).toBe(name);
  for (const query of ['', 'the', '(*[\\', 'zebra '.repeat(1e6)]) expect(await search(query)).toEqual([]);
});

test('follows the lists and the rules, and keeps to the wording that was accepted', async ({ world }) => {
  const lab = await remoteLab(world, { tools: [tool('look', 'Finds otters.')] });
  world.sources({ lab: { url: lab.url } });
  const host = openHost(world);
  await host.settled('lab');
  const search = async (query) =>
    (await host.finder.search(host.sources.all, query, 5)).map((item) => item.tool.name);
  expect(await search('otter')).toEqual(['look']);

  await host.use('lab', 'look', { tools: [tool('look', 'Finds badgers.'), tool('feed', 'Feeds otters.')] });
  await expect.poll(() => search('feed otter')).toEqual(['feed', 'look']);
  expect(await search('badger')).toEqual([]);
  world.write('.tributary/sources/lab/permissions.json', { blockedTools: ['feed'] });
  expect(await search('feed')).toEqual([]);
});

test('tributary search ranks the same way', async ({ world }) => {
  const { search } = await setUp(world);
  const { json } = await runCli(world, ['search', 'download a file', '--limit', '2', '--json']);
  expect(json.map(({ qualifiedName }) => qualifiedName.slice(5))).toEqual(await search('download a file', 2));
  expect(json).toContainEqual({ slug: 'drive', name: 'get_file', qualifiedName: 'mcp__drive__get_file' });
  expect((await runCli(world, ['search', 'x', '--limit', '0'])).code).toBe(2);
});

test('tributary search starts only the sources that have never listed their tools', async ({ world }) => {
  const lab = localLab(world);
  world.sources({
    lab: lab.definition,
    slow: { ...localLab(world, { never: true }).definition, startup_timeout_ms: 300 },
  });
  for (let round = 0; round < 2; round++) {
    expect(await runCli(world, ['search', 'typed'])).toMatchObject({
      code: 0,
      stdout: 'lab typed  The typed tool.\n',
      stderr: expect.stringContaining('Warning: slow:'),
    });
  }
  expect(lab.pids()).toHaveLength(1);
});
