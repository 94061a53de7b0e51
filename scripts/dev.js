import { buildCompanions, ensurePackages } from './setup/checkout.js';
import { sandboxFlags } from './setup/chromium-sandbox.js';
import { foreground, installed, root } from './setup/run.js';
import { asApp, ensureRuntime } from './setup/runtime.js';

ensurePackages();
buildCompanions();
const electron = ensureRuntime();
const own = process.argv.slice(2);
const electronArgs = [...sandboxFlags(electron, own), ...own];
const args = [installed('electron-vite/bin/electron-vite.js'), 'dev', '--watch', '--', ...electronArgs];
const env = { ...asApp(), ELECTRON_EXEC_PATH: electron };
process.exit(await foreground(process.execPath, args, { cwd: root, env }));
