// Follows docs/getting-started.md in the real window, and takes that page's pictures.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect as eager } from 'playwright/test';
import { builtFrom } from '../fixtures/bundles.ts';
import { runCli } from '../fixtures/cli.ts';
import { startModel } from '../fixtures/model.ts';
import { startNpm, startRegistry } from '../fixtures/registry.ts';
import { MEMORY } from '../fixtures/servers.ts';
import { launch } from '../fixtures/window.ts';
import { createWorld, repo } from '../fixtures/world.ts';

const FOLDER = join(repo, 'docs/pictures');
const PLAN = '# Launch plan\n\nThe launch is on 9 March.\nMira writes the announcement.\n';
const expect = eager.configure({ timeout: 90_000 });

async function walkThrough(world) {
  world.write('notes/plan.md', PLAN);
  await startRegistry(world);
  const publish = await startNpm(world);
  const ui = await launch(world);
  await ui.app.evaluate(({ BrowserWindow, nativeTheme }) => {
    nativeTheme.themeSource = 'light';
    BrowserWindow.getAllWindows()[0].setContentSize(1040, 790);
  });

  async function take(name) {
    await expect(ui.page.locator('body')).not.toContainText(world.root);
    await ui.page.mouse.move(0, 0);
    const picture = await ui.page.screenshot({ animations: 'disabled' });
    writeFileSync(
      join(FOLDER, `${name}.png`),
      execFileSync('pngquant', ['--strip', '--nofs', '-'], { input: picture }),
    );
  }

  await expect(ui.main.getByRole('list', { name: 'Ways to get a model' })).toContainText('Download…');
  await take('welcome');
  const model = await startModel(world, { configure: false });
  world.settings({ ...JSON.parse(world.read('.tributary/settings.json')), model: model.settings });

  await ui.button('Add').click();
  await ui.dialog.getByRole('radio', { name: 'Folder' }).click();
  await ui.dialog.getByLabel('Name', { exact: true }).fill('Notes');
  await ui.dialog.getByLabel('Path', { exact: true }).fill('~/notes');
  await ui.dialog.getByLabel('Let the agent write').check();
  await ui.button('Test connection').click();
  await expect(ui.dialog).toContainText('It works');
  await take('add-folder');
  await ui.button('Save').click();
  await expect(ui.row('Notes')).toContainText('connected');

  await ui.button('Add').click();
  await ui.page.keyboard.type('memory');
  await ui.dialog.getByRole('option').filter({ hasText: 'Memory' }).first().click();
  const command = ui.dialog.getByRole('group', { name: 'It runs' });
  await expect(command).toContainText('npx');
  const [, name, version] = /(@\S+)@([\d.]+)/.exec(await command.innerText());
  publish(name, version, builtFrom(world, MEMORY));
  await ui.button('Install').click();
  await expect(ui.row('Memory')).toContainText('connected');
  await take('source');

  const edit = { path: 'plan.md', old_text: '9 March', new_text: '12 March' };
  model.script(
    { calls: [{ name: 'mcp__notes__search_files', args: { query: 'launch' } }] },
    { calls: [{ name: 'mcp__notes__read_file', args: { path: 'plan.md' } }] },
    { text: 'The launch is on **9 March**, and Mira writes the announcement.' },
    { calls: [{ name: 'mcp__notes__edit_file', args: edit }] },
    { text: 'The plan now says 12 March.' },
  );
  await ui.button('New chat').click();
  await ui.send('When is the launch?');
  await expect(ui.log).toContainText('Mira writes');
  await expect(ui.button('Send')).toBeVisible();
  await ui.send('Move it to the 12th.');
  await expect(ui.button('Allow once')).toBeVisible();
  await take('approval');
  await ui.button('Allow once').click();
  await expect(ui.log).toContainText('The plan now says');

  const { stdout } = await runCli(world, ['call', 'notes', 'read_file', '{"path": "plan.md"}']);
  expect(stdout).toContain('12 March');
}

mkdirSync(FOLDER, { recursive: true });
const world = createWorld();
try {
  await walkThrough(world);
} finally {
  await world.end();
}
