import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { ensureSystemPackages, LIBRARIES } from './setup/debian.js';
import { foreground, root } from './setup/run.js';
import { asApp, ensureRuntime, sandboxFlags } from './setup/runtime.js';

ensurePackages();
ensureBuild();
ensureSystemPackages(LIBRARIES);
const args = [root, ...sandboxFlags, ...process.argv.slice(2)];
process.exit(await foreground(ensureRuntime(), args, { env: asApp() }));
