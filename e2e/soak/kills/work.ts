// What the user is doing in the app when it ends, and the check that the next start has lost none of it.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { callFound } from '#fixtures/model.ts';
import { order, storedAnswer } from '../callers/window.ts';
import { GIVEN_UP } from '../checks/books.ts';
import { until } from '../waiting.ts';
import { createChat } from './chat.ts';

export function createWork({ world, model, books }, servers, chance) {
  const chat = createChat(model);
  const rules = [];
  const tasks = [];
  const inChat = (call) => ({ name: 'a chat', frontEnd: 'window', call });

  async function writeConfig(app) {
    const isOn = world.savedSources().spare.enabled !== false;
    await app.request('sources.setEnabled', { slug: 'spare', enabled: !isOn });
    const pattern = `rule-${randomUUID()}`;
    await app.request('rules.add', { slug: 'spare', list: 'alwaysAllow', pattern });
    rules.push(pattern);
  }

  /** Each begins some work, and resolves once that is under way. */
  const kinds = {
    streaming: (app) =>
      chat.send(app, { text: 'word '.repeat(300), ending: chance.pick(['hang', 'hang', undefined]) }),

    async 'a tool call'(app) {
      const sent = Promise.withResolvers();
      const caller = inChat(async (slug, tool, args) => {
        await chat.send(app, callFound(`mcp__${slug}__${tool}`, args), { text: 'Written.' });
        await sent.promise;
        return GIVEN_UP;
      });
      const orders = { progress: 1 + chance.below(6) };
      await books.begin(caller, { slug: 'stdio', orders, during: 'a kill' }).arrived;
      sent.resolve();
    },

    async 'config writes'(app) {
      await writeConfig(app);
      const forever = async () => {
        for (;;) await writeConfig(app);
      };
      forever().catch(() => undefined);
    },

    /** It ends just before the app does or while that is away, and the chat has or has not gone on without it. */
    async 'a task'(app) {
      const slug = chance.pick(['tasks', 'tasks-modern']);
      const task = { answer: Promise.withResolvers() };
      const caller = inChat(async (...given) => {
        task.chatId = await order(app, ...given.slice(0, 3));
        return task.answer.promise;
      });
      task.call = books.begin(caller, { slug, tool: 'build', during: 'a kill' });
      task.finish = await servers[slug].underWay(task.call);
      tasks.push(task);
      await sleep(chance.pick([0, 2000]));
      if (chance.below(2) === 0) await task.finish();
    },
  };

  async function checkTask(app, task) {
    await task.finish();
    task.answer.resolve(await until('the task has its result', () => storedAnswer(app, task.chatId)));
    await task.call.mustSucceed();
  }

  return {
    kinds,

    /** For each start of the app. `lastEnd` is `kill` or `quit`. */
    async check(app, lastEnd) {
      assert.deepEqual(Object.keys(world.savedSources()), Object.keys(servers));
      const saved = JSON.stringify(
        JSON.parse(world.read('.tributary/sources/spare/permissions.json') ?? '{}'),
      );
      for (const rule of rules) assert(saved.includes(`"${rule}"`), `The rule ${rule} is lost.`);
      await chat.check(app, lastEnd === 'quit' ? 'stopped' : 'interrupted');
      for (const task of tasks) if (!task.call.outcome) await checkTask(app, task);
      await chat.goOn(app);
    },

    /** The config can still be written, and no later start has added a task's result again or taken it away. */
    async checkLast(app) {
      if (rules.length > 0) await writeConfig(app);
      for (const { chatId, call } of tasks) assert.equal(await storedAnswer(app, chatId), call.expected);
    },

    figures: () => ({ ...chat.figures(), 'rules saved': rules.length, 'results of tasks': tasks.length }),
  };
}
