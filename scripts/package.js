import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { foreground, installed, root } from './setup/run.js';
import { ensureRuntime, FALLBACK } from './setup/runtime.js';

ensurePackages();
ensureBuild();
const args = [installed('electron-builder/cli.js'), '--publish', 'never', ...process.argv.slice(2)];
if (ensureRuntime().startsWith(FALLBACK.folder)) {
  console.error(`Packaging with the fallback Electron ${FALLBACK.version}. Do not release this build.`);
  args.push(`-c.electronDist=${FALLBACK.folder}`, `-c.electronVersion=${FALLBACK.version}`);
}
process.exit(await foreground(process.execPath, args, { cwd: root }));
