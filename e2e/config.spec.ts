import { expect } from 'playwright/test';
import { startModel } from './fixtures/model.ts';
import { LAB, localLab, remoteLab } from './fixtures/servers.ts';
import { launch, LONG_WORK, test } from './fixtures/window.ts';
import { isAlive } from './fixtures/world.ts';

async function paste({ app }, field, text) {
  await app.evaluate(({ clipboard }, copied) => clipboard.writeText(copied), text);
  await field.press('ControlOrMeta+v');
}

test('a project is opened and trusted, and the sidebar follows edits made outside', async ({ world }) => {
  const model = await startModel(world);
  const [first, second] = [localLab(world), localLab(world)];
  const write = (sources) => world.write('shop/.mcp.json', { mcpServers: sources });
  write({ First: first.definition });
  let ui = await launch(world);

  await test.step('nothing starts until the user has seen it and agreed', async () => {
    await ui.willPick(`${world.userHome}/shop`);
    await ui.button('No project').click();
    await ui.page.getByRole('menuitem', { name: 'Open a folder…' }).click();
    await expect(ui.row('First')).toContainText('untrusted');
    await ui.button('Review', ui.main).click();
    await expect(ui.dialog).toContainText(`command: "node"args: ["${LAB}"]`);
    expect(first.pids()).toEqual([]);
    await ui.button('Trust and start').click();
    await expect(ui.row('First')).toContainText('connected');
    await ui.openSource('First');
    await expect(ui.main).toContainText('defined in .mcp.json, line 3');
  });

  await test.step('a change asks again, and shows the difference', async () => {
    write({ First: { ...first.definition, args: [LAB, '--new'] }, Second: second.definition });
    await expect(ui.row('First')).toContainText('untrusted');
    await ui.button('Review', ui.row('Second')).click();
    await expect(ui.dialog.getByRole('deletion')).toHaveText(`− args: ["${LAB}"]`);
    await expect(ui.dialog.getByRole('insertion')).toHaveText(`+ args: ["${LAB}","--new"]`);
    await ui.button('Trust and start').click();
    await expect(ui.row('Second')).toContainText('connected');
  });

  await test.step('an override is named on the page', async () => {
    world.write('shop/.tributary/settings.local.json', { mcp_servers: { first: { enabled: false } } });
    await ui.button('Review', ui.row('First')).click();
    await ui.button('Trust and start').click();
    await expect(ui.row('First')).toContainText('disabled');
    await expect(ui.main).toContainText('settings.local.json, line 3 overrides enabled');
  });

  await test.step('a broken file is named by its line, and its sources keep running', async () => {
    const good = world.read('shop/.mcp.json');
    world.write('shop/.mcp.json', good.replace('"node",', '"node"'));
    await expect(ui.main).toContainText('.mcp.json, line 5: a comma is missing');
    await expect(ui.row('Second')).toContainText('connected');
    world.write('shop/.mcp.json', good);
    await expect(ui.main).not.toContainText('a comma is missing');
    expect(second.pids().map(isAlive)).toEqual([true]);
  });

  await test.step('a chat remembers its project, and so does the next start', async () => {
    model.script({ text: 'Hello from the shop.' });
    await ui.button('New chat').click();
    await ui.send('Hello');
    await expect(ui.log).toContainText('Hello from the shop.');
    await ui.app.close();

    ui = await launch(world);
    await expect(ui.row('Second')).toContainText('connected');
    await ui.button('shop').click();
    await ui.page.getByRole('menuitem', { name: 'Close the project' }).click();
    await expect(ui.row('Second')).toHaveCount(0);
    await ui.button('Hello').click();
    await expect(ui.main).toContainText('This chat belongs to the project ~/shop.');
    await ui.button('No project').click();
    await ui.page.getByRole('menuitem', { name: '~/shop' }).click();
    await expect(ui.composer).toBeVisible();
  });
});

test("other clients' servers are offered on first run, and a huge file does not stop the window answering", async ({
  world,
}) => {
  const { definition } = localLab(world);
  const lab = { ...definition, env: { ...definition.env, API_KEY: 'a-literal-key' } };
  const history = Array(1e6)
    .fill(JSON.stringify({ display: 'x'.repeat(86) }))
    .join();
  const claude = world.write(
    '.claude.json',
    `{"history": [${history}], "mcpServers": ${JSON.stringify({ lab })}}`,
  );
  const cursor = world.write('.cursor/mcp.json', {
    mcpServers: { Lab: lab, unwanted: { command: 'x' }, off: { command: 'y', disabled: true } },
  });
  const ui = await launch(world);

  // Sent second, the small request is answered first only if the scan is not blocking the main process.
  const order = await ui.page.evaluate(async () => {
    const answered = [];
    const scan = window.tributary.request('import.scan').then(() => answered.push('scan'));
    for (let n = 0; n < 20; n++) await window.tributary.request('chats.list');
    answered.push('others');
    await scan;
    return answered;
  });
  expect(order).toEqual(['others', 'scan']);

  await expect(ui.main).toContainText(
    'You already have 3 serversFound in Claude Code and Cursor.',
    LONG_WORK,
  );
  await ui.button('Import…').click();
  await expect(ui.dialog.getByRole('listitem').first()).toContainText(
    'lab1 secretClaude Code, Cursor',
    LONG_WORK,
  );
  expect(await ui.page.content()).not.toContain('a-literal-key');
  await ui.dialog.getByRole('checkbox', { name: 'unwanted' }).uncheck();
  await ui.button('Import 2 sources').click();

  await expect(ui.row('lab')).toContainText('connected', LONG_WORK);
  await expect(ui.row('off')).toContainText('disabled');
  expect(Object.keys(world.savedSources())).toEqual(['lab', 'off']);
  expect(world.filesHolding(['a-literal-key']).sort()).toEqual([claude, cursor]);
});

test('the Add form takes whatever is pasted or dropped', async ({ world }) => {
  const lab = await remoteLab(world);
  const ui = await launch(world);
  const box = ui.dialog.getByLabel('Paste a server');

  await ui.button('Add').click();
  await paste(ui, box, '{\n"a": {"command": "x"\n"args": []}}');
  await expect(ui.dialog.getByRole('alert')).toContainText('line 3: a comma is missing');
  await expect(box).toHaveValue(/"args"/);

  await paste(
    ui,
    ui.dialog.getByLabel('URL', { exact: true }),
    `claude mcp add -t http tracker ${lab.url} -H "Authorization: Bearer pasted-token"`,
  );
  await expect(ui.dialog.getByLabel('Name', { exact: true })).toHaveValue('tracker');
  await ui.button('Test connection').click();
  await ui.button('Save').click();
  await expect(ui.row('tracker')).toContainText('connected');
  expect(lab.requests.at(-1).headers.authorization).toBe('Bearer pasted-token');
  expect(world.savedSources().tracker.headers).toEqual({ Authorization: 'Bearer ${secret:TOKEN}' });

  await ui.button('Add').click();
  await paste(
    ui,
    box,
    '"one": {"command": "x", "disabled": true},\n"two": {"command": "y", "disabled": true},',
  );
  await ui.button('Import 2 sources').click();
  await expect(ui.row('two')).toContainText('disabled');

  await ui.button('Add').click();
  const files = [world.write('theirs.toml', '[mcp_servers.dropped]\ncommand = "z"\nenabled = false')];
  const { x, y } = await box.boundingBox();
  const chromium = await ui.page.context().newCDPSession(ui.page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await chromium.send('Input.dispatchDragEvent', {
      type,
      x: x + 5,
      y: y + 5,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
  await ui.button('Import 1 source').click();
  await expect(ui.row('dropped')).toContainText('disabled');
});
