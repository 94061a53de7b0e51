// Tests start thousands of processes, and most of what each costs is loading its code.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { installed, root, step } from './run.js';

/** Bundles the server that tests start most often. As one file it starts in a third of the time. */
export function bundleLab() {
  const folder = join(root, '.cache', 'servers');
  const options = ['--config', 'e2e/fixtures/servers/vite.config.ts', '--outDir', folder];
  step(process.execPath, [installed('vite/bin/vite.js'), 'build', ...options]);
  process.env.BUNDLED_LAB = join(folder, 'lab-stdio.js');
}

/** Lets the processes of this run share the code that Node compiles. Otherwise each new home starts with none. */
export function shareCompiledCode() {
  const folder = join(root, '.cache', 'compiled');
  rmSync(folder, { recursive: true, force: true });
  process.env.NODE_COMPILE_CACHE = folder;
}
