// The limits that the window keeps.
import { expect } from 'playwright/test';
import { fenced, startAnswer } from '../fixtures/answer.ts';
import { startModel } from '../fixtures/model.ts';
import { appIn, PROBE, show } from '../fixtures/probe-app.ts';
import { launch, test } from '../fixtures/window.ts';
import { HEAP_MB, RESIDENT_MB } from './harness/caps.ts';
import { times } from './harness/input.ts';
import { rowOf } from './harness/table.ts';

const CAPPED = [`--js-flags=--max-old-space-size=${HEAP_MB}`];

/** As in harness/past.ts. `open` starts the window, and each of its processes is held to the caps. */
function past(what, open, body) {
  test(what, async ({ world }) => {
    const ui = await open(world);
    await body({ world, ui, ...rowOf(what) });
    const peaks = await ui.app.evaluate(({ app }) =>
      app.getAppMetrics().map(({ memory }) => Math.max(memory.peakWorkingSetSize, memory.workingSetSize)),
    );
    expect(Math.max(...peaks) / 1024, 'The peak of memory in MB').toBeLessThan(RESIDENT_MB);
  });
}

const withApp = (text) => async (world) => (await show(world, { text }, {}, undefined, CAPPED)).ui;
const inApp = (ui, work, given) =>
  appIn(ui, 'Library').contentFrame().getByText('Probe').evaluate(work, given);

/** Has the app send this message over and over, until it is closed. */
const flood = (ui, message, burst) =>
  inApp(
    ui,
    (_text, [sent, count]) =>
      void setInterval(() => {
        for (let n = 0; n < count; n++) window.send(sent.method, sent.params);
      }, 50),
    [message, burst],
  );
const draft = (text) => ({
  method: 'ui/message',
  params: { role: 'user', content: [{ type: 'text', text }] },
});

async function expectClosed(ui, words) {
  await expect(ui.log.getByRole('alert')).toContainText(`too many messages, over ${words}, and was closed`);
  await expect(appIn(ui, 'Library')).toHaveAttribute('src', 'about:blank');
}

past("An app's messages of any kind", withApp(PROBE), async ({ ui, stated }) => {
  // A busy computer may take in fewer than that in a second, so the page's clock is held.
  await ui.page.evaluate(() => {
    const now = performance.now();
    performance.now = () => now;
  });
  await flood(ui, { method: 'ping' }, 2000);
  await expectClosed(ui, stated);
});

past("An app's messages for the message box", withApp(PROBE), async ({ ui, stated }) => {
  await flood(ui, draft('Hello'), 2);
  await expectClosed(ui, `${stated} for the composer`);
});

past('The text that an app puts in the message box', withApp(PROBE), async ({ ui, limit }) => {
  await inApp(ui, (_text, { method, params }) => window.send(method, params), draft('x'.repeat(1e6)));
  await expect(ui.composer).toHaveValue('x'.repeat(limit));
});

past("An app's height", withApp(PROBE), async ({ ui, limit }) => {
  const resize = { jsonrpc: '2.0', method: 'ui/notifications/size-changed', params: { height: 1e9 } };
  await inApp(
    ui,
    (_text, message) => window.send('ping').then(() => parent.postMessage(message, '*')),
    resize,
  );
  await expect(appIn(ui, 'Library')).toHaveCSS('height', `${limit}px`);
});

past("An app's start", withApp('<p>Probe</p>'), async ({ ui, stated }) => {
  await expect(ui.log.getByRole('alert')).toContainText(`has not answered within ${stated}`, {
    timeout: 60_000,
  });
});

past("An app's answer to `ui/resource-teardown`", withApp(PROBE), async ({ ui, limit }) => {
  await inApp(ui, () => ((window.onTeardown = () => new Promise(() => undefined)), window.send('ping')));
  const began = performance.now();
  await ui.button('New chat').click();
  await expect(ui.page.locator('iframe')).toHaveCount(0);
  expect(performance.now() - began).toBeGreaterThanOrEqual(limit * 1000);
});

const withComposer = async (world) => (await startModel(world), launch(world, { args: CAPPED }));
const attach = (ui, names) =>
  ui.page
    .locator('input[type=file]')
    .setInputFiles(names.map((name) => ({ name, mimeType: 'text/plain', buffer: Buffer.from('A') })));

past('Attachments of a message', withComposer, async ({ ui, limit }) => {
  const chips = ui.page.getByRole('list', { name: 'Attachments' }).getByRole('listitem');
  const names = times(limit + 1, (n) => `${n + 1}.txt`);
  await attach(ui, names.slice(0, -2));
  await expect(chips.last()).toHaveText(names.at(-3));
  await attach(ui, names.slice(-2));
  await expect(ui.page.getByRole('alert')).toContainText(
    `${names.at(-1)} cannot be attached: a message can have at most ${limit}`,
  );
  await expect(chips).toHaveCount(limit);
});

past('An attachment', withComposer, async ({ world, ui, limit, stated }) => {
  const file = world.write('large.txt', Buffer.alloc(limit * 1e6 + 1, 'x'));
  await ui.page.locator('input[type=file]').setInputFiles(file);
  await expect(ui.page.getByRole('alert')).toContainText(
    `large.txt cannot be attached: it is over ${stated}`,
  );
});

async function withAnswer(world) {
  const { ui, write } = await startAnswer(world, { args: CAPPED });
  const say = (...blocks) => write(`${blocks.join('\n\n')}\n\nSo.\n\n`);
  return { ...ui, say, refusals: ui.log.getByText(/is not drawn/) };
}

past('The source of a diagram, a formula or an SVG', withAnswer, async ({ ui, limit, stated }) => {
  const source = 'x\n'.repeat(limit / 100).replaceAll('x', 'x'.repeat(100));
  ui.say(...['mermaid', 'math', 'svg'].map((language) => fenced(language, source)));
  await expect(ui.refusals).toContainText(times(3, () => `over the limit of ${stated}`));
});

past('Elements in a drawing', withAnswer, async ({ ui, limit, stated }) => {
  const tenfold = (n) => `<g id="a${n + 1}">${`<use href="#a${n}"/>`.repeat(10)}</g>`;
  ui.say(fenced('svg', `<svg><rect id="a0"/>${times(9, tenfold).join('')}</svg>`), `$${'x'.repeat(limit)}$`);
  await expect(ui.refusals).toContainText(times(2, () => `over the limit of ${stated} elements`));
});

past('Edges in a diagram', withAnswer, async ({ ui, limit }) => {
  ui.say(fenced('mermaid', `flowchart LR\n${times(limit + 1, (n) => `a --> b${n}`).join('\n')}`));
  await expect(ui.refusals).toContainText(String(limit));
});

past('The time to draw a diagram or a formula', withAnswer, async ({ ui, limit, stated }) => {
  ui.say('$a$');
  await expect(ui.log.locator('math')).toHaveCount(1);
  await ui.page.workers()[0].evaluate(() => {
    addEventListener('message', () => {
      for (;;);
    });
    self.postMessage = () => undefined;
  });
  await ui.page.clock.install();
  ui.say('$b$');
  await expect.poll(() => ui.page.clock.fastForward(limit * 1000).then(() => ui.refusals.count())).toBe(1);
  await expect(ui.refusals).toContainText(`longer than the limit of ${stated}`);
  ui.say('$c$');
  await expect(ui.log.locator('math')).toHaveCount(2);
});
