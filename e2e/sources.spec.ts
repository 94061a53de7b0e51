import { expect } from 'playwright/test';
import { quoteResult, startModel } from './fixtures/model.ts';
import { LAB, localLab, remoteLab } from './fixtures/servers.ts';
import { launch, test } from './fixtures/window.ts';
import { isAlive, NO_KEYRING, sendJson } from './fixtures/world.ts';

const tokenLab = (world, accepted) =>
  remoteLab(world, {
    intercept: ({ headers }, response) =>
      headers.authorization !== `Bearer ${accepted.token}` && (sendJson(response, 401, {}), true),
  });

test('a source is edited, disabled and removed, and its process tree follows', async ({ world }) => {
  const lab = localLab(world, { grandchildren: true });
  world.sources({ Lab: lab.definition });
  const ui = await launch(world);
  const alive = () => lab.pids().filter(isAlive).length;
  await expect(ui.row('Lab')).toContainText('connected');
  await ui.openSource('Lab');

  await ui.button('Edit').click();
  await ui.dialog.getByLabel('Command').fill('node "unclosed');
  await ui.button('Test connection').click();
  await expect(ui.dialog.getByLabel('Command')).toHaveAccessibleDescription(
    'A quote in the command is never closed.',
  );
  await expect(ui.dialog.getByLabel('Command')).toBeFocused();
  await ui.dialog.getByLabel('Command').fill(`node "${LAB}" --new`);
  await ui.button('Save without testing').click();
  await expect(ui.main).toContainText('--new');
  await expect.poll(() => [lab.pids().length, alive()]).toEqual([6, 3]);

  await ui.button('Disable').click();
  await expect(ui.row('Lab')).toContainText('disabled');
  await expect.poll(alive).toBe(0);
  await ui.button('Enable').click();
  await expect(ui.row('Lab')).toContainText('connected');

  await ui.button('More').click();
  await ui.page.getByRole('menuitem', { name: 'Remove…' }).click();
  await ui.button('Remove').click();
  await expect(ui.row('Lab')).toHaveCount(0);
  await expect.poll(alive).toBe(0);
  expect(world.savedSources()).toEqual({});
});

test('after a child is killed the next call works, and closing the window ends the new one', async ({
  world,
}) => {
  const model = await startModel(world);
  const lab = localLab(world, { grandchildren: true });
  world.sources({ Lab: lab.definition });
  const ui = await launch(world);
  await expect(ui.row('Lab')).toContainText('connected');

  process.kill(lab.pids()[0], 'SIGKILL');
  model.script({ calls: [{ name: 'mcp__lab__read' }] }, quoteResult);
  await ui.send('Read.');
  await expect(ui.log).toContainText('The tool said: read got {}');

  await Promise.all([ui.app.waitForEvent('close'), ui.page.close()]);
  expect(lab.pids().map(isAlive)).toEqual(Array(6).fill(false));
});

test('a missing value is entered on the page, and the Environment tab never shows it', async ({ world }) => {
  const { definition } = localLab(world, { needs: 'DATABASE_URL' });
  world.sources({ Lab: { ...definition, env: { ...definition.env, DATABASE_URL: '${WAREHOUSE_URL}' } } });
  const ui = await launch(world, { env: { GITHUB_TOKEN: 'held-back-value' } });
  await ui.openSource('Lab');
  await expect(ui.main.getByRole('alert')).toContainText(
    /exited with code 3.*\$\{WAREHOUSE_URL\}, which is not set.*DATABASE_URL is required/,
  );

  await ui.button('Enter a value').click();
  await ui.main.getByLabel('WAREHOUSE_URL').fill('entered-value');
  await ui.button('Save').click();
  await expect(ui.row('Lab')).toContainText('connected');

  await ui.page.getByRole('tab', { name: 'Environment' }).click();
  await expect(
    ui.page
      .getByRole('table', { name: 'The server gets' })
      .getByRole('row', { name: 'DATABASE_URL secret set in env' }),
  ).toBeVisible();
  await expect(
    ui.page
      .getByRole('table', { name: 'Held back' })
      .getByRole('row', { name: 'GITHUB_TOKEN looks like a secret' }),
  ).toBeVisible();
  expect(await ui.page.content()).not.toMatch(/entered-value|held-back-value/);
});

test('a rejected bearer token is "needs auth", with a field for a new one', async ({ world }) => {
  const accepted = { token: 'first-token' };
  const lab = await tokenLab(world, accepted);
  const ui = await launch(world);
  await ui.fillSource({ name: 'Api', auth: 'Bearer token', URL: lab.url, Token: 'first-token' });
  await ui.button('Save').click();
  await expect(ui.row('Api')).toContainText('connected');
  await ui.button('New chat').click();

  accepted.token = 'second-token';
  await ui.button('Sign in', ui.row('Api')).click();
  await expect(ui.main).toContainText('The server rejected the token.');
  await ui.main.getByLabel('New token').fill('second-token');
  await ui.button('Save').click();
  await expect(ui.row('Api')).toContainText('connected');
  expect(world.savedSources().Api.headers).toEqual({ Authorization: 'Bearer ${secret:TOKEN}' });
  expect(world.filesHolding(['first-token', 'second-token'])).toEqual([]);
});

test('with no keyring, the window says so, and a secret lasts until quit', async ({ world }) => {
  test.skip(process.platform !== 'linux', 'Only Linux can be without one.');
  const lab = await tokenLab(world, { token: 'fleeting-token' });
  let ui = await launch(world, { env: NO_KEYRING });
  await ui.fillSource({ name: 'Api', auth: 'Bearer token', URL: lab.url, Token: 'fleeting-token' });
  await ui.button('Save').click();
  await expect(ui.row('Api')).toContainText('connected');
  await expect(ui.main).toContainText('No keyring is available, so secrets last only until you quit.');
  await ui.app.close();

  expect(world.filesHolding(['fleeting-token'])).toEqual([]);
  ui = await launch(world, { env: NO_KEYRING });
  await expect(ui.row('Api')).toContainText('needs auth');
});
