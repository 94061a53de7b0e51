import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, vi } from 'vitest';
import { saying } from '#fixtures/handmade.ts';
import { openHost } from '#fixtures/host.ts';
import { localLab } from '#fixtures/servers.ts';
import { databaseFile } from '../../electron/core/storage/database.ts';
import { holdSecond } from './harness/clock.ts';
import { notice, reply, withModel, withServer } from './harness/hosts.ts';
import { times } from './harness/input.ts';
import { past } from './harness/past.ts';

function otherProgram(world) {
  const db = new DatabaseSync(databaseFile(world.home));
  world.defer(() => db.close());
  return db;
}

past('Calls in Activity', async ({ world, limit }) => {
  const { host } = await withServer(world, {});
  const other = otherProgram(world);
  other.exec(
    `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${limit + 100})
     INSERT INTO activity (at, source, tool, front_end, pid) SELECT i, 'odd', 'old', 'window', 2147483646 FROM n`,
  );
  await host.use('odd', 'read');
  // The oldest go when the call's outcome is written.
  await host.db.written();
  expect(other.prepare('SELECT count(*) AS n, min(at) AS oldest FROM activity').get()).toEqual({
    n: limit,
    oldest: 102,
  });
});

past("Waiting for the database's lock", async ({ world, limit }) => {
  const { server, host } = await withModel(world);
  await host.settled('tributary-docs');
  const other = otherProgram(world);
  other.exec('BEGIN IMMEDIATE');
  const began = performance.now();
  const [sent, called] = await Promise.allSettled([host.say('Hi'), host.use('odd', 'read')]);
  other.exec('COMMIT');
  expect(performance.now() - began).toBeGreaterThanOrEqual(limit * 1000);
  expect([sent.status, called.value.code]).toEqual(['rejected', 'database_error']);
  expect(called.value.message).toContain('another program');
  expect([host.chats.list(), server.heard.filter((text) => text.includes('tools/call'))]).toEqual([[], []]);
});

past(
  "A server's log or progress messages",
  { log: 'notifications/message', progress: 'notifications/progress' },
  async ({ world, limit }, method) => {
    const { host, log: lines } = await withServer(world, {
      'tools/call'(request, send) {
        for (let n = 1; n <= 20_000; n++)
          send(notice(method, { ...request.params._meta, progress: n, level: 'info', data: `line ${n}` }));
        return reply(request, saying('fine'));
      },
    });
    holdSecond(world);
    expect(await host.use('odd', 'read')).toBe('fine');
    expect(await lines()).toContainEqual(
      expect.stringMatching(`over ${limit} .* a second, so some are dropped`),
    );
    expect(await lines()).not.toContain(`line ${limit + 1}`);
  },
);

/** The log of a server that has printed megabytes, which end in one very long line. */
async function noise(world) {
  world.sources({ lab: localLab(world, { noisy: true }).definition });
  const host = openHost(world);
  expect(await host.use('lab', 'read')).toBe('read got {}');
  const lines = async () => (await host.detail('lab')).output.map(({ text }) => text);
  await expect.poll(async () => (await lines()).at(-1)).toMatch(/^!/);
  return lines();
}

past("Lines in a source's log", async ({ world, limit }) => expect(await noise(world)).toHaveLength(limit));

past("A line in a source's log", async ({ world, limit }) =>
  expect((await noise(world)).at(-1)).toBe(`${'!'.repeat(limit - 1)}…`),
);

const trafficOf = (host) => host.sources.find('odd').server.traffic.after(0);

past("Messages in a source's traffic", async ({ world, limit }) => {
  const { host } = await withServer(world, {
    'tools/call'(request, send) {
      times(10 * limit, () => send(notice('notifications/other')));
      return reply(request, saying('fine'));
    },
  });
  await host.use('odd', 'read');
  expect([trafficOf(host).length, trafficOf(host).at(-1).kind]).toEqual([limit, 'result']);
});

past("A message in a source's traffic", async ({ world, limit }) => {
  const { host } = await withServer(world, { 'tools/call': saying('x'.repeat(1e6)) });
  expect(await host.use('odd', 'read')).toHaveLength(1e6);
  expect(trafficOf(host).findLast(({ kind }) => kind === 'result').body).toHaveLength(limit);
});

/** A process has one log, so each case loads it anew. */
async function appLog(world) {
  vi.resetModules();
  const { log, logFile, openLog } = await import('../../electron/platform/log.ts');
  openLog(world.home);
  return { log, file: logFile(world.home) };
}

past("The app's log", async ({ world, limit }) => {
  const { log, file } = await appLog(world);
  const folder = dirname(file);
  for (let n = 0; n < 500; n++) await log('info', 'word '.repeat(1500));
  const sizeOf = (name) => statSync(join(folder, name)).size / 1e6;
  expect(readdirSync(folder)).toEqual(['tributary.log', 'tributary.old.log']);
  expect(sizeOf('tributary.log')).toBeLessThan(1.01 * limit);
  expect(sizeOf('tributary.old.log')).toBeCloseTo(limit, 1);
});

past("An entry in the app's log", async ({ world, limit }) => {
  const { log, file } = await appLog(world);
  await log('info', '~'.repeat(1e6));
  expect(readFileSync(file, 'utf8').match(/~/g)).toHaveLength(limit);
});
