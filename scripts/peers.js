// npm run test:peers [-- NAME…]    Tests against other people's real programs, which it installs into .cache/peers.
import { join } from 'node:path';
import { prepareClients } from './peers/clients.js';
import { prepareGraphics } from './peers/graphics.js';
import { condaPrograms } from './peers/install.js';
import { prepareModels } from './peers/models.js';
import { prepareReleased } from './peers/released.js';
import { prepareSearch } from './peers/search.js';
import { prepareServers } from './peers/servers.js';
import { prepareSignIn } from './peers/sign-in.js';
import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { runOnTestDesktop } from './setup/desktop.js';
import { installed, stop } from './setup/run.js';

const VITEST = ['vitest/vitest.mjs', 'run', '--config', 'e2e/peers/vitest.config.ts'];
const PLAYWRIGHT = ['playwright/cli.js', 'test', '--config', 'e2e/peers/playwright.config.ts'];
const RELEASED = ['vitest/vitest.mjs', 'run', '--config', 'e2e/peers/released/vitest.config.ts'];
const SUITES = {
  clients: { prepare: prepareClients, runner: VITEST },
  graphics: { prepare: prepareGraphics, runner: VITEST },
  models: { prepare: prepareModels, runner: VITEST },
  released: { prepare: prepareReleased, runner: RELEASED },
  search: { prepare: prepareSearch, runner: VITEST },
  servers: { prepare: prepareServers, runner: VITEST },
  'sign-in': { prepare: prepareSignIn, runner: PLAYWRIGHT },
};

const asked = process.argv.slice(2);
if (asked.some((name) => !(name in SUITES)))
  stop(`Usage: npm run test:peers [-- ${Object.keys(SUITES).join('|')}]`);
if (process.platform !== 'linux') stop('The peers run only on Linux.');

ensurePackages();
ensureBuild();
// They get no network but loopback.
const bwrap = join(condaPrograms('bubblewrap', ['bubblewrap']), 'bwrap');
const within = [bwrap, '--unshare-net', '--die-with-parent', '--dev-bind', '/', '/'];
for (const [name, { prepare, runner }] of Object.entries(SUITES)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  prepare();
  const [program = '', ...args] = runner;
  // The released tests have a config to themselves.
  const only = runner === RELEASED ? [] : [`peers/${name}`];
  const code = await runOnTestDesktop(installed(program), [...args, ...only], within);
  if (code !== 0) process.exit(code);
}
