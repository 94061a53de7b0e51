import { expect } from 'playwright/test';
import { MANY_TOOLS } from './fixtures/catalog.ts';
import { inspect } from './fixtures/inspect.ts';
import { callFound, quoteResult, startModel } from './fixtures/model.ts';
import { localLab, remoteLabs } from './fixtures/servers.ts';
import { launch, LONG_WORK, test } from './fixtures/window.ts';

const exec = (code) => ({ calls: [{ name: 'exec', args: { code } }] });

async function start(world) {
  const model = await startModel(world);
  const lab = localLab(world);
  world.sources({ Lab: lab.definition });
  return { model, lab, ui: await launch(world) };
}

test('the agent finds and calls one tool among five hundred, in the sources that the chat has', async ({
  world,
}) => {
  const model = await startModel(world);
  const { labs, definitions } = await remoteLabs(world, MANY_TOOLS);
  world.sources(definitions);
  const ui = await launch(world);

  await ui.button('11 sources in this chat').click();
  await ui.page.getByRole('checkbox', { name: 'north' }).uncheck();
  await inspect(ui, 'chat-sources');
  await ui.page.keyboard.press('Escape');
  model.script(
    { calls: [{ name: 'search_tools', args: { query: 'read a shipment of the coastal office' } }] },
    callFound('mcp__coastal__get_shipment', { id: 'S-7' }),
    quoteResult,
  );
  await ui.send('Where is the coastal shipment S-7?');
  await expect(ui.log).toContainText('The tool said: get_shipment got {"id":"S-7"}');
  expect([labs.coastal.calls(), model.requests[0].tools.length]).toEqual([['get_shipment'], 4]);
  expect(model.requests[0].text).not.toContain('north');
  await expect(ui.button('10 of 11 sources in this chat')).toBeVisible();

  await ui.page.getByRole('button', { name: /of 128k tokens/ }).click();
  await expect(ui.dialog).toContainText('has 5 of 452 tools in hand');
  await inspect(ui, 'chat-context');
  await ui.page.keyboard.press('Escape');

  await ui.button('Settings').click();
  await ui.page.getByLabel('Context size').fill('32k');
  await ui.button('Save').click();
  await ui.button('New chat').click();
  await expect(ui.page.getByRole('button', { name: /of 32k tokens/ })).toBeVisible();
  await expect(ui.button('11 sources in this chat')).toBeVisible();
});

test("a script's calls appear under it, and it pauses for approvals", async ({ world }) => {
  const { model, lab, ui } = await start(world);
  const spare = localLab(world);
  const code = `for (let page = 1; page <= 8; page++) await mcp.lab.read({ page });
await mcp.lab.write({ text: 'Eight pages read' });
await mcp.register(${JSON.stringify({ name: 'Spare', ...spare.definition })});
return (await mcp.spare.read()).text;`;
  model.script(exec(code), quoteResult);
  await ui.send('Read every page, and note it.');

  const inner = ui.log.getByRole('group', { name: 'Calls of the script' });
  const approval = ui.log.getByRole('group', { name: 'Approval' });
  await expect(approval).toContainText('Allow Lab to run write for the script?');
  await ui.log.getByRole('button', { name: /^Script/ }).click();
  await inspect(ui, 'script');
  await ui.button('3 earlier calls').click();
  await expect(inner.getByRole('button', { name: /Lab read/ })).toHaveCount(8);
  expect(lab.calls()).not.toContain('write');
  await ui.button('Allow once').click();

  await expect(approval).toContainText('lab-stdio.js');
  await expect(ui.button('Always')).toHaveCount(0);
  await ui.button('Allow once').click();
  await expect(ui.log).toContainText('The tool said: read got {}');
  await ui.openSource('Spare');
  await expect(ui.main).toContainText('added by a script');
  await ui.button('More').click();
  await ui.page.getByRole('menuitem', { name: 'Remove…' }).click();
  await ui.button('Remove').click();
  await expect(ui.row('Spare')).toHaveCount(0);
});

test('the window goes on working through an endless loop, a memory bomb and a thousand calls', async ({
  world,
}) => {
  const { model, lab, ui } = await start(world);
  model.script(exec('await mcp.lab.read(); for (;;) console.log();'));
  await ui.send('Spin.');
  await expect.poll(lab.calls).toEqual(['read']);
  // Each of these needs the main process to answer while the script runs.
  await ui.openSource('Lab');
  await expect(ui.page.getByRole('list', { name: 'Tools' })).toBeVisible();
  await ui.button('Spin.').click();
  await ui.button('Stop').click();
  await expect(ui.log.getByRole('button', { name: /^Script .* interrupted/ })).toBeVisible();

  model.script(exec('const all = []; for (;;) all.push(new Array(1e6).fill(0));'), quoteResult);
  await ui.send('Fill the memory.');
  await expect(ui.log).toContainText('passed its limit of 128 MB of memory', LONG_WORK);

  model.script(
    exec('for (;;) await Promise.all(Array.from({ length: 100 }, () => mcp.lab.read()));'),
    quoteResult,
  );
  await ui.send('Call forever.');
  await expect(ui.log).toContainText('passed its limit of 1,000 calls', LONG_WORK);
  await expect(ui.button('995 earlier calls')).toBeVisible();
});

test('a large result can be viewed, searched and saved whole', async ({ world }) => {
  const { model, ui } = await start(world);
  const text = Array.from({ length: 200_000 }, (_, n) => `order ${n} was shipped`).join('\n');
  model.script(
    exec('return Array.from({ length: 200000 }, (_, n) => `order ${n} was shipped`).join("\\n")'),
    { text: 'That is a lot.' },
  );
  await ui.send('List the orders.');
  await expect(ui.log).toContainText('That is a lot.', LONG_WORK);
  expect(model.requests[1].text.length).toBeLessThan(50_000);

  await ui.log.getByRole('button', { name: /^Script/ }).click();
  await ui.button('View all').click();
  await ui.dialog.getByLabel('Find').fill('ORDER 123456 was');
  await expect(ui.dialog.locator('mark')).toHaveText('order 123456 was');
  await expect(ui.dialog.locator('mark')).toBeInViewport();
  await inspect(ui, 'whole-result');
  await ui.willPick(`${world.userHome}/orders.txt`);
  await ui.button('Save…', ui.dialog).click();
  await expect.poll(() => world.read('orders.txt') === text).toBe(true);
});
