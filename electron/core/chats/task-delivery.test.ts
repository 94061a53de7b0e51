import { join } from 'node:path';
import { expect } from 'vitest';
import { blobOf, textPdf } from '#fixtures/documents.ts';
import { openHost } from '#fixtures/host.ts';
import { startModel } from '#fixtures/model.ts';
import { test } from '#fixtures/test.ts';
import { remoteWorkshop } from '#fixtures/workshop.ts';

const BUILD = { name: 'mcp__shop__build', args: {} };
const resultsIn = (host, chatId) =>
  host.chats.transcript(chatId).entries.flatMap(({ call }) => {
    const { result, problem } = call?.state.outcome ?? {};
    return result?.content[0].text?.slice(0, 8) ?? problem?.code ?? [];
  });
const delivered = (host) => expect.poll(() => host.chats.tasks.list().length + host.chats.running).toBe(0);

async function setUp(world, project) {
  const [shop, model] = [await remoteWorkshop(world, '2025-11-25'), await startModel(world)];
  model.otherwise = { text: 'Done.' };
  world.sources({ shop: { url: shop.url } });
  const host = openHost(world, { project });
  async function say(text, more) {
    const chat = await host.say(text, more);
    await chat.done;
    return chat.chatId;
  }
  const start = (calls = [BUILD], more = {}) => (model.script({ calls }), say('Build it.', more));
  return { shop, model, host, say, start };
}

test('two long results that wait for one answer both join the chat', async ({ world }) => {
  const { shop, model, host, start } = await setUp(world);
  const chatId = await start([BUILD, BUILD]);
  const held = Promise.withResolvers();
  model.script(() => held.promise);
  await host.say('And meanwhile?', { chatId });
  await Promise.all(shop.tasks.map((task) => task.finish('One boat'.repeat(100_000))));
  await expect.poll(() => host.chats.tasks.list().every(({ status }) => /ended/.test(status))).toBe(true);
  held.resolve({ text: 'Nothing.' });
  await delivered(host);
  expect(resultsIn(host, chatId)).toEqual(['One boat', 'One boat']);
});

test("a document in a task's result is read", async ({ world }) => {
  const { shop, model, host, start } = await setUp(world);
  await start();
  await shop.tasks[0].finish(blobOf('plan.pdf', textPdf('Keel of oak')));
  await expect.poll(() => model.requests.length).toBe(3);
  await delivered(host);
  expect(model.requests[2].text).toContain('Keel of oak');
});

test('a result joins the version of the chat that started it, not the one on show', async ({ world }) => {
  const { shop, model, host, say, start } = await setUp(world);
  const chatId = await start();
  await say('No, tell a joke.', { chatId, versionOf: 0 });
  await shop.tasks[0].finish('One boat');
  await delivered(host);
  expect([resultsIn(host, chatId), model.requests.length]).toEqual([[], 3]);
  await host.chats.showVersion(chatId, 0, 0);
  expect(resultsIn(host, chatId)).toEqual(['One boat']);
});

test('editing a later message keeps the result, and editing the first drops it', async ({ world }) => {
  const { shop, model, host, say, start } = await setUp(world);
  const chatId = await start();
  await say('And meanwhile?', { chatId });
  await shop.tasks[0].finish('One boat');
  await delivered(host);
  const { position } = host.chats.transcript(chatId).entries.findLast(({ kind }) => kind === 'user');
  for (const text of ['How is it going?', 'Is it ready?']) {
    await say(text, { chatId, versionOf: position });
    expect(model.requests.at(-1).text.match(/One boat/g)).toHaveLength(1);
  }
  await say('Tell a joke.', { chatId, versionOf: 0 });
  expect([resultsIn(host, chatId), model.refusals]).toEqual([[], []]);
});

test('after Stop the result joins the chat, and the agent waits to be continued', async ({ world }) => {
  const { shop, model, host, start } = await setUp(world);
  const chatId = await start([BUILD, BUILD]);
  model.script(() => new Promise(() => undefined));
  await host.say('And meanwhile?', { chatId });
  await Promise.all(shop.tasks.map((task) => task.finish('One boat')));
  await expect.poll(() => model.requests).toHaveLength(3);
  await host.chats.stop();
  await delivered(host);
  expect([resultsIn(host, chatId), model.requests.length]).toEqual([['One boat', 'One boat'], 3]);
  await host.retry(chatId);
  expect(model.requests[3].text).toContain('One boat');
});

test('the agent does not go on in a deleted chat, and Undo brings the result back', async ({ world }) => {
  const { shop, model, host, start } = await setUp(world);
  const chatId = await start();
  await host.trash.add(chatId);
  await shop.tasks[0].finish('One boat');
  await delivered(host);
  host.trash.restore(chatId);
  expect([resultsIn(host, chatId), model.requests.length]).toEqual([['One boat'], 2]);
});

test('the agent does not go on in a project that has been closed', async ({ world }) => {
  world.write('work/README', '');
  const { shop, model, host, start } = await setUp(world, join(world.userHome, 'work'));
  const chatId = await start();
  await host.openProject(undefined);
  await shop.tasks[0].finish('One boat');
  await delivered(host);
  expect([resultsIn(host, chatId), model.requests.length]).toEqual([['One boat'], 2]);
});

test('a chat with no project goes on in the workspace that is open by then', async ({ world }) => {
  world.write('work/AGENTS.md', 'Use tabs.');
  const { shop, model, host, start } = await setUp(world);
  await start();
  await host.openProject(join(world.userHome, 'work'));
  await host.config.trust();
  await shop.tasks[0].finish('One boat');
  await delivered(host);
  expect(model.requests[2].text).toContain('Use tabs.');
});

test("after a restart, a task of a project's source waits for that project", async ({ world }) => {
  const { shop, host, say, start } = await setUp(world);
  const project = join(world.userHome, 'work');
  const chatId = await say('Hello');
  world.write('work/.mcp.json', { mcpServers: { shop: { url: shop.url } } });
  await host.openProject(project);
  await host.config.trust();
  await start([BUILD], { chatId });
  await host.close();
  await shop.tasks[0].finish('One boat');
  const later = openHost(world);
  await delivered(later);
  await later.openProject(project);
  await delivered(later);
  expect(resultsIn(later, chatId)).toEqual(['One boat']);
});

test('a task follows its source through a rename, and ends when that is removed', async ({ world }) => {
  const { shop, host, start } = await setUp(world);
  const chatId = await start([BUILD, BUILD]);
  world.sources({ yard: { url: shop.url } });
  host.config.reload();
  await shop.tasks[0].finish('One boat');
  await expect.poll(() => resultsIn(host, chatId)).toEqual(['One boat']);
  world.sources({});
  host.config.reload();
  await delivered(host);
  expect(resultsIn(host, chatId)).toEqual(['One boat', 'outcome_unknown']);
});
