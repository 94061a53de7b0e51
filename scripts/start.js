import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { sandboxFlags } from './setup/chromium-sandbox.js';
import { ensureSystemPackages, LIBRARIES } from './setup/debian.js';
import { foreground, root } from './setup/run.js';
import { asApp, ensureRuntime } from './setup/runtime.js';

ensurePackages();
ensureBuild();
ensureSystemPackages(LIBRARIES);
const electron = ensureRuntime();
const args = process.argv.slice(2);
process.exit(await foreground(electron, [root, ...sandboxFlags(electron, args), ...args], { env: asApp() }));
