// The database under deletion, another program's lock, and damage.
import { randomBytes } from 'node:crypto';
import { cpSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect } from 'vitest';
import { runCli } from '#fixtures/cli.ts';
import { saying } from '#fixtures/handmade.ts';
import { openHost } from '#fixtures/host.ts';
import { startModel } from '#fixtures/model.ts';
import { remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { repo } from '#fixtures/world.ts';
import { databaseFile } from './database.ts';

const call = (tool, args) => ({ calls: [{ name: `mcp__lab__${tool}`, args }] });

async function setUp(world) {
  const [model, lab] = [await startModel(world), await remoteLab(world)];
  model.otherwise = { text: 'Done.' };
  world.sources({ lab: { url: lab.url } });
  const host = openHost(world);
  await Promise.all(['lab', 'tributary-docs'].map(host.settled));
  const turn = async (text, more) => {
    const chat = await host.say(text, more);
    return { ...chat, ending: await chat.done };
  };
  return { model, lab, host, turn };
}

function otherProgram(world) {
  const db = new DatabaseSync(databaseFile(world.home));
  world.defer(() => db.close());
  return db;
}

describe('deleting a chat', () => {
  test.for(['new', 'released'])(
    'gives back its text and its room in a %s home, while the app runs',
    async (age, { world }) => {
      if (age === 'released') cpSync(join(repo, 'e2e/fixtures/homes/2'), world.home, { recursive: true });
      const { model, host, turn } = await setUp(world);
      const size = () =>
        ['', '-wal'].reduce((sum, end) => sum + statSync(databaseFile(world.home) + end).size, 0);
      await turn('A chat that stays');

      const text = randomBytes(3e6).toString('base64');
      const attachments = [{ id: 'a', name: 'кузнечик.txt', content: [{ type: 'text', text }] }];
      model.script(call('read', { result: saying('dingo '.repeat(20_000)) }), { text: '明天的天气很好' });
      const { chatId } = await turn('Of quokkas', { attachments });
      await turn('Of wombats', { chatId, versionOf: 0 });
      await host.drafts.save(chatId, { text: 'Of numbats' });
      await host.drafts.save(`${chatId}/0/0`, { text: 'Of bilbies' });
      expect([(await host.keeper.search('天气很')).length, size() > 4e6]).toEqual([1, true]);

      await host.erase(chatId);
      const traces = [
        'quokkas',
        'wombats',
        'numbats',
        'bilbies',
        '天气很',
        'куз',
        text.slice(0, 40),
        'dingo',
      ];
      expect(world.filesHolding(traces)).toEqual([]);
      expect(size()).toBeLessThan(1e6);
      expect([await host.keeper.search('quokkas'), (await host.keeper.search('that stays')).length]).toEqual([
        [],
        1,
      ]);
    },
  );
});

describe('while another program holds the lock', () => {
  test('the thread goes on, chats can be read, and every write lands in order afterwards', async ({
    world,
  }) => {
    const { lab, model, host, turn } = await setUp(world);
    const { chatId } = await turn('Before');
    // It is on this thread, so a write that blocked would never see the lock released.
    const other = otherProgram(world);
    other.exec('BEGIN IMMEDIATE');

    const saves = ['T', 'Ty', 'Typed'].map((text) => host.drafts.save(chatId, { text }));
    model.script(call('write'));
    const sent = turn('During', { chatId });
    expect((await host.chats.open(chatId)).events[0].text).toBe('Before');
    expect([host.drafts.all(), lab.calls()]).toEqual([{}, []]);

    other.exec('COMMIT');
    await Promise.all(saves);
    expect([(await sent).ending, host.drafts.all()[chatId].text]).toEqual([{ tag: 'done' }, 'Typed']);
  });
});

describe('one damaged byte', () => {
  test('in any event of a chat is named, and the chat opens, is found and goes on', async ({ world }) => {
    const { model, host, turn } = await setUp(world);
    const other = otherProgram(world);
    const damage = other.prepare(
      `UPDATE events SET event = '!' || substr(event, 2) WHERE chat_id = ? AND slot = ?`,
    );
    const twoTurns = async () => {
      model.script({ text: 'Looking.', ...call('read') }, { text: 'Otters.' }, { text: 'Herons.' });
      const { chatId } = await turn('First');
      await turn('Second', { chatId });
      return chatId;
    };
    const { length } = (await host.chats.open(await twoTurns())).events;
    const chatIds = [];
    for (let slot = 0; slot < length; slot++) damage.run((chatIds[slot] = await twoTurns()), slot);
    await host.close();

    const restarted = openHost(world);
    for (const [slot, chatId] of chatIds.entries()) {
      await restarted.chats.open(chatId);
      const { text } = restarted.chats.markdown(chatId);
      const whole = ['First', 'Looking.', 'Otters.', 'Second', 'Herons.'].filter((words) =>
        text.includes(`\n${words}`),
      );
      expect
        .soft([text.includes('damaged on the disk'), whole.length >= 4], `event ${slot}`)
        .toEqual([true, true]);
      expect.soft(restarted.chats.transcript(chatId).running, `event ${slot}`).toBe(false);
      expect
        .soft(await (await restarted.say('Third', { chatId })).done, `event ${slot}`)
        .toEqual({ tag: 'done' });
    }
    expect([model.refusals, (await restarted.keeper.search('Third')).length]).toEqual([[], length]);
  });

  test("in a source's pins is named, and its tools count as new until they are accepted", async ({
    world,
  }) => {
    const { host } = await setUp(world);
    await host.close();
    otherProgram(world).exec(`UPDATE pins SET tools = '!' || substr(tools, 2)`);

    const listed = await runCli(world, ['mcp']);
    expect([listed.code, listed.stderr]).toEqual([
      0,
      expect.stringContaining("The record of lab's tools was damaged"),
    ]);
    expect(await runCli(world, ['ask', 'Hi'])).toMatchObject({ code: 0, stdout: 'Done.\n' });

    const next = openHost(world);
    await next.settled('lab');
    const { tools, changes } = await next.detail('lab');
    expect(new Set(tools.map(({ pin, treatment }) => `${pin} ${treatment}`))).toEqual(new Set(['new ask']));
    await next.guard.accept(next.sources.find('lab'), changes.digest);
    expect(next.workspace().warnings).toEqual([]);
  });

  test("in a chat's settings or a draft leaves the chat in Explore, and the draft's text", async ({
    world,
  }) => {
    const { host, turn } = await setUp(world);
    const { chatId } = await turn('Hi');
    await host.drafts.save(chatId, { text: 'Typed' });
    otherProgram(world).exec(`UPDATE chats SET excluded = '!]'; UPDATE drafts SET attachments = '!]'`);
    expect([host.chats.list()[0].mode, host.drafts.all()[chatId].text]).toEqual(['explore', 'Typed']);
  });
});

describe('the record', () => {
  test('has no progress in it, though progress is shown', async ({ world }) => {
    const { model, host, turn } = await setUp(world);
    const shown = [];
    host.events.on('progress', ({ id }) => shown.push(id));
    model.script(call('read'), { text: 'Done.' }, call('read', { progress: 20 }));
    const [silent, talkative] = [await turn('Go'), await turn('Go')];
    expect(new Set(shown)).toEqual(new Set([talkative.calls()[0].id]));
    expect(talkative.transcript().next).toBe(silent.transcript().next);
  });

  test('of a call whose process died has an unknown outcome', async ({ world }) => {
    const { host } = await setUp(world);
    otherProgram(world).exec(
      "INSERT INTO activity (at, source, tool, front_end, pid) VALUES (1, 'lab', 'old', 'window', 2147483646)",
    );
    await host.use('lab', 'read');
    expect(host.activity.page().calls.slice(0, 2)).toMatchObject([
      { outcome: 'ok' },
      { outcome: 'outcome_unknown' },
    ]);
  });
});

test('the app empties a log that has grown, and loses nothing', async ({ world }) => {
  const host = openHost(world);
  const logSize = () => statSync(join(world.home, 'tributary.db-wal')).size;
  await host.drafts.save('new', { text: 'otter '.repeat(1e6), attachments: [] });
  expect(logSize()).toBeGreaterThan(6e6);
  await host.use('tributary-docs', 'no-such-tool');
  await expect.poll(logSize).toBe(4e6);
  expect(host.db.prepare('PRAGMA wal_checkpoint(NOOP)').get().log).toBeLessThan(20);
  expect(host.drafts.all().new.text).toHaveLength(6e6);
});

test('nothing of an emptied log outlasts the next one', async ({ world }) => {
  const host = openHost(world);
  const logPages = () => host.db.prepare('PRAGMA wal_checkpoint(NOOP)').get().log;
  for (const text of ['otter '.repeat(1e6), 'heron '.repeat(7e5), 'carp '.repeat(9e5)]) {
    await host.drafts.save('new', { text, attachments: [] });
    await host.use('tributary-docs', 'no-such-tool');
    await expect.poll(logPages).toBeLessThan(20);
  }
  expect(world.filesHolding(['otter otter'])).toEqual([]);
});
