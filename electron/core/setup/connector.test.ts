import { rmSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect } from 'vitest';
import { runCli } from '#fixtures/cli.ts';
import { startClient } from '#fixtures/gateway.ts';
import { openHost } from '#fixtures/host.ts';
import { localLab, remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { NO_KEYRING } from '#fixtures/world.ts';

const KEY = 'sk-a-literal-key-1234567890';
const NOTES = { command: 'notes-server', env: { API_KEY: KEY } };
const jsonWith = (wrapper, entry = NOTES) =>
  `\uFEFF{\r\n\t// Mine\r\n\t"id": 12345678901234567890,\r\n\t"${wrapper}": {\r\n\t\t"notes": ${JSON.stringify(entry).replace('{', '{ /* why */ ')}\r\n\t}\r\n}\r\n`;
const TOML = `# Mine
model = "o9"
note = """
[mcp_servers.fake]
"""

[mcp_servers.notes] # why
command = "notes-server"

[mcp_servers.notes.env]
API_KEY = "${KEY}"

# About profiles
[profiles.quick]
model = "o9-mini"
`;

/** Each client's file, its map of servers, and what it holds. */
const CLIENTS = {
  'claude-desktop': ['.config/Claude/claude_desktop_config.json', 'mcpServers', jsonWith('mcpServers')],
  'claude-code': ['.claude.json', 'mcpServers', jsonWith('mcpServers')],
  cursor: ['.cursor/mcp.json', 'mcpServers', jsonWith('mcpServers')],
  vscode: ['.config/Code/User/mcp.json', 'servers', jsonWith('servers')],
  codex: ['.codex/config.toml', 'mcp_servers', TOML],
  gemini: ['.gemini/settings.json', 'mcpServers', jsonWith('mcpServers')],
  opencode: [
    '.config/opencode/opencode.jsonc',
    'mcp',
    jsonWith('mcp', { type: 'local', command: ['notes-server'], environment: NOTES.env }),
  ],
};

const idle = (world) => openHost(world, { role: 'command' }).connector;
const parsed = (world, path) =>
  (path.endsWith('.toml') ? parseToml : parseJsonc)(world.read(path).replace('\uFEFF', ''));

describe.for(Object.keys(CLIENTS))('%s', (client) => {
  const [path, wrapper, text] = CLIENTS[client];

  test('gets an entry that works with no variables but its own, and loses it without a trace', async ({
    world,
  }) => {
    world.sources({ lab: { url: (await remoteLab(world)).url } });
    const file = world.write(path, text, 0o600);
    const connector = idle(world);
    expect((await connector.connect(client, false)).file).toBe(file);
    const once = world.read(path);
    await connector.connect(client, false);
    expect([world.read(path), statSync(file).mode & 0o777]).toEqual([once, 0o600]);

    const entry = parsed(world, path)[wrapper].tributary;
    const [command, ...args] = [entry.command, entry.args ?? []].flat();
    expect([isAbsolute(command), args.slice(-3)]).toEqual([true, ['serve', '--client', client]]);
    const env = { HOME: world.root, PATH: '', ...(entry.env ?? entry.environment) };
    expect(await (await startClient(world, [], { entry: { command, args, env } })).use('lab__read')).toBe(
      'read got {}',
    );

    await connector.disconnect(client);
    expect(world.read(path)).toBe(text);
  });

  test('has its servers moved here, with no key left in a file, and gets them back', async ({ world }) => {
    world.write(path, text);
    const before = parsed(world, path);
    const connector = idle(world);
    expect(await connector.connect(client, true)).toMatchObject({ moved: ['notes'], stayed: [] });
    expect([Object.keys(parsed(world, path)[wrapper]), Object.keys(world.savedSources())]).toEqual([
      ['tributary'],
      ['notes'],
    ]);
    expect(world.filesHolding([KEY])).toEqual([]);
    expect((await connector.files()).find((each) => each.client === client)).toMatchObject({
      state: 'connected',
      moved: ['notes'],
    });

    expect((await connector.disconnect(client)).restored).toEqual(['notes']);
    expect([parsed(world, path), world.read(path)]).toEqual([before, expect.stringMatching(/Mine[^]*why/)]);
  });
});

test('the commands make a file that is not there, fill the cache, and import passes the entry over', async ({
  world,
}) => {
  const lab = localLab(world);
  world.sources({ lab: { ...lab.definition, env: { ...lab.definition.env, TEAM: '${TEAM:-none}' } } });
  const file = join(world.userHome, '.codex/config.toml');
  expect((await runCli(world, ['connect', 'codex', '--json'])).json).toEqual({ file });
  expect(parsed(world, file).mcp_servers.tributary).toMatchObject({
    required: true,
    env: { TRIBUTARY_HOME: world.home },
    env_vars: expect.arrayContaining(['DBUS_SESSION_BUS_ADDRESS', 'TEAM']),
  });
  expect(lab.pids()).toHaveLength(1);

  await runCli(world, ['import']);
  expect(Object.keys(world.savedSources())).toEqual(['lab']);
  expect([(await runCli(world, ['disconnect', 'codex', '--json'])).json, world.read(file)]).toEqual([
    { file },
    '',
  ]);
  expect((await runCli(world, ['connect', 'emacs'])).code).toBe(2);
});

test("Gemini CLI's entry does not count on the variable that it drops", async ({ world }) => {
  world.sources({ lab: { url: (await remoteLab(world)).url } });
  await idle(world).connect('gemini', false);
  const entry = parsed(world, CLIENTS.gemini[0]).mcpServers.tributary;
  expect(entry.env).not.toHaveProperty('ELECTRON_RUN_AS_NODE');
  expect(await (await startClient(world, [], { entry })).use('lab__read')).toBe('read got {}');
});

test("Gemini CLI's entry names the sources' variables, and one that comes empty counts as unset", async ({
  world,
}) => {
  const lab = await remoteLab(world);
  world.sources({ lab: { url: lab.url, headers: { 'X-Key': '${LAB_KEY}', 'X-Team': '${TEAM}' } } });
  world.write('.profile', `export LAB_KEY=${KEY}`);
  const [path] = CLIENTS.gemini;
  world.write(path, {
    mcpServers: { tributary: { command: 'tributary', args: ['serve'], env: { TEAM: 'red' } } },
  });
  await idle(world).connect('gemini', false);
  const entry = parsed(world, path).mcpServers.tributary;
  expect(entry.env).toMatchObject({ LAB_KEY: '$LAB_KEY', TEAM: 'red' });

  const env = { ...world.env, ...entry.env, LAB_KEY: '' };
  await (await startClient(world, [], { entry: { ...entry, env } })).use('lab__read');
  const { headers } = lab.requests.find(({ method }) => method === 'tools/call');
  expect(headers).toMatchObject({ 'x-key': KEY, 'x-team': 'red' });
});

test('what the user has added to the entry stays, and a map that was not there goes again', async ({
  world,
}) => {
  const [path] = CLIENTS.gemini;
  const text = '{\n  "theme": "dark"\n}\n';
  world.write(path, text);
  const connector = idle(world);
  await connector.connect('gemini', false);
  const { tributary } = parsed(world, path).mcpServers;
  const own = { ...tributary, trust: true, timeout: 5, args: [...tributary.args, '--source', 'lab'] };
  world.write(path, { theme: 'dark', mcpServers: { tributary: { ...own, command: '/old/electron' } } });
  expect((await connector.files()).find(({ client }) => client === 'gemini').state).toBe('stale');
  await connector.connect('gemini', false);
  expect(parsed(world, path).mcpServers.tributary).toEqual(own);
  await connector.disconnect('gemini');
  expect(world.read(path)).toBe(text.trimEnd());
});

test.for([
  ['serve --source lab', 'serve --client cursor --source lab'],
  ['serve --client=work --source lab', 'serve --client=work --source lab'],
  ['--project /mine serve --client work', '--project /mine serve --client work'],
])('an entry that was written by hand as "%s" keeps its options', async ([written, kept], { world }) => {
  const [path] = CLIENTS.cursor;
  world.write(path, { mcpServers: { tributary: { command: 'tributary', args: written.split(' ') } } });
  const connector = idle(world);
  await connector.connect('cursor', false);
  expect(parsed(world, path).mcpServers.tributary.args.slice(2).join(' ')).toBe(kept);
  expect((await connector.files()).find(({ client }) => client === 'cursor').state).toBe('connected');
});

test.for([
  ['cursor', '{ "mcpServers": {', 'line 1'],
  ['cursor', '{ "mcpServers": [] }', 'must map names to servers'],
  ['cursor', '{ "mcpServers": { "tributary": { "url": "https://example.com" } } }', 'another server named'],
  ['codex', 'mcp_servers = { notes = { command = "x" } }\n', 'was left as it is'],
  ['codex', 'model = \n', 'line 1'],
])(
  "%s's file is left alone, and the cause named, when it holds %s",
  async ([client, text, cause], { world }) => {
    world.write(CLIENTS[client][0], text);
    await expect(idle(world).connect(client, true)).rejects.toThrow(cause);
    expect(world.read(CLIENTS[client][0])).toBe(text);
  },
);

test('a server that would lose something stays, and without a keyring nothing moves', async ({ world }) => {
  const [path] = CLIENTS.vscode;
  const servers = {
    plain: { command: 'a' },
    prompted: { command: 'b', env: { KEY: '${input:key}' } },
    filtered: { command: 'c', includeTools: ['read'] },
  };
  world.write(path, { servers });
  const without = (...args) => runCli(world, args, { env: NO_KEYRING });
  expect((await without('connect', 'vscode', '--move')).code).toBe(1);
  expect(parsed(world, path)).toEqual({ servers });

  world.settings({ clients: { vscode: { sources: [] } } });
  const { moved, stayed } = await idle(world).connect('vscode', true);
  expect([moved, stayed.join(), parsed(world, '.tributary/settings.json').clients.vscode.sources]).toEqual([
    ['plain'],
    expect.stringMatching(/includeTools.*prompted/),
    ['plain'],
  ]);
  const moving = world.read(path);
  expect([(await without('disconnect', 'vscode')).stderr, world.read(path)]).toEqual([
    expect.stringContaining('cannot be reached'),
    moving,
  ]);
});

test("a renamed source stays among a client's", async ({ world }) => {
  world.sources({ lab: { url: 'http://127.0.0.1:1' } });
  world.settings({ clients: { codex: { sources: ['lab'] }, gemini: { mode: 'explore' } } });
  const { editor } = openHost(world, { role: 'command' });
  const opened = await editor.draft('lab');
  await editor.save({ draft: { ...opened, name: 'Bench' }, editing: { slug: 'lab', opened } });
  expect(parsed(world, '.tributary/settings.json').clients).toEqual({
    codex: { sources: ['bench'] },
    gemini: { mode: 'explore' },
  });
});

test("servers that are put back into a file that has gone are the user's alone to read", async ({
  world,
}) => {
  const file = world.write('.cursor/mcp.json', { mcpServers: { notes: NOTES } }, 0o600);
  const connector = idle(world);
  await connector.connect('cursor', true);
  rmSync(file);
  await connector.disconnect('cursor');
  expect([parsed(world, file).mcpServers, statSync(file).mode & 0o777]).toEqual([{ notes: NOTES }, 0o600]);
});

test('the entry of an AppImage that has been renamed is still ours', async ({ world }) => {
  const tributary = { command: '/apps/Tributary.AppImage', args: ['--no-sandbox', 'serve'] };
  const file = world.write('.cursor/mcp.json', { mcpServers: { tributary, notes: NOTES } });
  await idle(world).disconnect('cursor');
  expect(parsed(world, file).mcpServers).toEqual({ notes: NOTES });
});
