import { copyFileSync, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { installed, root, step } from './run.js';

const BUILD_INPUTS = [
  'docs',
  'electron',
  'renderer',
  'shared',
  'electron.vite.config.ts',
  'scripts/setup/plugins.ts',
  'package.json',
];

/** Installs the packages, unless they are newer than the lock file. */
export function ensurePackages() {
  if (modified(installed('.package-lock.json')) >= modified(join(root, 'package-lock.json'))) return;
  // On Windows npm is a batch file, which only a shell can start.
  step('npm', ['ci', '--include=dev', '--loglevel=error'], { shell: process.platform === 'win32' });
}

/** @param {string} mode */
function bundle(mode) {
  const vite = installed('electron-vite/bin/electron-vite.js');
  step(process.execPath, [vite, 'build', `--mode=${mode}`, '--logLevel=warn', '--ignoreConfigWarning']);
}

/** The command line, and what the app runs on other threads and in other processes. */
export const buildCompanions = () => bundle('companions');

export function build() {
  buildCompanions();
  bundle('production');
  // Vite gathers the licences of bundled scripts, but not of what a style sheet brings in.
  copyFileSync(installed('@fontsource-variable/inter/LICENSE'), join(root, 'out/renderer/license-inter.txt'));
  copyFileSync(installed('tailwindcss/LICENSE'), join(root, 'out/renderer/license-tailwindcss.txt'));
}

/** Builds, unless the last build is newer than all of the source. The renderer is written last. */
export function ensureBuild() {
  const newest = Math.max(...BUILD_INPUTS.map((input) => modified(join(root, input))));
  if (modified(join(root, 'out/renderer/index.html')) >= newest) return;
  ensurePackages();
  build();
}

/**
 * When a file, or anything in a folder, last changed; 0 if it is missing.
 * @param {string} path
 * @returns {number}
 */
function modified(path) {
  if (!existsSync(path)) return 0;
  const stats = statSync(path);
  const children = stats.isDirectory() ? readdirSync(path) : [];
  return Math.max(stats.mtimeMs, ...children.map((name) => modified(join(path, name))));
}
