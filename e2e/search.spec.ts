import { expect } from 'playwright/test';
import { MANY_TOOLS } from './fixtures/catalog.ts';
import { inspect } from './fixtures/inspect.ts';
import { embedderInFolder, serveEmbedder, tinyEmbedder } from './fixtures/meaning.ts';
import { startModel } from './fixtures/model.ts';
import { remoteLab } from './fixtures/servers.ts';
import { launch, test } from './fixtures/window.ts';

test('search by meaning is offered once the tools outgrow the context, and Settings has it too', async ({
  world,
}) => {
  const model = await startModel(world);
  const embedder = tinyEmbedder({ padding: 4e6 });
  const hub = await serveEmbedder(world, embedder);
  const settings = () => JSON.parse(world.read('.tributary/settings.json'));
  const unanswered = { ...settings(), search: { model: hub.model } };
  world.settings(unanswered);
  const ui = await launch(world);
  const offer = ui.main.getByRole('status').filter({ hasText: 'by meaning' });
  await expect(ui.main.getByRole('button', { name: /tokens/ })).toBeVisible();
  await expect(offer).toBeHidden();

  const outlook = { name: 'outlook', description: 'Gives the forecast.', inputSchema: { type: 'object' } };
  const tools = [...MANY_TOOLS.north, outlook];
  world.sources({
    north: { url: (await remoteLab(world, { tools })).url },
    south: { url: (await remoteLab(world, { tools: MANY_TOOLS.south })).url },
  });
  await expect(offer).toContainText(/You have 10\d tools.*a download of 4 MB from 127\.0\.0\.1/);
  await inspect(ui, 'meaning-offer');
  await ui.button('No, thanks', offer).click();
  await expect(offer).toBeHidden();
  await expect(ui.composer).toBeFocused();
  expect([settings().search.meaning, hub.asked]).toEqual([false, []]);

  world.settings(unanswered);
  hub.status = 503;
  await ui.button('Download', offer).click();
  await expect(ui.main.getByRole('alert')).toContainText('did not give the model (HTTP 503)');
  Object.assign(hub, { status: undefined, stallAt: 2_000_000 });
  await ui.button('Try again').click();
  await expect(offer).toContainText('Downloading: 2 MB of 4 MB');
  await inspect(ui, 'meaning-download');
  await ui.button('Switch off', offer).click();
  await expect(offer).toBeHidden();

  hub.stallAt = undefined;
  await ui.button('Settings').click();
  const section = ui.main.getByRole('region', { name: 'Search' });
  await section.getByLabel('Search by meaning', { exact: true }).click();
  await expect(section).toContainText('4 MB, on this computer.');
  await ui.button('Remove', section).click();
  await expect(section.getByLabel('Search by meaning', { exact: true })).not.toBeChecked();

  await ui.willPick(`${world.userHome}/embedder`);
  await ui.button('Use a folder…', section).click();
  await expect(section.getByRole('alert')).toContainText('There is no folder');
  await section.getByRole('alert').scrollIntoViewIfNeeded();
  await inspect(ui, 'settings-search');
  embedderInFolder(world, embedder);
  await ui.button('Try again', section).click();
  await expect(section.getByRole('alert')).toBeHidden();

  await ui.button('New chat').click();
  model.script({ calls: [{ name: 'search_tools', args: { query: 'rain' } }] }, { text: 'Take an umbrella.' });
  await ui.send('Will it rain?');
  await expect(ui.log).toContainText('Take an umbrella.');
  expect(model.requests.at(-1).results[0]).toMatch(/^Found:\n- mcp__north__outlook/);
  await expect(offer).toBeHidden();
});
