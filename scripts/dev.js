import { ensurePackages } from './setup/checkout.js';
import { foreground, installed, root } from './setup/run.js';
import { asApp, ensureRuntime, sandboxFlags } from './setup/runtime.js';

ensurePackages();
const electronArgs = [...sandboxFlags, ...process.argv.slice(2)];
const args = [installed('electron-vite/bin/electron-vite.js'), 'dev', '--watch', '--', ...electronArgs];
const env = { ...asApp(), ELECTRON_EXEC_PATH: ensureRuntime() };
process.exit(await foreground(process.execPath, args, { cwd: root, env }));
