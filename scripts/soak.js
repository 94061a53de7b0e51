// npm run soak -- [--seed N] [--faults N] [--kills N]
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { runOnTestDesktop } from './setup/desktop.js';
import { root, stop } from './setup/run.js';

const text = /** @type {const} */ ({ type: 'string' });
const { values } = parseArgs({ options: { seed: text, faults: text, kills: text } });
const { seed = '1', faults = '1000', kills = '50' } = values;
if (![seed, faults, kills].every((value) => /^\d{1,9}$/.test(value)))
  stop('Usage: npm run soak -- [--seed N] [--faults N] [--kills N]. See docs/reliability.md.');

ensurePackages();
ensureBuild();
process.exit(await runOnTestDesktop(resolve(root, 'e2e/soak/main.ts'), [seed, faults, kills]));
