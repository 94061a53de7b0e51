// One home passes from a headless core to the app and back, again and again, and its cores are killed on the way. The
// same two gateways stay attached throughout.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { createChance } from '#fixtures/chance.ts';
import { isAlive } from '#fixtures/world.ts';
import { startApp } from '../app.ts';
import { gatewayCaller } from '../callers/outside.ts';
import { signal } from '../checks/processes.ts';
import { isWorking } from '../lane.ts';
import { localServer } from '../servers/local.ts';
import { modernServer, remoteServer } from '../servers/remote.ts';
import { taskServer } from '../servers/tasks.ts';
import { createTally } from '../tally.ts';
import { until } from '../waiting.ts';
import { createTraffic } from './traffic.ts';
import { createWork } from './work.ts';

const SAMPLES = 10;
/** In turn. Their number has no factor in common with that of the kinds of work, so every pair comes up. */
const TURNS = [
  { headless: 'killed', end: 'kill' },
  { handOver: 'headless killed', end: 'kill' },
  { headless: 'killed', end: 'quit' },
  { handOver: 'app killed', end: 'kill' },
  { headless: 'killed', end: 'kill' },
];

export async function soakKills(stage, { seed, count, isTimeUp, onProgress }) {
  const { world, processes, figures, violations } = stage;
  const servers = {
    stdio: await localServer(stage, { hasChildren: true }),
    confined: await localServer(stage, { confined: 'hosts', modern: true }),
    spare: await localServer(stage),
    sleepy: await localServer(stage, { sleeps: true }),
    http: await remoteServer(stage, 'http'),
    'http-modern': await modernServer(stage),
    tasks: await taskServer(stage, '2025-11-25'),
    'tasks-modern': await taskServer(stage, '2026-07-28'),
  };
  await stage.configure(servers);
  const gateways = [
    await gatewayCaller(world, 'stdio', 'legacy'),
    await gatewayCaller(world, 'HTTP', 'modern'),
  ];
  const traffic = createTraffic(stage, gateways, createChance(seed, 'traffic'));
  const work = createWork(stage, servers, createChance(seed, 'work'));
  const chance = createChance(seed, 'kills');
  const [kills, handOvers] = [createTally(), createTally()];
  Object.assign(figures, { kills, 'hand-overs': handOvers, 'processes of killed cores that ended': 0 });
  let killed = 0;
  let lastEnd;

  /** Kills a core while the clients go on calling. They must find the next, which must end what this one left. */
  async function kill(what, end) {
    const left = processes.living('SOAK_PORT=');
    await traffic.trickle(what, async () => {
      await sleep(chance.below(200));
      await end();
    });
    kills.add(what);
    killed++;
    return async () => {
      await traffic.resume(what);
      await until(`the processes ${left.join(', ')} have ended`, () => !left.some(isAlive));
      figures['processes of killed cores that ended'] += left.length;
    };
  }

  /** Two gateways may each start one. All but the one that holds the home end at once. */
  async function headlessCore() {
    const cores = () => processes.living('\0headless-core\0');
    return until('there is one headless core', () => (([pid, other]) => !other && pid)(cores()));
  }
  const killing = (pid) => () => (signal(pid, 'SIGKILL'), until('it is dead', () => !isAlive(pid)));

  async function killHeadless() {
    const what = 'a headless core';
    const held = await traffic.hold(what);
    const check = await kill(what, killing(await headlessCore()));
    await held.letGo();
    await check();
  }

  /** Starts the app while calls are under way on the headless core. Gives the app, unless that is killed. */
  async function handOver(mishap) {
    const what = `a hand-over${mishap ? `, with the ${mishap}` : ''}`;
    const held = await traffic.hold(what);
    const headless = await headlessCore();
    let app;
    const calls = await traffic.trickle(what, async () => {
      app = await startApp(world);
      await until('the app waits', async () => (await app.request('workspace.get')).awaitsHandover);
      if (!mishap) await held.letGo();
      else if (mishap === 'app killed') {
        await app.kill();
        kills.add('the app as it takes over');
        killed++;
        await held.letGo();
      } else {
        await killing(headless)();
        kills.add('a headless core as it hands over');
        killed++;
        await held.letGo();
      }
    });
    // The old core finishes its calls whatever becomes of the app.
    const safe = { undefined: [...held.calls, ...calls], 'app killed': held.calls }[mishap] ?? [];
    await Promise.all(safe.map((call) => call.mustSucceed()));
    await until('the old core has ended', () => !isAlive(headless));
    await traffic.resume(what);
    if (mishap === 'app killed') return undefined;
    handOvers.add('from a headless core to the app');
    return app;
  }

  async function check(app) {
    await until('the sources are connected', () =>
      Object.keys(servers).every(
        (slug) => isWorking(app.statuses[slug]) || app.statuses[slug] === 'disabled',
      ),
    );
    await until('each server runs once', () =>
      Object.values(servers).every((each) => (each.copies?.() ?? 0) <= 1),
    );
    const { brokenFiles, warnings } = await app.request('workspace.get');
    assert.deepEqual([...brokenFiles, ...warnings], []);
    await work.check(app, lastEnd);
    const { calls } = await app.request('activity.page', {});
    assert.deepEqual(
      calls.filter(({ outcome }) => !outcome),
      [],
      'Activity shows a call that will never end.',
    );
  }

  async function endApp(app, how, doing) {
    const what = `the app during ${doing}`;
    const held = await traffic.hold(what);
    await work.kinds[doing](app);
    const checkKill = how === 'kill' ? await kill(what, app.kill) : undefined;
    if (how === 'quit') await traffic.trickle('quitting', app.quit);
    await held.letGo();
    await (checkKill ?? (() => traffic.resume('quitting')))();
    handOvers.add(`from an app that ${how === 'kill' ? 'was killed' : 'quit'} to a headless core`);
    violations.push(...app.errors);
    lastEnd = how;
  }

  try {
    const doings = Object.keys(work.kinds);
    await traffic.resume('the start');
    const isWanted = () => killed < count && !isTimeUp();
    for (let turn = 0, sampled = 0; ; turn++) {
      const { headless, handOver: mishap, end } = TURNS[turn % TURNS.length];
      if (headless && isWanted()) await killHeadless();
      const app = (await handOver(isWanted() ? mishap : undefined)) ?? (await handOver());
      await check(app);
      const isLast = !isWanted();
      if (isLast || killed >= ((sampled + 1) * count) / SAMPLES) {
        await stage.sample(gateways);
        sampled++;
        onProgress(killed);
      }
      if (!isLast) {
        await endApp(app, end, doings[turn % doings.length]);
        continue;
      }
      await work.checkLast(app);
      await Promise.all(gateways.map((gateway) => gateway.close()));
      await app.quit();
      break;
    }
  } catch (cause) {
    throw new Error(`After ${killed} kills: ${cause.message}`, { cause });
  } finally {
    Object.assign(figures, work.figures());
  }

  for (const server of Object.values(servers)) server.takeRecord?.();
  const sources = Object.keys(servers).length + 1;
  const { messages, 'results of tasks': tasks } = work.figures();
  await stage.checkRemains({
    ...{ listings: sources, pins: sources, chats: 1 + tasks, turns: messages + tasks },
    ...{ events: Infinity, spending: Infinity },
  });
}
