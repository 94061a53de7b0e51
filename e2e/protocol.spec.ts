import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'playwright/test';
import { inspect } from './fixtures/inspect.ts';
import { askFor, remoteLibrary } from './fixtures/library.ts';
import { quoteResult, startModel } from './fixtures/model.ts';
import { EVERYTHING, localLab } from './fixtures/servers.ts';
import { launch, LONG_WORK, test, watchBrowser } from './fixtures/window.ts';
import { repo } from './fixtures/world.ts';

const call = (name, args) => ({ name: `mcp__everything__${name}`, args });

async function start(world, sources = {}) {
  const opened = watchBrowser(world);
  const model = await startModel(world);
  world.sources({ Everything: { command: 'node', args: [EVERYTHING] }, ...sources });
  const ui = await launch(world);
  await expect(ui.row('Everything')).toContainText('connected');
  await ui.page.getByRole('radio', { name: 'Execute' }).click();
  const tab = (name) => ui.page.getByRole('tab', { name }).click();
  const tryTool = async (name) => {
    await tab('Tools');
    await ui
      .button(
        'Try',
        ui.page
          .getByRole('list', { name: 'Tools' })
          .getByRole('listitem')
          .filter({ has: ui.page.getByText(name, { exact: true }) }),
      )
      .click();
    return ui.page.getByRole('form', { name: `Try ${name}` });
  };
  return { model, ui, opened, tab, tryTool };
}

test('resources are browsed, previewed and followed, and attached with @', async ({ world }) => {
  const { model, ui, tab, tryTool } = await start(world);
  await ui.openSource('Everything');
  const gzip = await tryTool('gzip-file-as-resource');
  await gzip.getByLabel('name', { exact: true }).fill('fresh.gz');
  await gzip.getByLabel('data', { exact: true }).fill('data:text/plain,hello');
  await ui.button('Run').click();
  // Leaving the tab cancels a call that is under way.
  await expect(gzip).toContainText('Answered in');
  await tab('Resources');
  await expect(ui.main.getByRole('list', { name: 'Resources' })).toContainText('fresh.gz');

  const toggle = await tryTool('toggle-subscriber-updates');
  await ui.button('Run', toggle).click();
  await expect(toggle).toContainText('Answered in');
  await tab('Resources');
  await ui.main.getByRole('button', { name: /^Dynamic Text Resource/ }).click();
  await ui.dialog.getByLabel('resourceId').fill('7');
  await ui.button('7', ui.dialog.getByRole('group', { name: 'Suggestions' })).click();
  await ui.button('Read').click();
  const preview = ui.main.getByRole('group', { name: 'Preview' });
  await expect(preview).toContainText('Resource 7: This is a plaintext resource');
  // The text holds the time at which it was read.
  await expect(preview.locator('pre')).not.toHaveText(await preview.locator('pre').innerText());
  await inspect(ui, 'resources');

  await ui.button('New chat').click();
  await ui.composer.fill('Sum up @archit');
  await expect(ui.page.getByRole('option')).toHaveText([/architecture\.md/]);
  await inspect(ui, 'composer-resources');
  await ui.composer.press('Enter');
  await expect(ui.page.getByRole('list', { name: 'Attachments' })).toHaveText('architecture.md');
  model.script(
    { calls: [call('get-resource-links', { count: 2 })] },
    { calls: [{ name: 'read_resource', args: { uri: 'demo://resource/dynamic/text/2' } }] },
    quoteResult,
  );
  await ui.composer.press('Enter');
  await expect(ui.log).toContainText('The tool said: Resource 2');
  expect(model.requests[0].text).toMatch(
    /<attachment name=\\"architecture\.md\\" source=\\"everything\\" uri=\\"demo:[^>]*>\\n# Everything Server.*Sum up/,
  );
  await ui.log.getByRole('button', { name: /get-resource-links/ }).click();
  await ui.button('Open').last().click();
  await expect(ui.log.getByRole('group', { name: 'Resource' })).toContainText('Resource 2');
});

test('/ offers prompts, with a form and completion', async ({ world }) => {
  const { model, ui, tab } = await start(world);
  await ui.composer.fill('/');
  const prompts = ['simple', 'args', 'completable', 'resource'].map((name) => `/${name}-prompt`);
  await expect(ui.page.getByRole('option')).toContainText(['/mcp', '/compact', ...prompts]);
  await inspect(ui, 'composer-prompts');
  await ui.composer.fill('/compl');
  await ui.composer.press('Enter');
  await ui.button('Insert').click();
  await expect(ui.dialog).toContainText('This is required.');
  await ui.button('Sales').click();
  await ui.dialog.getByLabel('name').fill('E');
  await expect(ui.dialog.getByRole('group', { name: 'Suggestions' }).getByRole('button')).toHaveText(['Eve']);
  await inspect(ui, 'prompt');
  await ui.button('Eve').click();
  await ui.button('Insert').click();
  await expect(ui.composer).toHaveValue('Please promote Eve to the head of the Sales team.');
  model.script({ text: 'Promoted.' });
  await ui.composer.press('Enter');
  await expect(ui.log).toContainText('Promoted.');

  await ui.openSource('Everything');
  await tab('Prompts 4');
  await ui.button('Use', ui.main.getByRole('listitem').filter({ hasText: 'resource-prompt' })).click();
  await ui.button('Text').click();
  await ui.dialog.getByLabel('resourceId').fill('3');
  await ui.button('Insert').click();
  await expect(ui.page.getByRole('list', { name: 'Attachments' })).toContainText('text/3');
});

test("a server's questions are forms in the chat, on the old revision and the new", async ({ world }) => {
  const modern = await remoteLibrary(world, '2026-07-28');
  const { model, ui } = await start(world, { Modern: { url: modern.url } });
  model.script({ calls: [call('trigger-elicitation-request')] }, quoteResult);
  await ui.send('Ask me.');
  const form = ui.log.getByRole('form', { name: 'A question from Everything' });
  await ui.button('Submit').click();
  await expect(form.getByRole('alert')).toHaveText('This is required.');
  await form.getByLabel('String', { exact: true }).fill('Ada');
  await form.getByLabel('String with email format').fill('nope');
  await ui.button('Submit').click();
  await expect(form.getByRole('alert')).toHaveText('Enter an email address.');
  await expect(ui.page.getByRole('list', { name: 'Chats' })).toContainText('waiting');
  await inspect(ui, 'question');
  await ui.button('Settings').click();
  await ui.button('Ask me.').click();
  await form.getByLabel('String with email format').fill('ada@example.com');
  await form.getByLabel('Boolean').check();
  await form.getByLabel('Titled Single Select Enum', { exact: true }).selectOption('Wonder Woman');
  await form.getByLabel('Trout').check();
  await ui.button('Submit').click();
  await expect(ui.log).toContainText('Name: Ada');
  expect(JSON.parse(model.requests[1].results[0].split('Raw result:')[1]).content).toMatchObject({
    check: true,
    integer: 42,
    titledSingleSelectEnum: 'hero-3',
    titledMultipleSelectEnum: ['fish-1', 'fish-3'],
  });

  const ask = {
    calls: [
      { name: 'mcp__modern__ask', args: { request: askFor({ city: { type: 'string', title: 'City' } }) } },
    ],
  };
  model.script(ask, ask, { text: 'Both are answered.' });
  await ui.send('Again.');
  await ui.log.getByLabel('City').fill('Oslo');
  await ui.log.getByLabel('City').press('Enter');
  await expect(ui.log.getByLabel('City')).toHaveValue('');
  await ui.button('Decline').click();
  await expect(ui.log).toContainText('Both are answered.');
  expect(model.requests.at(-1).results.slice(-2)).toEqual([
    '[{"action":"accept","content":{"city":"Oslo"}}]',
    '[{"action":"decline"}]',
  ]);
});

test('an address opens only on consent, and sampling is shown and approved', async ({ world }) => {
  const { model, ui, opened } = await start(world);
  const url = 'https://pay.example/checkout?order=7';
  model.script({ calls: [call('trigger-url-elicitation', { url, errorPath: true })] }, quoteResult);
  await ui.send('Pay.');
  // The server first turns the call away until another page has been visited.
  await ui.button('Open').click();
  await ui.button('I have finished').click();
  await expect(ui.log.getByRole('group', { name: 'Question' })).toContainText(url);
  await inspect(ui, 'question-url');
  await ui.button('Decline').click();
  await expect(ui.log).toContainText('User declined to open');
  if (process.platform === 'linux') await expect.poll(opened).toEqual(['https://modelcontextprotocol.io/']);

  model.script(
    { calls: [call('trigger-sampling-request', { prompt: 'Name a river.' })] },
    { text: 'The Nile.' },
    quoteResult,
  );
  await ui.send('Sample.');
  await expect(ui.log.getByRole('group', { name: 'Question' })).toContainText(
    /up to 100 tokens.*helpful test server.*Name a river/,
  );
  await inspect(ui, 'question-sampling');
  await ui.button('Allow').click();
  await expect(ui.log).toContainText(/LLM sampling result.*The Nile/s);
  expect(model.requests.at(-2).text).not.toContain('Pay.');
});

test('results show as what they are, with progress, and Stop reaches the server', async ({ world }) => {
  const { model, ui, tab } = await start(world, { Lab: localLab(world).definition });
  const wav = Buffer.concat([
    Buffer.from('UklGRiQBAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQABAAA=', 'base64'),
    Buffer.alloc(256, 128),
  ]);
  const content = [
    { type: 'audio', mimeType: 'audio/wav', data: wav.toString('base64') },
    { type: 'image', mimeType: 'image/png', data: 'AAAA' },
  ];
  const structuredContent = {
    rivers: [
      { name: 'Nile', km: 6650 },
      { name: 'Rhine', km: 1233 },
    ],
  };
  const calls = [
    call('get-tiny-image'),
    call('get-structured-content', { location: 'Chicago' }),
    call('get-resource-reference'),
    { name: 'mcp__lab__read', args: { result: { content, structuredContent } } },
  ];
  model.script(
    { calls },
    { calls: [call('trigger-long-running-operation', { duration: 600, steps: 1200 })] },
  );
  await ui.send('Show me.');
  await expect(ui.log.getByRole('progressbar')).toHaveAttribute('aria-valuenow', /\d/);
  await expect(ui.log.getByRole('img', { name: 'Image' })).toHaveJSProperty('naturalWidth', 20);
  await expect(ui.log.locator('audio')).toHaveJSProperty('duration', 0.032);
  await expect(ui.log).toContainText('The image cannot be read');
  for (const name of [/get-structured-content/, /get-resource-reference/, /^Lab read/])
    await ui.log.getByRole('button', { name }).click();
  await expect(ui.log.getByRole('listitem').filter({ hasText: 'humidity' })).toHaveText(/humidity: \d+/);
  await expect(ui.log.getByRole('group', { name: 'Resource' })).toContainText('plaintext resource');
  await expect(ui.log.getByRole('row')).toHaveText(['namekm', 'Nile6650', 'Rhine1233']);
  await ui.log.getByRole('progressbar').scrollIntoViewIfNeeded();
  await inspect(ui, 'results');

  await ui.button('Stop').click();
  await ui.openSource('Everything');
  await tab('Traffic');
  await ui.page.getByLabel('Search the traffic').fill('cancelled');
  await expect(ui.page.getByRole('list', { name: 'Traffic' }).getByRole('listitem')).toHaveText([
    /notifications\/cancelled/,
  ]);
});

test('a tool is tried with no model, and its roots, log and traffic are on its page', async ({ world }) => {
  const { model, ui, tab, tryTool } = await start(world);
  await ui.openSource('Everything');
  const sum = await tryTool('get-sum');
  await sum.getByLabel('a', { exact: true }).fill('2');
  await sum.getByLabel('b', { exact: true }).fill('two');
  await ui.button('Run').click();
  await expect(sum.getByRole('alert')).toHaveText('Enter a number.');
  await sum.getByLabel('b', { exact: true }).fill('3');
  await ui.button('Run').click();
  await expect(sum).toContainText('is 5');
  await inspect(ui, 'try');
  await sum.getByRole('radio', { name: 'JSON' }).click();
  await expect(sum.getByLabel('Arguments as JSON')).toHaveValue(/"b": 3/);
  await sum.getByLabel('Arguments as JSON').fill('{"a": 40, "b": 2}');
  await ui.button('Run').click();
  await expect(sum).toContainText('is 42');

  const long = await tryTool('trigger-long-running-operation');
  await long.getByLabel('duration').fill('600');
  await long.getByLabel('steps').fill('1200');
  await ui.button('Run').click();
  await expect(long.getByRole('progressbar')).toBeVisible();
  await ui.button('Cancel').click();
  await expect(long).toContainText('interrupted');
  const asking = await tryTool('trigger-elicitation-request');
  await ui.button('Run').click();
  await ui.button('Decline', ui.dialog).click();
  await expect(asking).toContainText('User declined');

  world.write('shop/a', '');
  await ui.page.evaluate(
    (root) => window.tributary.request('project.open', { root }),
    `${world.userHome}/shop`,
  );
  await tab('Log');
  await expect(ui.main.getByRole('group', { name: 'Server output' })).toContainText(
    /info.*Roots updated: 1 root/,
  );
  const roots = await tryTool('get-roots-list');
  await ui.button('Run').click();
  await expect(roots).toContainText(`file://${world.userHome}/shop`);

  await tab('Traffic');
  const traffic = ui.page.getByRole('list', { name: 'Traffic' });
  await expect(traffic).toContainText('Starting default (STDIO) server');
  await traffic.getByRole('button', { name: /get-roots-list result · \d+ ms/ }).click();
  await inspect(ui, 'traffic');
  await ui.button('Copy diagnostics').click();
  await expect
    .poll(() => ui.app.evaluate(({ clipboard }) => clipboard.readText()))
    .toContain('Source: everything (stdio, home), connected');
  expect(model.requests).toEqual([]);
});

test('a server that floods, or serves what is too large, holds nothing up', async ({ world }) => {
  const library = await remoteLibrary(world, '2025-11-25', {
    contents: { 'lib://huge': { text: 'x'.repeat(21e6) } },
  });
  const { model, ui } = await start(world, { Noisy: { url: library.url } });
  const request = askFor({ city: { type: 'string', title: 'City' } });
  model.script({ calls: [{ name: 'mcp__noisy__ask', args: { request, times: 500, lines: 20_000 } }] });
  await ui.send('Go.');
  await expect(ui.log.getByRole('form')).toHaveCount(10, LONG_WORK);
  await ui.button('Stop').click();
  await expect(ui.log.getByRole('form')).toHaveCount(0);

  await ui.composer.fill('Read @huge');
  await ui.page.getByRole('option').click();
  await expect(ui.main.getByRole('alert')).toContainText('larger than the limit of 20 MB');
  await expect(ui.composer).toHaveValue('Read ');
});

test("the protocol's Python servers are added and called", async ({ world }) => {
  const bin = join(repo, '.cache/python/bin');
  test.skip(!existsSync(bin), 'docs/development.md says how to install them.');
  execFileSync('git', ['init', '-q', '-b', 'trunk', `${world.userHome}/repo`]);
  const { ui, tryTool } = await start(world);
  for (const [name, tool, field, value, answer] of [
    ['time', 'get_current_time', 'Timezone', 'Asia/Tokyo', '+09:00'],
    ['git', 'git_status', /repo.path/i, `${world.userHome}/repo`, 'On branch trunk'],
  ]) {
    await ui.fillSource({ name, transport: 'stdio', Command: `"${bin}/mcp-server-${name}"` });
    await expect(ui.dialog).toContainText('It works', LONG_WORK);
    await ui.dialog
      .getByRole('button', { name: /^(Save|Add)/ })
      .last()
      .click();
    await expect(ui.row(name)).toContainText('connected', LONG_WORK);
    const form = await tryTool(tool);
    await form.getByLabel(field).fill(value);
    await ui.button('Run').click();
    if (name === 'git') {
      // Its command names no repository, so its sandbox has none.
      const sandbox = ui.main.getByRole('region', { name: 'Sandbox' });
      await ui.button('Allow', sandbox).click();
      await expect(sandbox).toContainText('It can read ~/repo.');
      await ui.button('Run').click();
    }
    await expect(form).toContainText(answer, LONG_WORK);
  }
});
