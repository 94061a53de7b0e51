import { createHash } from 'node:crypto';

/** Choices that depend only on the seed, the name, and how many came before. */
export function createChance(seed, name) {
  let drawn = 0;
  const below = (limit) =>
    createHash('sha256').update(`${seed} ${name} ${drawn++}`).digest().readUInt32BE() % limit;
  return { below, pick: (items) => items[below(items.length)] };
}
