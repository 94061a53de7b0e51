#!/usr/bin/env node
// The system's Node only launches: the commands run on Electron's, which has SQLite.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ensureBuild } from './setup/checkout.js';
import { foreground, isCheckout, root, stop } from './setup/run.js';
import { asApp, asNode, ensureRuntime } from './setup/runtime.js';

const cli = join(root, 'out/main/cli.js');
const missing = [cli, join(root, 'out/app/main.cjs')].find((file) => !existsSync(file));
if (missing) {
  if (!isCheckout)
    stop(`${missing} is missing. Install Tributary again, and let npm run its prepare script.`);
  ensureBuild();
}

const args = process.argv.slice(2);
const [first = ''] = args;
const onlyProject = args.length === (first === '--project' ? 2 : 1) && /^--project(=|$)/.test(first);
const onlyBundle = args.length === 1 && /\.(mcpb|dxt)$/i.test(first);
const opensWindow = args.length === 0 || onlyProject || onlyBundle;

const electron = ensureRuntime();
if (opensWindow) {
  const { sandboxFlags } = await import('./setup/chromium-sandbox.js');
  process.exit(
    await foreground(electron, [root, ...sandboxFlags(electron, args), ...args], { env: asApp() }),
  );
}
const command = ['--no-warnings', cli, ...args];
if (process.platform === 'win32' && process.stdin.isTTY && process.stderr.isTTY) {
  const { withPrompts } = await import('./setup/prompts.js');
  process.exit(await withPrompts(electron, command));
}
process.exit(await foreground(electron, command, { env: asNode() }));
