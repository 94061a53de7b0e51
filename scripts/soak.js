// npm run soak -- [--seed N] [--faults N] [--kills N] [--minutes N]
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { runOnTestDesktop } from './setup/desktop.js';
import { root, stop } from './setup/run.js';

const text = /** @type {const} */ ({ type: 'string' });
const { values } = parseArgs({ options: { seed: text, faults: text, kills: text, minutes: text } });
const { seed = '1', faults = '10000', kills = '200', minutes = '0' } = values;
const numbers = [seed, faults, kills, minutes];
if (!numbers.every((value) => /^\d{1,9}$/.test(value)))
  stop('Usage: npm run soak -- [--seed N] [--faults N] [--kills N] [--minutes N]. See docs/reliability.md.');

ensurePackages();
ensureBuild();
process.exit(await runOnTestDesktop(resolve(root, 'e2e/soak/main.ts'), numbers));
