// The app's start and its idle memory, beside an empty window's. No test driver is attached to either.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { localLab } from '#fixtures/servers.ts';
import { repo } from '#fixtures/world.ts';
import { inWorld, median, pssOf, until } from './measure.ts';

const ROUNDS = 5;
const IDLE_MS = 3000;
/** By the first, the app has done the upkeep that follows a start. */
const ASLEEP_MS = { after: 45_000, over: 60_000 };

/** `measure` is called once the app is idle. */
async function start({ world, entry, isDrawn, isReady }, measure) {
  const port = await world.freePort();
  const flags = [`--remote-debugging-port=${port}`, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];
  const started = performance.now();
  const app = spawn(process.execPath, [entry, ...flags], { env: world.env, stdio: 'ignore' });
  try {
    const pages = () =>
      fetch(`http://127.0.0.1:${port}/json/list`).then(
        (response) => response.json(),
        () => [],
      );
    const socket = new WebSocket(
      await until(async () => (await pages()).find(({ type }) => type === 'page')?.webSocketDebuggerUrl),
    );
    await once(socket, 'open');
    const send = async (method, params) => {
      socket.send(JSON.stringify({ id: 1, method, params }));
      return JSON.parse((await once(socket, 'message'))[0].data).result?.result?.value;
    };
    const evaluate = (expression) => send('Runtime.evaluate', { expression });
    await until(async () => {
      if ((await evaluate('document.activeElement?.tagName')) !== 'TEXTAREA') return false;
      await send('Input.insertText', { text: '#' });
      return evaluate('document.activeElement.value?.includes("#")');
    });
    const ms = performance.now() - started;
    await until(() => evaluate(isDrawn));
    const drawnMs = performance.now() - started;
    if (!(await evaluate('document.activeElement.value?.includes("#")')))
      throw new Error('The key was lost.');
    await evaluate('document.execCommand("selectAll"), document.execCommand("delete")');
    await until(() => evaluate(isReady), 250);
    await sleep(IDLE_MS);
    return { ms, drawnMs, ...(await measure(app.pid)) };
  } finally {
    app.kill();
    await once(app, 'exit');
  }
}

/** The memory, in kB, of Electron's processes under this one. The servers are not the app's own. */
function memoryOf(pid) {
  if (!existsSync(`/proc/${pid}/exe`) || readlinkSync(`/proc/${pid}/exe`) !== process.execPath) return 0;
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return children.reduce((total, child) => total + memoryOf(child), pssOf(pid));
}

/** How often each thread of a process has gone to sleep. */
function sleepsOf(pid) {
  const statusOf = (task) => readFileSync(`/proc/${pid}/task/${task}/status`, 'utf8');
  const countOf = (task) => Number(/^voluntary_ctxt_switches:\s+(\d+)/m.exec(statusOf(task))[1]);
  return new Map(readdirSync(`/proc/${pid}/task`).map((task) => [task, countOf(task)]));
}

/** Gives `work` the app with 20 sources, and the empty one. */
function withBoth(work) {
  return inWorld((world) =>
    inWorld(async (other) => {
      world.sources(
        Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`lab${n}`, localLab(world).definition])),
      );
      world.settings({
        model: {
          provider: 'openai-compatible',
          id: 'none',
          baseUrl: `http://127.0.0.1:${await world.freePort()}`,
        },
      });
      const isDrawn = 'document.querySelector("nav li") !== null';
      const isReady = '!document.querySelector("nav").innerText.includes("connecting")';
      return work([
        { world, entry: repo, isDrawn, isReady },
        { world: other, entry: join(repo, 'bench/empty-app/main.js'), isDrawn: 'true', isReady: 'true' },
      ]);
    }),
  );
}

export function startUp() {
  return withBoth(async (apps) => {
    const runs = apps.map(() => []);
    // The first round fills the caches, as the user's first day would have.
    for (let round = 0; round <= ROUNDS; round++)
      for (const [side, app] of apps.entries())
        runs[side].push(await start(app, (pid) => ({ mb: memoryOf(pid) / 1024 })));

    const [ms, drawnMs, mb] = ['ms', 'drawnMs', 'mb'].map((unit) =>
      runs.map((each) => Math.round(median(each.slice(1).map((run) => run[unit])))),
    );
    return [
      {
        name: 'launch',
        value: ms[0] / ms[1],
        most: 1.5,
        detail: `${ms[0]} against ${ms[1]} ms, and ${drawnMs[0]} until the sources are listed`,
      },
      { name: 'memory', value: mb[0] / mb[1], most: 1.35, detail: `${mb[0]} against ${mb[1]} MB` },
    ];
  });
}

export function idle() {
  const measure = async (pid) => {
    await sleep(ASLEEP_MS.after);
    const before = sleepsOf(pid);
    await sleep(ASLEEP_MS.over);
    const wakeUps = [...sleepsOf(pid)].reduce(
      (total, [task, count]) => total + count - (before.get(task) ?? 0),
      0,
    );
    return { perSecond: wakeUps / (ASLEEP_MS.over / 1000) };
  };
  return withBoth(async (apps) => {
    const [own, empty] = (await Promise.all(apps.map((app) => start(app, measure)))).map(
      ({ perSecond }) => perSecond,
    );
    const detail = `${own.toFixed(2)} against ${empty.toFixed(2)} wake-ups a second`;
    return [{ name: 'idle', value: own / empty, most: 2, detail }];
  });
}
