// npm run package [-- deb | --dir]    Other arguments go to electron-builder.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { makeDeb } from './package/deb.js';
import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { installed, root, step, stop } from './setup/run.js';
import { ensureRuntime, FALLBACK } from './setup/runtime.js';

const given = process.argv.slice(2);
const onlyDeb = given.includes('deb');
const canMakeDeb = process.platform === 'linux' && !spawnSync('dpkg-deb', ['--version']).error;
if (onlyDeb && !canMakeDeb) stop('A deb is made on Linux, with dpkg-deb.');

ensurePackages();
ensureBuild();
const args = ['--publish', 'never', ...given.filter((word) => word !== 'deb')];
const isFallback = ensureRuntime().startsWith(FALLBACK.folder);
if (isFallback) {
  console.error(`Packaging with the fallback Electron ${FALLBACK.version}. Do not release this build.`);
  args.push(`-c.electronDist=${FALLBACK.folder}`, `-c.electronVersion=${FALLBACK.version}`);
}

// The deb is made from this computer's own build, so any other target is left to electron-builder.
const isOwnTarget = !given.some((word) =>
  /^(-[mwlo]+|--(dir|mac|macos|win|windows|linux|x64|ia32|armv7l|arm64|universal))$/.test(word),
);
if (onlyDeb && !isOwnTarget) stop('A deb is made only for this computer. Name no other target with it.');

if (!isOwnTarget) build();
else if (!canMakeDeb) {
  if (process.platform === 'linux') console.error('No deb is made, since dpkg-deb is not installed.');
  build();
} else {
  const unpacked = join(root, 'dist', `linux${process.arch === 'x64' ? '' : `-${process.arch}`}-unpacked`);
  build('--dir');
  console.log(makeDeb(unpacked));
  if (!onlyDeb && isFallback)
    console.error('No AppImage is made: like Electron, its tools come from GitHub.');
  else if (!onlyDeb) build('--prepackaged', unpacked);
}

/** @param {string[]} more */
function build(...more) {
  step(process.execPath, [installed('electron-builder/cli.js'), ...args, ...more]);
}
