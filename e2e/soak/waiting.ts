import { setTimeout as sleep } from 'node:timers/promises';

/** It bounds a hang, and is longer than the longest pause between two attempts to connect. */
const PATIENCE_MS = 120_000;

/** Gives what `holds` gave. It asks less often the longer it takes, which leaves the processor to the product. */
export async function until(what, holds) {
  const deadline = performance.now() + PATIENCE_MS;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 200)) {
    const held = await holds();
    if (held) return held;
    if (performance.now() > deadline) throw new Error(`Waited in vain until ${what}.`);
    await sleep(pause);
  }
}

export function bounded(what, promise) {
  let timer;
  const late = new Promise((_resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`${what} never ended.`)), PATIENCE_MS);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}
