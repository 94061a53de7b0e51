import { expect } from 'playwright/test';
import { tinyModel } from './fixtures/gguf.ts';
import { startHub } from './fixtures/hub.ts';
import { inspect } from './fixtures/inspect.ts';
import { startOllama } from './fixtures/model-servers.ts';
import { startNpmRegistry } from './fixtures/npm-registry.ts';
import { launch, LONG_WORK, test } from './fixtures/window.ts';

const offer = (ui, name) => ui.main.getByRole('listitem', { name, exact: true });
const savedModel = (world) => JSON.parse(world.read('.tributary/settings.json')).model;

test('a user with no key downloads a model, and it calls a tool', async ({ world }) => {
  const call = { name: 'mcp__tributary-docs__search_docs', args: { query: 'built-in model' } };
  const hub = await startHub(world, Buffer.concat([tinyModel({ call }), Buffer.alloc(4e6)]));
  hub.stallAt = 2_000_000;
  const registry = await startNpmRegistry(world, () => world.write('wrong.tgz', Buffer.alloc(30e6)));
  registry.stallAt = 9_000_000;
  const ui = await launch(world, { env: { NODE_LLAMA_CPP_GPU: 'vulkan' } });
  const small = offer(ui, 'Qwen3.5 4B');

  await ui.button('Download…', small).click();
  await expect(ui.dialog).toContainText(
    `It is 2.7 GB, from unsloth/Qwen3.5-4B-GGUF at 127.0.0.1:${hub.port}`,
  );
  await inspect(ui, 'first-run-ask');
  expect([hub.asked, registry.asked]).toEqual([[], []]);
  await ui.button('Download').click();
  await expect(small).toContainText('Downloading: 2 MB of 4 MB');
  await expect(ui.main).toContainText('Downloading its build of llama.cpp: 9 MB of 27 MB');
  await inspect(ui, 'first-run-download');
  await ui.button('Cancel', small).click();
  hub.stallAt = undefined;
  await ui.button('Resume', small).click();
  await expect(small).toBeHidden();
  expect(hub.offsets[1]).toBeGreaterThan(0);

  await ui.send('What is the built-in model?');
  await ui.button('Use the processor').click();
  await expect(ui.log).toContainText('The tool has answered.', LONG_WORK);
  await expect(ui.log.getByRole('button', { name: /search_docs .* [\d.]+ m?s/ })).toBeVisible();

  await ui.button('Settings').click();
  await expect(small).toContainText('In use');
  registry.stallAt = undefined;
  await ui.button('Try again', offer(ui, 'Graphics card')).click();
  await expect(offer(ui, 'Graphics card')).toContainText('does not match its checksum');
  await inspect(ui, 'settings-built-in');
  await ui.button('Remove…', small).click();
  await ui.button('Remove').click();
  await expect(ui.button('Download…', small)).toBeVisible();
  await expect.poll(() => savedModel(world)).toBeUndefined();

  await ui.button('New chat').click();
  await expect(ui.main.getByRole('alert')).toContainText('runs on the processor');
  await inspect(ui, 'first-run-no-card');
  await ui.button('Dismiss').click();
  await expect(ui.main.getByRole('alert')).toBeHidden();
});

test('what is already there is offered first, and Settings has the same choices', async ({ world }) => {
  await startOllama(world, ['llama3.2:3b', 'nomic-embed-text:latest', 'qwen3:8b']);
  const ui = await launch(world, { env: { OPENAI_API_KEY: 'never-sent' } });
  await expect(ui.main.getByRole('list', { name: 'Ways to get a model' })).toHaveText(
    /^OpenAI.*OPENAI_API_KEY.*Ollama.*Download….*A file of your own.*A key or a server/,
  );
  await ui.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setSize(800, 600));
  await ui.send('Hello?');
  await expect(ui.main.getByRole('alert')).toContainText('No model is set up');
  await inspect(ui, 'first-run-small');
  await expect(ui.main.getByRole('heading', { name: 'Welcome to Tributary' })).toBeInViewport();

  await ui.willPick(world.write('notes.txt', 'Dear diary'));
  await ui.button('Choose…').click();
  await expect(offer(ui, 'A file of your own')).toContainText('it is not in the GGUF format');
  await inspect(ui, 'first-run');
  await ui.willPick(world.write('tiny.gguf', tinyModel()));
  await ui.button('Choose…').click();
  await expect(offer(ui, 'A file of your own')).toBeHidden();
  await expect(ui.main.getByRole('alert')).toBeHidden();
  await ui.page.getByTitle('Change the model').click();
  await expect(ui.page.getByRole('option').first()).toHaveText('tiny.gguf');
  await ui.page.keyboard.press('Escape');

  await ui.button('Settings').click();
  await expect(offer(ui, 'A file of your own')).toContainText('~/tiny.gguf');
  await ui.button('Use…', offer(ui, 'Ollama')).click();
  await expect(ui.dialog.getByRole('listitem')).toHaveText(['llama3.2:3b', 'qwen3:8b']);
  await ui.button('qwen3:8b').click();
  await inspect(ui, 'settings-ollama');
  await ui.button('Use', ui.dialog).click();
  await expect(ui.dialog).toBeHidden();
  // Its size is asked for when it is used, since Ollama can be given another at any time.
  expect(savedModel(world)).toEqual({
    provider: 'openai-compatible',
    baseUrl: expect.any(String),
    id: 'qwen3:8b',
  });
});
