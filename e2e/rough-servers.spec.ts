// What the window shows of servers and providers that are not quite right.
import { expect } from 'playwright/test';
import { handmade, READ, saying } from './fixtures/handmade.ts';
import { inspect } from './fixtures/inspect.ts';
import { startModel } from './fixtures/model.ts';
import { protectedLab } from './fixtures/oauth.ts';
import { imageContent, png } from './fixtures/pictures.ts';
import { FILESYSTEM, remoteLab } from './fixtures/servers.ts';
import { launch, test } from './fixtures/window.ts';
import { sendJson } from './fixtures/world.ts';

const ID = '725653563933458433';

test('a long id goes through Try unchanged, and a repair shows on the page and in Traffic', async ({
  world,
}) => {
  const server = await handmade(world, 'http', {
    'tools/list': {
      tools: [{ ...READ, inputSchema: { type: 'object', properties: { id: { type: 'integer' } } } }],
    },
    'tools/call': {
      content: [{ type: 'text', text: 'Found', annotations: null }],
      structuredContent: { id: JSON.rawJSON(ID) },
    },
  });
  world.sources({ Made: server.definition });
  const ui = await launch(world);
  await ui.openSource('Made');
  await ui.button('Try').click();
  await ui.main.getByLabel('id', { exact: true }).fill(ID);
  await ui.button('Run').click();
  await expect(ui.main).toContainText('In its answer to tools/call: content[0].annotations is null');
  await expect(ui.main.getByText(ID)).toBeVisible();
  expect(server.lastCall()).toContain(`{"id":${ID}}`);
  await inspect(ui, 'repaired');

  await ui.main.getByRole('tab', { name: 'Traffic' }).click();
  await ui.main.getByRole('button', { name: /repaired/i }).click();
  await expect(ui.main).toContainText(/"annotations": ?null/);
  await inspect(ui, 'repaired-traffic');
});

test("an error opens on its message, a script's picture is drawn, and a file can be saved", async ({
  world,
}) => {
  const file = { uri: 'reports://2026/q4.pdf', mimeType: 'application/pdf', blob: btoa('%PDF-1.7') };
  const results = {
    error: { ...saying('The account is closed'), structuredContent: { status: 409 }, isError: true },
    picture: { content: [imageContent(png(120, 40, { noise: true }))] },
    file: { content: [{ type: 'resource', resource: file }] },
  };
  const server = await handmade(world, 'http', {
    'tools/call': ({ id, params }) => ({ jsonrpc: '2.0', id, result: results[params.arguments.kind] }),
  });
  world.sources({ Made: server.definition });
  const model = await startModel(world);
  const ui = await launch(world);
  const read = (kind) => ({ name: 'mcp__made__read', args: { kind } });
  const script = { name: 'exec', args: { code: 'await mcp.made.read({ kind: "picture" }); return "Seen"' } };
  model.script({ calls: [read('error'), script, read('file')] }, { text: 'That is all.' });
  await ui.send('Go.');
  await expect(ui.log).toContainText('That is all.');

  await expect(ui.log.locator('img')).toBeVisible();
  await expect(ui.log.getByRole('group', { name: 'Resource' })).toContainText('application/pdf · 8 bytes');
  await ui.willPick(`${world.userHome}/saved.pdf`);
  await ui.button('Save…').click();
  await expect.poll(() => world.read('saved.pdf')).toBe('%PDF-1.7');
  await ui.log.getByRole('button', { name: /error/ }).first().click();
  await expect(ui.log.locator('pre').filter({ hasText: 'The account is closed' })).toBeVisible();
  await inspect(ui, 'results');
});

test('each wrong token is answered where it was typed', async ({ world }) => {
  const intercept = ({ headers: { authorization = '' } }, response) =>
    authorization !== 'Bearer right-token' &&
    (sendJson(response, 401, { message: `No key has ${authorization.length} letters` }), true);
  world.sources({
    Lab: {
      url: (await remoteLab(world, { intercept })).url,
      headers: { Authorization: 'Bearer ${secret:TOKEN}' },
    },
  });
  const ui = await launch(world);
  await ui.openSource('Lab');
  const field = ui.main.getByLabel('New token');
  for (const [token, verdict] of [
    ['wrong', 'No key has 12 letters'],
    ['wronger', 'No key has 14 letters'],
    ['right…', 'The token holds "…"'],
  ]) {
    await field.fill(token);
    await field.press('Enter');
    await expect(ui.main).toContainText(verdict);
  }
  await inspect(ui, 'token-refused');
  await field.fill('right-token');
  await field.press('Enter');
  await expect(ui.row('Lab')).toContainText('connected');
});

test('a resource that does not match is shown, accepted with one click, and then stands in the form', async ({
  world,
}) => {
  const { lab } = await protectedLab(world, { resource: () => 'api://notes' });
  world.sources({ Lab: { url: lab.url } });
  const ui = await launch(world);
  await ui.openSource('Lab');
  await ui.button('Sign in', ui.main).click();
  await expect(ui.main).toContainText(
    `The server at ${lab.url} asks for a token for the resource api://notes`,
  );
  await inspect(ui, 'mismatch');
  await ui.button('Accept this resource').click();
  await expect(ui.row('Lab')).toContainText('connected');

  await ui.button('Edit').click();
  await expect(ui.dialog.getByLabel('Resource', { exact: true })).toHaveValue('api://notes');
  await ui.dialog.getByLabel('Call timeout (ms)').fill('90000');
  await ui.dialog.getByLabel('Issuer').scrollIntoViewIfNeeded();
  await inspect(ui, 'sign-in-options');
  await ui.dialog.getByLabel('Client certificate').fill('~/me.p12');
  await ui.dialog.getByLabel('Passphrase').fill('open-sesame');
  await inspect(ui, 'client-certificate');
  await ui.button('Save without testing').click();
  await expect
    .poll(() => world.savedSources().Lab)
    .toEqual({
      url: lab.url,
      oauth: { resource: 'api://notes' },
      call_timeout_ms: 90_000,
      client_certificate: { cert: '~/me.p12', passphrase: '${secret:PASSPHRASE}' },
    });
  await expect(ui.main).toContainText('Its client certificate cannot be used');
});

test("a project's servers from other clients are offered unticked, and a server says when it serves the project", async ({
  world,
}) => {
  world.write('notes/a.md', '');
  world.write('work/.cursor/mcp.json', {
    mcpServers: {
      wiki: { url: 'https://wiki.example/mcp', oauth: { issuer: 'https://id.example' }, timeout: 90 },
    },
  });
  world.write(
    '.config/goose/config.yaml',
    'extensions:\n  time: { cmd: uvx, args: [mcp-server-time], enabled: false }',
  );
  world.sources({ Files: { command: 'node', args: [FILESYSTEM, '~/notes'] } });
  const ui = await launch(world);
  await ui.page.evaluate(
    (root) => window.tributary.request('project.open', { root }),
    `${world.userHome}/work`,
  );
  await ui.openSource('Files');
  await expect(ui.main).toContainText('it may be serving');
  await inspect(ui, 'serving');
  await ui.button('Keep it to its folders').click();
  await expect(ui.main).not.toContainText('it may be serving');
  expect(world.savedSources().Files.roots).toBe(false);

  await ui.button('Add').click();
  await ui.dialog.getByRole('button', { name: /import/i }).click();
  await expect(ui.dialog.getByRole('checkbox', { name: 'wiki' })).not.toBeChecked();
  await expect(ui.dialog).toContainText('https://id.example');
  await inspect(ui, 'import-review');
});
