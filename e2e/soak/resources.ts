import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** Idle sockets come and go, and bounded logs fill up. A leak of one handle a fault passes these many times over. */
const SLACK = { handles: 30, files: 30, 'heap in MB': 8 };

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

export async function measure() {
  // Finalizers run between collections, and let go of more.
  for (let pass = 0; pass < 3; pass++) {
    collectGarbage();
    await sleep(50);
  }
  return {
    handles: process.getActiveResourcesInfo().length,
    files: readdirSync('/dev/fd').length,
    'heap in MB': Number((process.memoryUsage().heapUsed / 1e6).toFixed(1)),
  };
}

/** The first round loads and compiles the code, so growth is counted from the second. */
export function growthIn(samples) {
  const names = Object.keys(SLACK);
  const [first, last] = [samples[1] ?? samples[0], samples.at(-1)];
  return {
    figures: Object.fromEntries(names.map((name) => [name, samples.map((each) => each[name]).join(' ')])),
    violations: names
      .filter((name) => last[name] > first[name] + SLACK[name])
      .map((name) => `The ${name} grew from ${first[name]} to ${last[name]}.`),
  };
}
