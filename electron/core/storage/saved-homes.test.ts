// Each folder in e2e/fixtures/homes is a home as one version of the database left it. None is ever edited.
// A name such as 6.1 is a later home with the same version of the database.
// Each is the one before, opened and used further. Its keychain.json, if any, holds what was in the keyring.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import keytar from 'keytar';
import { expect } from 'vitest';
import { openHost } from '#fixtures/host.ts';
import { startModel } from '#fixtures/model.ts';
import { EVERYTHING, remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { repo } from '#fixtures/world.ts';
import { digestOf } from '../system/files.ts';
import { openDatabase } from './database.ts';
import { createTaskStore } from './task-store.ts';

const HOMES = join(repo, 'e2e/fixtures/homes');

const VERSIONS = readdirSync(HOMES).map(Number);

async function openSaved(world, version) {
  cpSync(join(HOMES, String(version)), world.home, { recursive: true });
  for (const [owner, entries] of Object.entries(JSON.parse(world.read('.tributary/keychain.json') ?? '{}')))
    for (const { account, password } of entries)
      await keytar.setPassword(`Tributary ${digestOf(world.home).slice(0, 12)} ${owner}`, account, password);
  const host = openHost(world, { role: 'command', attended: false });
  return { host, chatNamed: (name) => host.chats.list().find(({ title }) => title === name) };
}

test("there is a saved home of today's version", ({ world }) => {
  const db = openDatabase(openHost(world).home);
  world.defer(() => db.close());
  expect(VERSIONS).toContain(db.prepare('PRAGMA user_version').get().user_version);
});

test.for(VERSIONS)('a home of version %s opens whole, and its chat goes on', async (version, { world }) => {
  const { host, chatNamed } = await openSaved(world, version);
  const detail = await host.detail('lab');
  expect(detail.guide.text).toBe('Write briefly.\n');
  expect(detail.tools.map(({ treatment }) => treatment)).toEqual([
    'safe',
    'ask',
    'sensitive',
    'blocked',
    'safe',
  ]);
  expect(
    host.activity
      .page()
      .calls.map(({ tool }) => tool)
      .slice(-2),
  ).toEqual(['write', 'read']);
  const { id: chatId, grants } = chatNamed('How are the otters?');
  expect(grants).toEqual([{ sourceId: host.summary('lab').id, tool: 'write' }]);
  expect(await host.keeper.search('otters fine')).toMatchObject([{ chatId, position: 0 }]);

  // The server that it was saved with is long gone. Another counts as the same, so that the chat's grant is tried.
  const model = await startModel(world);
  const definition = { url: (await remoteLab(world)).url };
  host.guard.recognize(host.sources.find('lab').configured, definition);
  world.sources({ Lab: definition });
  world.settings({ model: { ...model.settings, contextTokens: 16_000 } });
  host.config.reload();
  model.script(
    ({ results }) => ({
      calls: [
        {
          name: 'exec',
          args: {
            code: `return (await tools.result({ handle: '${/handle (\w+)/.exec(results[0])[1]}' })).text.length`,
          },
        },
        { name: 'mcp__lab__write' },
      ],
    }),
    { text: 'Fine too.' },
  );
  expect(await (await host.say('Well?', { chatId, mode: 'ask' })).done).toEqual({ tag: 'done' });
  expect(model.requests[0].text).toMatch(/Let me look\..*The otters are fine\..*And the badgers\?/);
  // Its thinking belongs to a request that can no longer be sent.
  expect(model.requests[0].text).not.toContain('Two calls.');
  expect(host.chats.transcript(chatId).entries[1].parts[0]).toMatchObject({
    kind: 'reasoning',
    text: 'Two calls.',
  });
  expect(model.requests[1].results.slice(2)).toEqual(['60000', 'write got {}']);
});

test.for(VERSIONS.filter((version) => version >= 2))(
  'a home of version %s keeps its attachments, scripts, summaries, drafts and secrets',
  async (version, { world }) => {
    const { host, chatNamed } = await openSaved(world, version);
    const { id: chatId, excluded } = chatNamed('Count the herons');
    expect(excluded).toEqual(['vault']);
    const herons = { name: 'herons.txt', content: [{ text: 'Three grey herons.' }] };
    const { entries } = host.chats.transcript(chatId);
    expect(entries).toMatchObject([
      { attachments: [herons, { name: 'dot.png', content: [{ mimeType: 'image/png' }] }] },
      { parts: [{ text: 'A script will do.' }, { tool: 'exec' }, { args: { bird: 'heron' } }] },
      { parts: [{ text: 'There are three.' }] },
      { summary: 'We counted three herons.' },
      { text: 'And cranes?' },
      { parts: [{ text: 'One crane.' }] },
    ]);
    expect(host.chats.result(chatId, entries[1].parts[1].id).content[0].text).toBe('heron '.repeat(20_000));
    expect(host.drafts.all()).toMatchObject({ [chatId]: { text: 'And storks', attachments: [herons] } });
    expect(await host.keeper.search('crane')).toMatchObject([{ chatId }]);
    expect((await host.detail('tracker')).auth).toMatchObject({
      kind: 'oauth',
      scopes: ['read'],
      renews: true,
    });

    world.sources({ Vault: { command: 'node', args: [EVERYTHING], env: { KEY: '${secret:KEY}' } } });
    host.config.reload();
    expect(JSON.parse(await host.use('vault', 'get-env')).KEY).toBe('k'.repeat(3000));
  },
);

test.for(VERSIONS.filter((version) => version >= 3))(
  "a home of version %s keeps a chat's model, opening, found tools, waiting message and cost",
  async (version, { world }) => {
    const { host, chatNamed } = await openSaved(world, version);
    const { id: chatId, model } = chatNamed('Find the moorhens');
    expect(model).toMatchObject({ name: 'claude', id: 'claude-opus-5-5', effort: 'high' });
    const { entries, queued } = host.chats.transcript(chatId);
    expect(entries.map(({ kind }) => kind)).toEqual([
      'user',
      'opened',
      'step',
      'step',
      'user',
      'news',
      'step',
      'stopped',
    ]);
    expect(entries[2].parts.at(-1).found.tools[0].name).toBe('mcp__pond__list_invoice');
    expect(queued).toMatchObject([{ text: 'And the grebes' }]);
    expect(host.spending.ofChat(chatId)).toMatchObject({ input: 3000, cachedInput: 1000, output: 30 });
  },
);

test.for(VERSIONS.filter((version) => version >= 4))(
  "a home of version %s keeps a chat's versions and grants, and the settings of a new chat",
  async (version, { world }) => {
    const { host, chatNamed } = await openSaved(world, version);
    const { id: chatId, grants } = chatNamed('Ring the terns');
    expect(grants).toMatchObject([{ tool: 'write' }]);
    expect(host.chats.transcript(chatId).entries[0]).toMatchObject({
      text: 'Ring the gulls',
      ranBefore: ['Lab · write'],
    });
    await host.chats.showVersion(chatId, 0, 0);
    expect(host.chats.transcript(chatId).entries.at(-1).parts).toMatchObject([
      { text: 'The terns are ringed.' },
    ]);
    expect(host.drafts.all().new).toMatchObject({ text: 'And the skuas', setting: { mode: 'explore' } });
  },
);

test.for(VERSIONS.filter((version) => version >= 6))(
  'a home of version %s keeps a task that has ended, and one that is under way',
  async (version, { world }) => {
    const { host, chatNamed } = await openSaved(world, version);
    const { id: chatId } = chatNamed('Build two hides');
    expect(host.chats.transcript(chatId).entries.find(({ kind }) => kind === 'task').call).toMatchObject({
      state: { outcome: { result: { content: [{ text: 'One hide' }] } } },
    });
    const db = openDatabase(world.home);
    world.defer(() => db.close());
    expect(createTaskStore(db).all()).toMatchObject([
      { chatId, call: { tool: 'build' }, name: { id: expect.any(String), sessionId: expect.any(String) } },
    ]);
  },
);

test.for(VERSIONS.filter((version) => version >= 6.1))(
  "a home of version %s keeps a sleeping source's lists, a sandbox, and a client's settings and calls",
  async (version, { world }) => {
    const { host } = await openSaved(world, version);
    // Its server is long gone, so all of this comes from the cache.
    const { library } = host.sources.find('library');
    expect(await library.resources()).toMatchObject({ resources: [{ name: 'puffins.txt' }] });
    expect(await library.prompts()).toMatchObject({ prompts: [{ name: 'tally' }] });
    expect(host.summary('library')).toMatchObject({ status: 'asleep', changeCount: 0 });
    expect((await host.detail('library')).tools).toContainEqual(
      expect.objectContaining({ name: 'flood', treatment: 'blocked' }),
    );
    expect(host.sources.find('aviary').configured.definition.sandbox).toMatchObject({
      hosts: ['birds.example'],
    });
    expect((await host.detail('ledger')).auth).toMatchObject({ kind: 'oauth', renews: true });
    expect(host.config.current.clientOf('codex')).toMatchObject({ mode: 'execute', sources: ['library'] });
    expect(host.activity.page().calls[0]).toMatchObject({ client: 'codex', tool: 'change', outcome: 'ok' });
    expect(host.workspace().warnings).toEqual([]);
  },
);
