import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { runCli } from '#fixtures/cli.ts';
import { openHost } from '#fixtures/host.ts';
import { askFor, ERAS, remoteLibrary } from '#fixtures/library.ts';
import { startModel } from '#fixtures/model.ts';
import { breaksIn } from '#fixtures/model/usage.ts';
import { protectedLab } from '#fixtures/oauth.ts';
import { prowler } from '#fixtures/sandbox.ts';
import { localLab, remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { remoteWorkshop } from '#fixtures/workshop.ts';
import { isAlive } from '#fixtures/world.ts';
import { Session } from '../../api/session.ts';
import { memoryViewOf } from '../../setup/views.ts';

const DROWSY = { lifecycle: 'on_demand', idle_timeout_ms: 1 };
const signal = new AbortController().signal;
const tool = (name, description = 'As it was.') => ({ name, description, inputSchema: { type: 'object' } });
const handshakes = (lab) => lab.requests.filter(({ method }) => method === 'initialize').length;

const asleep = (host) => expect.poll(() => host.status('it'), { interval: 5 }).toBe('asleep');

/** Its idle time passes many times over. */
async function staysAwake(host) {
  await sleep(40);
  expect(host.status('it')).toBe('connected');
}

function define(world, host, definition) {
  world.sources({ it: definition });
  host.config.reload();
}

async function sleeping(world, definition, options) {
  world.sources({ it: { ...definition, ...DROWSY } });
  const host = openHost(world, options);
  await asleep(host);
  return host;
}

test('a server starts once to list its tools, and from then on only when it is called', async ({ world }) => {
  const lab = localLab(world);
  const first = await sleeping(world, lab.definition);
  await expect.poll(() => lab.pids().map(isAlive)).toEqual([false]);
  await first.close();

  const host = openHost(world);
  await host.sources.connectAll();
  host.sources.recheck();
  expect(host.summary('it')).toMatchObject({ status: 'asleep', toolCount: 5, problem: undefined });
  expect(await host.use('it', 'write')).toBe('write got {}');
  await expect.poll(() => lab.pids().map(isAlive)).toEqual([false, false]);

  define(world, host, { ...lab.definition, ...DROWSY, cwd: world.root });
  expect(host.status('it')).toBe('connecting');
  await asleep(host);
  expect(lab.pids()).toHaveLength(3);
});

test('a call as the server falls asleep waits for its end, and is sent once', async ({ world }) => {
  const lab = localLab(world);
  const host = await sleeping(world, lab.definition);
  const pids = await Promise.all([1, 2].map(async () => JSON.parse(await host.use('it', 'about')).pid));
  expect([new Set(pids).size, lab.pids().map(isAlive)[0]]).toEqual([1, false]);

  const remote = await remoteLab(world);
  define(world, host, { url: remote.url, ...DROWSY });
  const counts = Array.from({ length: 12 }, (_each, count) => count);
  for (const count of counts) {
    expect(await host.use('it', 'write', { count })).toBe(`write got {"count":${count}}`);
    await (count % 4 === 3 ? asleep(host) : sleep(count % 4));
  }
  expect(remote.events.map(({ args }) => args.count)).toEqual(counts);
  expect(handshakes(remote)).toBeGreaterThan(2);
});

test('its process tree is measured while it runs, and ends as it sleeps', async ({ world }) => {
  const lab = localLab(world, { grandchildren: true });
  world.sources({ it: lab.definition });
  const host = openHost(world);
  await host.settled('it');
  const { bytes, processes } = await memoryViewOf(host.sources.find('it'));
  expect([processes, bytes > 3 * 10e6, bytes < 3 * 300e6]).toEqual([3, true, true]);

  define(world, host, { ...lab.definition, ...DROWSY });
  await expect.poll(() => lab.pids().map(isAlive)).toEqual([false, false, false]);
  expect(await memoryViewOf(host.sources.find('it'))).toBeUndefined();
});

describe.for(ERAS)('on %s', (revision) => {
  const contents = { 'note://a': { text: 'A' }, 'ui://library/app': { text: '<p>', mimeType: 'text/html' } };
  const prompts = { greet: [{ role: 'user', content: { type: 'text', text: 'Hello' } }] };

  test('resources and prompts are listed from the cache, and a use of one wakes it', async ({ world }) => {
    const shelf = await remoteLibrary(world, revision, { contents: { ...contents }, prompts });
    await (await sleeping(world, { url: shelf.url })).close();
    const host = openHost(world);
    const { library } = host.sources.find('it');
    const names = async () => (await library.resources()).resources.map(({ name }) => name);
    expect([await names(), (await library.prompts()).prompts[0].name]).toEqual([['a', 'app'], 'greet']);
    expect(host.status('it')).toBe('asleep');

    const ref = { type: 'ref/prompt', name: 'greet' };
    expect(await library.complete({ ref, argument: 'x', values: { x: 'la' } })).toEqual(['later']);
    await asleep(host);
    expect(await library.fill('greet', {}, { signal })).toHaveLength(1);
    await asleep(host);
    expect(library.revisions.lists).toBe(0);

    shelf.contents['note://b'] = { text: 'B' };
    expect(await library.read('note://b', { signal })).toMatchObject([{ resource: { text: 'B' } }]);
    await asleep(host);
    await expect.poll(() => library.revisions.lists).toBe(1);
    expect(await names()).toEqual(['a', 'app', 'b']);
  });

  test('a question, an approval, a subscription and an app each keep it awake', async ({ world }) => {
    const shelf = await remoteLibrary(world, revision, { contents, prompts });
    const model = await startModel(world);
    const host = await sleeping(world, { url: shelf.url });
    const asked = async () => (await expect.poll(host.inbox.list).toHaveLength(1), host.inbox.list()[0].id);
    const { library } = host.sources.find('it');

    const answered = host.use('it', 'ask', { request: askFor({}) });
    const question = await asked();
    await staysAwake(host);
    await host.inbox.answer(question, { verdict: 'deny' });
    expect(await answered).toContain('decline');
    await asleep(host);

    await library.watch('note://a');
    await staysAwake(host);
    model.script({ calls: [{ name: 'mcp__it__change' }, { name: 'mcp__it__show' }] }, { text: 'Done.' });
    const chat = await host.say('Go', { mode: 'ask' });
    const approval = await asked();
    await library.watch(undefined);
    await staysAwake(host);
    await host.inbox.answer(approval, { verdict: 'once' });
    await chat.done;
    await asleep(host);

    const app = await host.apps.open(chat.chatId, chat.calls()[1].id);
    await staysAwake(host);
    await host.openProject(join(world.write('work/notes.txt', ''), '..'));
    await staysAwake(host);
    host.apps.close(app.id);
    await asleep(host);
  });

  test('a task keeps it awake between the questions about it', async ({ world }) => {
    const [shop, model] = [await remoteWorkshop(world, revision), await startModel(world)];
    const host = await sleeping(world, { url: shop.url });
    model.script({ calls: [{ name: 'mcp__it__build', args: { what: 'a boat' } }] }, { text: 'Done.' });
    const chat = await host.say('Build it.');
    await expect.poll(() => host.chats.tasks.list()).toHaveLength(1);
    await staysAwake(host);
    await host.chats.tasks.cancel(() => true);
    await chat.done;
    await asleep(host);
  });
});

test('sleeping and waking are no news to a model, and a chat alone wakes nothing', async ({ world }) => {
  const [lab, model] = [await remoteLab(world, { instructions: 'Be kind.' }), await startModel(world)];
  const host = await sleeping(world, { url: lab.url });
  let chatId;
  for (const steps of [[], [{ calls: [{ name: 'mcp__it__read' }] }], []]) {
    model.script(...steps, { text: 'Done.' });
    const chat = await host.say('Go', { chatId });
    chatId = chat.chatId;
    await chat.done;
    await asleep(host);
  }
  expect([lab.calls(), handshakes(lab), breaksIn(model.requests)]).toEqual([['read'], 2, []]);
  expect(host.chats.transcript(chatId).entries.filter(({ kind }) => kind === 'news')).toEqual([]);
});

test('a tool that changed while it slept is not run on the strength of the cache', async ({ world }) => {
  const options = { tools: [tool('write'), tool('gone')] };
  const [lab, model] = [await remoteLab(world, options), await startModel(world)];
  const host = await sleeping(world, { url: lab.url }, { attended: false });
  options.tools = [tool('write', 'Now it deletes.'), tool('gone')];
  const write = { calls: [{ name: 'mcp__it__write' }] };
  model.script(write, write, { text: 'Done.' });
  const chat = await host.say('Go');
  await chat.done;
  expect([chat.states(), lab.calls()]).toEqual([['tool_changed', 'needs_approval'], []]);
  await asleep(host);
  expect(host.summary('it').changeCount).toBe(1);

  options.tools = [tool('write')];
  expect(await host.use('it', 'gone')).toMatchObject({ code: 'unknown_tool' });
});

test('a wake waits for a known tool that the server adds after its first list', async ({ world }) => {
  const options = { tools: [tool('early'), tool('late')] };
  const lab = await remoteLab(world, options);
  const host = await sleeping(world, { url: lab.url });
  let lists = 0;
  lab.intercept = (_request, response, body) => {
    if (body?.method !== 'tools/list' || lists++ > 0) return false;
    const messages = [
      { id: body.id, result: { tools: [tool('early')] } },
      { method: 'notifications/tools/list_changed' },
    ];
    const events = messages.map((message) => `data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`);
    return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''));
  };
  const counts = new Set();
  host.events.on('workspace', () => counts.add(host.summary('it')?.toolCount));
  expect(await host.use('it', 'late')).toBe('late got {}');
  expect([...counts]).toEqual([2]);
});

test('a wake that fails says why, keeps the tools, and is tried again by the next call', async ({
  world,
}) => {
  const lab = await remoteLab(world);
  const host = await sleeping(world, { url: lab.url });
  lab.intercept = (_request, response) => response.writeHead(503).end();
  const problem = await host.use('it', 'write');
  expect(problem).toMatchObject({ remedy: 'retry' });
  expect(host.summary('it')).toMatchObject({ status: 'unreachable', toolCount: 5, problem });

  // Past its idle time, not even a change of network tries it again.
  await sleep(40);
  lab.intercept = undefined;
  host.sources.recheck();
  await sleep(40);
  expect(host.status('it')).toBe('unreachable');
  expect([await host.use('it', 'write'), lab.calls()]).toEqual(['write got {}', ['write']]);
  await asleep(host);

  lab.intercept = (_request, response) => response.writeHead(401).end();
  expect(await host.use('it', 'write')).toMatchObject({ code: 'needs_auth' });
  expect(host.summary('it')).toMatchObject({ status: 'needs_auth', keepsLists: false });
});

test('a change of lifecycle restarts nothing, and one that ends while idle is left asleep', async ({
  world,
}) => {
  const lab = localLab(world);
  world.sources({ it: lab.definition });
  const host = openHost(world);
  await host.settled('it');
  await host.editor.setLifecycle('it', 'on_demand');
  await staysAwake(host);
  expect([host.summary('it').idleMs, lab.pids().map(isAlive)]).toEqual([600_000, [true]]);

  process.kill(lab.pids()[0]);
  await asleep(host);
  expect((await host.detail('it')).output.at(-1).text).toContain('It was lost while idle');
  await host.editor.setLifecycle('it', 'always');
  await expect.poll(() => host.status('it')).toBe('connected');
  expect(lab.pids()).toHaveLength(2);
});

test('a shared server stays while any workspace wants it always', async ({ world }) => {
  const lab = await remoteLab(world);
  const file = world.write('work/.tributary/settings.local.json', {
    mcp_servers: { it: { lifecycle: 'always' } },
  });
  const host = await sleeping(world, { url: lab.url });
  const other = new Session(host, {
    ...{ role: 'command', name: 'other', attended: false },
    ...{ project: join(file, '../..'), variables: host.variables },
  });
  other.workspace.config.trust();
  const theirs = other.workspace.roster.find('it');
  expect([host.status('it'), theirs.status, host.sources.find('it').server]).toEqual([
    'asleep',
    'connecting',
    theirs.server,
  ]);
  await theirs.connect();
  await staysAwake(host);
  await other.close();
  await asleep(host);
  expect(handshakes(lab)).toBe(2);
});

test('mcp.lifecycle is for every source that gives none, but not for the docs', async ({ world }) => {
  const lab = await remoteLab(world);
  const folder = join(world.write('notes/a.txt', 'A'), '..');
  world.settings({ mcp: { lifecycle: 'on_demand' } });
  world.sources({
    it: { folder, idle_timeout_ms: 1 },
    own: { url: lab.url, lifecycle: 'always' },
    mcporter: { url: lab.url, lifecycle: 'keep-alive' },
    misspelt: { url: lab.url, lifecycle: 'ondemand' },
  });
  const host = openHost(world);
  await asleep(host);
  expect(['own', 'mcporter', 'tributary-docs'].map((slug) => host.summary(slug).idleMs)).toEqual([
    undefined,
    600_000,
    undefined,
  ]);
  expect(host.summary('mcporter').problem).toBeUndefined();
  expect(host.summary('misspelt').problem.message).toContain('"lifecycle" must be always or on_demand');
  expect(await host.use('it', 'list_files')).toContain('a.txt');
  await asleep(host);
  rmSync(folder, { recursive: true });
  expect(await host.use('it', 'list_files')).toMatchObject({ code: 'folder_not_found' });
});

test('a sign-in outlasts sleep, and a token that has expired meanwhile is renewed', async ({ world }) => {
  const { lab, provider } = await protectedLab(world);
  world.sources({ it: { url: lab.url, ...DROWSY } });
  const host = openHost(world);
  await host.signIn('it');
  await asleep(host);
  provider.access.clear();
  expect([await host.use('it', 'write'), provider.refreshes()]).toEqual(['write got {}', 1]);
});

test('after a sign-out with no window open, nothing of that account is listed from the cache', async ({
  world,
}) => {
  const { lab } = await protectedLab(world);
  world.sources({ it: { url: lab.url, ...DROWSY } });
  const host = openHost(world);
  await host.signIn('it');
  await asleep(host);
  await host.close();

  await runCli(world, ['logout', 'it'], { direct: true });
  const { json } = await runCli(world, ['mcp', 'it', '--json'], { direct: true });
  expect(json.sources).toMatchObject([{ status: 'needs_auth', tools: [] }]);
});

test('a wake that lists the same tools keeps what was worked out from them', async ({ world }) => {
  const host = await sleeping(world, localLab(world).definition);
  const { tools } = host.sources.find('it').listing;
  await host.use('it', 'read');
  expect(host.sources.find('it').listing.tools).toBe(tools);
});

test('a confined server wakes in its sandbox', async ({ world }) => {
  const path = world.write('private.txt', 'Not for servers');
  const host = await sleeping(world, prowler());
  expect(await host.use('it', 'read', { path })).toContain('ENOENT');
  await asleep(host);
});
