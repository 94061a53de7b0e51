// What an answer draws, and what can be taken out of a chat.
import { readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect } from 'playwright/test';
import { copied, fenced, startAnswer } from './fixtures/answer.ts';
import { handmade } from './fixtures/handmade.ts';
import { inspect } from './fixtures/inspect.ts';
import { startModel } from './fixtures/model.ts';
import { imageContent, png } from './fixtures/pictures.ts';
import { launch, test } from './fixtures/window.ts';

const SVG =
  '<svg viewBox="0 0 120 40"><circle cx="20" cy="20" r="16" fill="teal"/><text x="44" y="25">Weir &amp; lock</text></svg>';

/** Presses a button that saves, and gives the name that was proposed and what was written. */
async function saved(world, ui, button) {
  const file = join(world.userHome, 'saved');
  const isFirst = world.read('saved') === undefined;
  rmSync(file, { force: true });
  await ui.app.evaluate(({ dialog }, filePath) => {
    dialog.showSaveDialog = async (_window, { defaultPath }) => (
      (globalThis.proposed = defaultPath),
      { filePath }
    );
  }, file);
  await button.click();
  await expect.poll(() => world.read('saved')).toBeTruthy();
  const proposed = await ui.app.evaluate(() => globalThis.proposed);
  expect(dirname(proposed)).toBe(
    isFirst ? await ui.app.evaluate(({ app }) => app.getPath('downloads')) : world.userHome,
  );
  return [basename(proposed), readFileSync(file)];
}

const asText = ([name, bytes]) => [name, bytes.toString()];
const isShown = (image) => expect.poll(() => image.evaluate(({ naturalWidth }) => naturalWidth)).toBeTruthy();

test('diagrams, maths and SVG are drawn once they are complete, and money stays text', async ({ world }) => {
  const { ui, answer, write, end } = await startAnswer(world);
  await ui.app.evaluate(({ nativeTheme }) => (nativeTheme.themeSource = 'light'));
  write(
    'It costs $5 and $10.\n\n```mermaid\n%%{init: {"theme": "forest"}}%%\nflowchart LR\n  Rain --> River\n',
  );
  await expect(answer.locator('pre')).toContainText('River');
  await expect(answer.getByRole('paragraph')).toHaveText('It costs $5 and $10.');
  expect(ui.page.workers()).toEqual([]);

  write('  River --> Sea\n```\n\nThe flow of $\\ce{H2O}$ is $Q = A v$, or \\(\\frac{V}{t}\\), so\n');
  const diagram = answer.getByRole('img', { name: 'Diagram' });
  await isShown(diagram);
  write(`$$\nV\n=\n\\int_0^T Q(t)\\,dt \\label{v}\n$$\n\n${fenced('svg', SVG.replace('&amp;', '&&nbsp;'))}`);
  end();
  await expect(answer.locator('math')).toHaveCount(4);
  await isShown(answer.getByRole('img', { name: 'Picture' }));
  await expect(answer.locator('pre')).toHaveCount(0);
  const inLight = await diagram.getAttribute('src');
  await diagram.hover();
  await inspect(ui, 'answer-drawings');

  // The window's theme counts, and not the one that the diagram names.
  await ui.app.evaluate(({ nativeTheme }) => (nativeTheme.themeSource = 'dark'));
  await expect(diagram).not.toHaveAttribute('src', inLight);

  await ui.button('Source of the diagram').click();
  await expect(answer.locator('pre')).toContainText('River --> Sea');
  for (const [kind, words] of [
    ['diagram', 'Sea'],
    ['picture', 'Weir'],
  ]) {
    expect(asText(await saved(world, ui, ui.button(`Save the ${kind}`)))).toEqual([
      `${kind}.svg`,
      expect.stringMatching(new RegExp(`^<svg xmlns=.*${words}`, 's')),
    ]);
  }
});

test('a drawing runs no script and loads nothing, and a broken one shows its source', async ({ world }) => {
  const reached = [];
  const { origin } = await world.serve((request, response) => (reached.push(request.url), response.end()));
  const { ui, answer, write, end } = await startAnswer(world);
  const script = `fetch('${origin}/script')`;
  write(
    [
      fenced(
        'svg',
        `<svg width="40" height="20" onload="${script}"><script>${script}</script><image href="${origin}/image" width="9" height="9"/><style>@import "${origin}/style";</style><foreignObject><img src="${origin}/html"><iframe src="${origin}/frame"></iframe></foreignObject></svg>`,
      ),
      fenced('mermaid', `flowchart LR\n A["<img src='${origin}/label'>"] --> B\n click B "${origin}/link"`),
      `$\\href{${origin}/href}{a} \\includegraphics{${origin}/graphic}$`,
      fenced('mermaid', 'flowchart LR\n A -->'),
      fenced('svg', '<svg><g>'),
      'So $\\frac{1}{$ and $\\def\\a{b}\\a$.',
      '$$\nx',
    ].join('\n\n'),
  );
  end();
  for (const name of ['Picture', 'Diagram']) await isShown(answer.getByRole('img', { name }));
  await expect(answer.getByText(/is not drawn/)).toHaveText([
    /This diagram is not drawn\. .*line 2/,
    'This picture is not drawn. It is not well-formed SVG.',
    /This formula is not drawn\. .*expected '}'/,
    '(This formula is not drawn. It defines a macro.)',
    '(This formula is not drawn. It is not closed.)',
  ]);
  await expect(answer.locator('pre')).toHaveText(['flowchart LR A -->', '<svg><g>']);
  await expect(answer.locator('math')).toHaveCount(1);
  await expect(answer.locator('a, script, .katex img')).toHaveCount(0);
  await inspect(ui, 'answer-not-drawn');
  const fetches = ui.page.workers().map((worker) => worker.evaluate(() => typeof fetch));
  expect(await Promise.all(fetches)).toEqual(['undefined', 'undefined']);
  expect(reached).toEqual([]);
});

test('images, files and tables can be saved, and a formula in a cell stays text', async ({ world }) => {
  const model = await startModel(world);
  const image = png(90, 60, { noise: true });
  const resource = (uri, mimeType, body) => ({ type: 'resource', resource: { uri, mimeType, ...body } });
  const rows = Array.from({ length: 60 }, (_, n) => ({ name: `=A${n}`, level: -n - 1, note: null }));
  const result = {
    content: [
      imageContent(image),
      resource('odd://files/all%20of%20it', 'application/zip', { blob: 'AAEC' }),
      resource('odd://files/weir.svg', 'image/svg+xml', { text: SVG }),
    ],
    structuredContent: { rows },
  };
  world.sources({ Odd: (await handmade(world, 'http', { 'tools/call': result })).definition });
  const ui = await launch(world);
  const save = (name, within) => saved(world, ui, ui.button(name, within).first());
  const bytes = Buffer.from(image, 'base64');

  await ui.page.locator('input[type=file]').setInputFiles([
    { name: 'notes.md', mimeType: 'text/plain', buffer: Buffer.from('# Notes') },
    { name: 'weir.png', mimeType: 'image/png', buffer: bytes },
  ]);
  await ui.button('weir.png').click();
  expect(await save('Save the image', ui.dialog)).toEqual(['weir.png', bytes]);
  await ui.button('Done').click();
  await ui.button('notes.md').click();
  expect(asText(await save('Save…', ui.dialog))).toEqual(['notes.md', '# Notes']);
  await ui.button('Done').click();

  const table = '| Name | Sum |\n|---|--:|\n| **Mill**, 川 | =1+1 |\n| a<br>b | -5 |';
  const text = `${table}\n\n![Noise](data:image/png;base64,${image})\n\n${fenced('python', 'print(1)')}`;
  model.script({ calls: [{ name: 'mcp__odd__read' }] }, { text });
  await ui.send('Read it.');
  await expect(ui.button('Copy the answer')).toBeVisible();
  const answer = ui.log.locator('.answer');
  const csv = 'Name,Sum\r\n"Mill, 川",\'=1+1\r\n"a\nb",-5\r\n';
  await ui.button('Copy the table as CSV', answer).click();
  await expect.poll(() => copied(ui)).toBe(csv);
  expect(asText(await save('Save the table as CSV', answer))).toEqual(['table.csv', `\ufeff${csv}`]);
  const [heading, button] = await Promise.all(
    [answer.getByRole('columnheader').last(), ui.button('Copy the table as CSV', answer)].map((each) =>
      each.boundingBox(),
    ),
  );
  expect(button.x).toBeGreaterThanOrEqual(heading.x + heading.width);
  await inspect(ui, 'answer-saving');
  expect(await save('Save the image', answer)).toEqual(['image.png', bytes]);
  expect(asText(await save('Save the code', answer))).toEqual(['code.py', 'print(1)\n']);

  await ui.log.getByRole('button', { name: /Odd read/ }).click();
  const shown = ui.log.getByRole('group', { name: 'Result' });
  expect(await save('Save the image', shown)).toEqual(['image.png', bytes]);
  expect(await save('Save…', shown)).toEqual(['all of it.zip', Buffer.of(0, 1, 2)]);
  await isShown(shown.getByRole('img', { name: 'Picture' }));
  expect(asText(await save('Save the table as CSV', shown))[1]).toBe(
    `\ufeffname,level,note\r\n${rows.map(({ name, level }) => `'${name},${level},\r\n`).join('')}`,
  );
  await inspect(ui, 'result-saving');
});

test('a path inside a folder source can be shown in the file manager, and no other', async ({ world }) => {
  const plan = realpathSync(world.write('notes/trips/the plan.md', 'Go.'));
  const list = realpathSync(world.write('notes/list.md', 'Boots'));
  const secret = world.write('secret.md', 'No.');
  symlinkSync(secret, join(world.userHome, 'notes/out.md'));
  symlinkSync(join(world.userHome, 'notes'), join(world.userHome, 'linked'));
  world.sources({ Notes: { folder: '~/linked' } });
  const { ui, answer, write, end } = await startAnswer(world);
  await ui.app.evaluate(({ shell }) => {
    globalThis.revealed = [];
    shell.showItemInFolder = (path) => globalThis.revealed.push(path);
  });
  const revealed = () => ui.app.evaluate(() => globalThis.revealed);
  const reveal = (path) =>
    ui.page.evaluate(async (input) => (await window.tributary.request('paths.reveal', input)).ok, { path });

  write('Not `out.md`, `../secret.md` or `gone.md`, but `trips/the plan.md`, `~/linked/list.md:3`, ');
  write(`[the plan](trips/the%20plan.md), [the list](file://${list}) and ${list}.`);
  end();
  await expect(ui.button('Copy the answer')).toBeVisible();
  const buttons = answer.getByRole('button', { name: /in the file manager$/ });
  await expect(buttons).toHaveCount(5);
  for (const button of await buttons.all()) await button.click();
  await expect.poll(async () => (await revealed()).sort()).toEqual([list, list, list, plan, plan]);
  await inspect(ui, 'answer-paths');

  for (const path of ['out.md', '../secret.md', secret, 'gone.md']) expect(await reveal(path)).toBe(false);
  rmSync(plan);
  symlinkSync(secret, plan);
  await buttons.first().click();
  await expect(ui.page.getByText('That is no longer inside a folder source.')).toBeVisible();
  expect(await revealed()).toHaveLength(5);
});
