// What the long-lived processes hold, sampled whenever no call is under way.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../waiting.ts';
import { openedBy } from './processes.ts';

export const PROBE = join(import.meta.dirname, 'probe.cjs');

/** Idle sockets come and go, and bounded logs fill up. A leak of one for each fault or kill passes these many times. */
const SLACK = {
  'heap in MB': 8,
  handles: 30,
  'open files': 15,
  sockets: 30,
  elements: 500,
  listeners: 100,
  processes: 10,
  files: 15,
};

const inMb = (bytes) => Number((bytes / 1e6).toFixed(1));

/** Of a process that has loaded the probe. */
export async function heldBy(world, pid) {
  const file = join(world.userHome, `probe-${pid}`);
  process.kill(pid, 'SIGUSR2');
  const { heap, handles } = JSON.parse(await until('the probe answers', () => world.read(file)));
  rmSync(file);
  const open = openedBy(pid);
  const sockets = open.filter((target) => target.startsWith('socket:')).length;
  return { 'heap in MB': inMb(heap), handles, 'open files': open.length - sockets, sockets };
}

export function loadProbe({ electron }) {
  return electron.evaluate((_electron, file) => {
    process.getBuiltinModule('node:module').createRequire(file)(file);
  }, PROBE);
}

export async function heldByPage({ page }) {
  const session = await page.context().newCDPSession(page);
  await session.send('HeapProfiler.collectGarbage');
  const { usedSize } = await session.send('Runtime.getHeapUsage');
  const { nodes, jsEventListeners } = await session.send('Memory.getDOMCounters');
  await session.detach();
  return { 'heap in MB': inMb(usedSize), elements: nodes, listeners: jsEventListeners };
}

export function createGrowth(violations) {
  const series = new Map();
  return {
    /** `sample` has, for each holder, how much it has of each thing. */
    add(sample) {
      for (const [holder, held] of Object.entries(sample))
        for (const [thing, amount] of Object.entries(held)) {
          const name = `${holder}, ${thing}`;
          series.set(name, { thing, amounts: [...(series.get(name)?.amounts ?? []), amount] });
        }
    },

    /** The first round loads and compiles the code, so growth is counted from the end of the second. */
    check() {
      for (const [name, { thing, amounts }] of series)
        if (amounts.at(-1) > amounts[1] + SLACK[thing])
          violations.push(`${name}: grew from ${amounts[1]} to ${amounts.at(-1)}.`);
    },

    figures: () => Object.fromEntries([...series].map(([name, { amounts }]) => [name, amounts.join(' ')])),
  };
}
