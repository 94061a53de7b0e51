// npm run bench -- --catalog DIR [--json]
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { runOnTestDesktop } from './setup/desktop.js';
import { root, stop } from './setup/run.js';

const { values } = parseArgs({ options: { catalog: { type: 'string' }, json: { type: 'boolean' } } });
if (!values.catalog) stop('Usage: npm run bench -- --catalog DIR [--json]. See docs/performance.md.');

ensurePackages();
ensureBuild();
// npm runs a script in the package's folder, wherever the command was typed.
const options = { ...values, catalog: resolve(process.env.INIT_CWD ?? '.', values.catalog) };
process.exit(await runOnTestDesktop(resolve(root, 'bench/main.ts'), [JSON.stringify(options)]));
