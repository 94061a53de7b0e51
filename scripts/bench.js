// npm run bench -- [NAME…] [--catalog DIR] [--json]
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { runOnTestDesktop } from './setup/desktop.js';
import { root } from './setup/run.js';

const { values, positionals } = parseArgs({
  options: { catalog: { type: 'string' }, json: { type: 'boolean' } },
  allowPositionals: true,
});

ensurePackages();
ensureBuild();
// npm runs a script in the package's folder, wherever the command was typed.
const catalog = values.catalog && resolve(process.env.INIT_CWD ?? '.', values.catalog);
const options = { json: values.json, catalog, only: positionals };
process.exit(await runOnTestDesktop(resolve(root, 'bench/main.ts'), [JSON.stringify(options)]));
