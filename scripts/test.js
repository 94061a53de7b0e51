// npm test                     everything
// npm test -- unit [ARGS]      Vitest only: the core and the command line
// npm test -- e2e [ARGS]       Playwright only: the window
import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { runOnTestDesktop } from './setup/desktop.js';
import { bundleLab, shareCompiledCode } from './setup/fixtures.js';
import { installed, stop } from './setup/run.js';

const SUITES = [
  { name: 'unit', runner: 'vitest/vitest.mjs', command: 'run' },
  { name: 'e2e', runner: 'playwright/cli.js', command: 'test' },
];

const [only, ...args] = process.argv.slice(2);
const suites = SUITES.filter(({ name }) => only === undefined || name === only);
if (suites.length === 0) stop('Usage: npm test [-- unit|e2e [arguments for the runner]]');

ensurePackages();
ensureBuild();
bundleLab();
shareCompiledCode();
for (const { runner, command } of suites) {
  const code = await runOnTestDesktop(installed(runner), [command, ...args]);
  if (code !== 0) process.exit(code);
}
