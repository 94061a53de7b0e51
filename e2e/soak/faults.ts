// One app, with its window, commands and two gateways, stays up through all the faults of its servers and callers.
import { createChance } from '#fixtures/chance.ts';
import { startApp } from './app.ts';
import { callerFaults } from './callers/faults.ts';
import { commandCaller, gatewayCaller } from './callers/outside.ts';
import { chatCaller, tryCaller } from './callers/window.ts';
import { heldBy, heldByPage, loadProbe } from './checks/resources.ts';
import { createLane, isWorking } from './lane.ts';
import { localServer } from './servers/local.ts';
import { modernServer, remoteServer } from './servers/remote.ts';
import { taskServer } from './servers/tasks.ts';
import { createTally } from './tally.ts';
import { until } from './waiting.ts';

const ROUNDS = 10;
const SHORTEST_ROUND = 100;
/** Of a hundred calls. A command starts a process, so it costs as much as dozens of the others. */
const SHARES = { command: 1, chat: 3, form: 25 };

async function startServers(stage, callers, isLong) {
  const servers = {
    stdio: await localServer(stage),
    'stdio-modern': await localServer(stage, { modern: true }),
    confined: await localServer(stage, { confined: 'files', modern: true }),
    'confined-hosts': await localServer(stage, { confined: 'hosts' }),
    sleepy: await localServer(stage, { sleeps: true }),
    tasks: await taskServer(stage, '2025-11-25'),
    'tasks-modern': await taskServer(stage, '2026-07-28'),
    callers: { ...(await localServer(stage)), faults: callerFaults(stage.world, callers) },
  };
  // A lane mostly waits, so more of them make a long run shorter.
  for (const n of isLong ? [1, 2, 3] : [1]) {
    servers[`http-${n}`] = await remoteServer(stage, 'http');
    servers[`sse-${n}`] = await remoteServer(stage, 'sse');
    servers[`http-modern-${n}`] = await modernServer(stage);
  }
  return servers;
}

export async function soakFaults(stage, { seed, count, isTimeUp, onProgress }) {
  const { world, books, figures, violations } = stage;
  const kinds = (figures.faults = createTally());
  const callers = { command: commandCaller(world) };
  const servers = await startServers(stage, callers, count > SHORTEST_ROUND);
  await stage.configure(servers, { callTimeoutMs: 1000 });

  const app = await startApp(world);
  await loadProbe(app);
  const gateways = await Promise.all([
    gatewayCaller(world, 'stdio', 'modern'),
    gatewayCaller(world, 'HTTP', 'legacy'),
  ]);
  Object.assign(callers, { gateways, form: tryCaller(app), chat: chatCaller(app) });
  const deck = Object.entries(SHARES).flatMap(([name, share]) => Array(share).fill(callers[name]));
  while (deck.length < 100) deck.push(...gateways);
  const anyChance = createChance(seed, 'any');

  const slugs = Object.keys(servers);
  await until('the sources are connected', () => slugs.every((slug) => isWorking(app.statuses[slug])));
  const lanes = new Set(
    Object.entries(servers).map(([slug, server]) => {
      // A chat follows a task in a way of its own, so it gets more of them.
      const own = server.isForTasks ? [...deck, ...Array(100).fill(callers.chat)] : deck;
      const pickCaller = (chance = anyChance) => chance.pick(own);
      return createLane({ books, app, slug, server, chance: createChance(seed, slug), pickCaller });
    }),
  );

  for (let begun = 0; begun < count && lanes.size > 0 && !isTimeUp();) {
    const end = Math.min(count, begun + Math.max(SHORTEST_ROUND, Math.ceil(count / ROUNDS)));
    await Promise.all(
      [...lanes].map(async (lane) => {
        // A lane that is stuck drops out, so that a long run still says what else is wrong.
        while (begun < end && lanes.has(lane) && !isTimeUp()) {
          begun++;
          await lane.suffer(kinds).catch((error) => (violations.push(error.message), lanes.delete(lane)));
        }
      }),
    );
    await stage.sample(gateways, {
      'the core': await heldBy(world, app.pid),
      'the page': await heldByPage(app),
    });
    onProgress(begun);
  }
  await Promise.all([...lanes].map((lane) => lane.checkStatus()));

  await Promise.all(gateways.map((gateway) => gateway.close()));
  await app.quit();
  violations.push(...app.errors);
  for (const server of Object.values(servers)) server.takeRecord?.();
  await stage.checkRemains({ listings: slugs.length + 1, pins: slugs.length + 1, spending: Infinity });
}
