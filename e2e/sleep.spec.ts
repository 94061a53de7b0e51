import { expect } from 'playwright/test';
import { inspect } from './fixtures/inspect.ts';
import { EVERYTHING, MEMORY } from './fixtures/servers.ts';
import { launch, test } from './fixtures/window.ts';

test('someone with many servers lets them sleep, and uses one that is asleep', async ({ world }) => {
  const memory = { command: 'node', args: [MEMORY], idle_timeout_ms: 1000 };
  world.sources({
    Everything: { command: 'node', args: [EVERYTHING] },
    ...Object.fromEntries(['Memory', 'Notes', 'People', 'Places'].map((name) => [name, memory])),
  });
  const window = await launch(world);
  const { page, button, row, main, dialog, openSource } = window;
  await expect(main).toContainText('5 local servers are running all the time');
  await inspect(window, 'sleep-offer');
  await button('Let them sleep').click();
  await expect(row('Memory')).toContainText(/asleep.*9 tools/);
  await expect(button('Let them sleep')).toBeHidden();
  expect(JSON.parse(world.read('.tributary/settings.json')).mcp).toEqual({ lifecycle: 'on_demand' });

  await openSource('Everything');
  await expect(main).toContainText(/It uses \d+ MB of memory\. It sleeps after 10 minutes without use\./);
  await button('Edit').click();
  await button('More options').click();
  await dialog.getByRole('radio', { name: 'When needed' }).click();
  await dialog.getByLabel('Idle timeout (ms)').fill('1');
  await button('Save without testing').click();
  await expect(row('Everything')).toContainText('asleep');
  expect(world.savedSources().Everything).toMatchObject({ lifecycle: 'on_demand', idle_timeout_ms: 1 });

  await page.getByRole('tab', { name: /Resources/ }).click();
  const resource = page
    .getByRole('list', { name: 'Resources' })
    .getByRole('button', { name: /architecture/ });
  await expect(resource).toBeVisible();
  await inspect(window, 'sleep-asleep');
  await expect(row('Everything')).toContainText('asleep');
  await resource.click();
  await expect(page.getByRole('group', { name: 'Preview' })).toContainText('Architecture');
  await expect(row('Everything')).toContainText('connected');
  await resource.click();
  await expect(row('Everything')).toContainText('asleep');

  await button('More').click();
  await page.getByRole('menuitem', { name: 'Keep running' }).click();
  await expect(row('Everything')).toContainText('connected');
  await button('Settings').click();
  await page.getByLabel('Let sources sleep when they are idle').click();
  await expect(row('Memory')).toContainText('connected');
});
