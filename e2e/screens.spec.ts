// Visits each screen, checks it with axe in both themes, and leaves its pictures in test-results/screens.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect } from 'playwright/test';
import { startModel } from './fixtures/model.ts';
import { oidcLab } from './fixtures/oidc.ts';
import { EVERYTHING, FILESYSTEM, localLab } from './fixtures/servers.ts';
import { launch, logIn, test } from './fixtures/window.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

async function inspect({ app, page }, name, shown = page) {
  await shown.evaluate(AXE);
  for (const theme of ['dark', 'light']) {
    await app.evaluate(({ nativeTheme }, source) => (nativeTheme.themeSource = source), theme);
    await shown.waitForFunction((scheme) => matchMedia(`(prefers-color-scheme: ${scheme})`).matches, theme);
    await shown.screenshot({ path: `test-results/screens/${name}-${theme}.png`, animations: 'disabled' });
    const { violations } = await shown.evaluate(() => window.axe.run());
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect.soft(serious.map(({ id, nodes }) => `${name}, ${theme}: ${id} at ${nodes[0].html}`)).toEqual([]);
  }
}

test('the first-run screens are accessible', async ({ world }) => {
  world.write('.cursor/mcp.json', {
    mcpServers: {
      notes: { command: 'node', args: ['notes.js'], env: { NOTES_API_KEY: 'a-literal-key' } },
      tracker: { url: 'http://127.0.0.1:8931/mcp', disabled: true },
    },
  });
  const ui = await launch(world);
  await expect(ui.main).toContainText('You already have 2 servers');
  await inspect(ui, 'welcome');

  await ui.button('Import…').click();
  await expect(ui.dialog.getByRole('checkbox')).toHaveCount(2);
  await inspect(ui, 'import');
  await ui.button('Cancel').click();

  await ui.fillSource({ name: 'Everything', transport: 'stdio', Command: `node "${EVERYTHING}"` });
  await expect(ui.dialog).toContainText('It works');
  await inspect(ui, 'add');
  await ui.dialog.getByRole('radio', { name: 'Streamable HTTP' }).click();
  await ui.dialog.getByRole('radio', { name: 'OAuth' }).click();
  await ui.button('Test connection').click();
  await expect(ui.dialog).toContainText('Enter a URL');
  await inspect(ui, 'add-oauth');
  await ui.button('Cancel').click();

  await ui.button('Settings').click();
  await inspect(ui, 'settings');
});

test('the everyday screens are accessible', async ({ world }) => {
  const model = await startModel(world);
  const wiki = await oidcLab(world);
  const warehouse = localLab(world, { stderr: 'starting warehouse 1.8.0', needs: 'DATABASE_URL' }).definition;
  world.write('shop/logs/today.log', 'TypeError in applyCoupon: discount is null\n'.repeat(14));
  world.write('shop/.mcp.json', {
    mcpServers: { Preview: { command: 'node', args: ['preview.js'], env: { PORT: '${PORT:-4000}' } } },
  });
  world.sources({
    Files: { command: 'node', args: [FILESYSTEM, '~/shop'] },
    Everything: { command: 'node', args: [EVERYTHING] },
    Wiki: { url: wiki.lab.url },
    Warehouse: { ...warehouse, env: { ...warehouse.env, DATABASE_URL: '${WAREHOUSE_URL}' } },
  });
  const ui = await launch(world);
  await expect(ui.row('Everything')).toContainText('connected');

  model.script(
    {
      calls: [
        { name: 'mcp__files__search_files', args: { path: '~/shop', pattern: '**/*.log' } },
        { name: 'mcp__files__read_text_file', args: { path: '~/shop/logs/today.log' } },
      ],
    },
    {
      text: "One error fills today's log:\n\n| Error | Where | Count |\n|---|---|---|\n| `discount` is null | applyCoupon | 14 |",
      calls: [
        {
          name: 'mcp__files__write_file',
          args: {
            path: '~/shop/BUGS.md',
            content: 'Checkout crashes on an expired coupon (14 times today).',
          },
        },
      ],
    },
    {
      reasoning: 'A guard will do.',
      text: '### The fix\n\nIt is **written up**. To fix it:\n\n1. Guard the discount\n2. Add a [test](https://example.com)\n\n```ts\nconst amount = coupon.discount?.amount ?? 0;\n```',
    },
    { status: 529, error: 'Overloaded' },
  );
  await ui.send("What went wrong in today's log? Write it up.");
  await expect(ui.log.getByRole('table')).toBeVisible();
  await expect(ui.button('Allow once')).toBeVisible();
  await inspect(ui, 'chat');

  await ui.button('Allow once').click();
  await expect(ui.button('Send')).toBeVisible();
  await ui.send('Thanks.');
  await ui.log.getByRole('button', { name: /write_file/ }).click();
  await ui.button('Retry', ui.log).scrollIntoViewIfNeeded();
  await inspect(ui, 'chat-answer');

  await ui.button('New chat').click();
  await ui.send('/mcp');
  await expect(ui.log).toContainText('exited with code 3');
  await inspect(ui, 'mcp');

  await ui.openSource('Warehouse');
  await ui.page.getByRole('tab', { name: 'Environment' }).click();
  await inspect(ui, 'source-failed');

  await ui.openSource('Wiki');
  const popup = await ui.popup(() => ui.button('Sign in', ui.main).click());
  await inspect(ui, 'popup', popup.bar);
  await logIn(popup);
  await expect(ui.main).toContainText('Signed in with OAuth');
  await expect(ui.row('Wiki')).toContainText('connected');
  await inspect(ui, 'source');

  await ui.page.evaluate(
    (root) => window.tributary.request('project.open', { root }),
    `${world.userHome}/shop`,
  );
  await ui.button('Review', ui.row('Preview')).click();
  await inspect(ui, 'trust');
});
