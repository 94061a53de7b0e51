import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root, step, stop } from '../setup/run.js';

export const PEERS = join(root, '.cache', 'peers');

/**
 * Installs packages from conda-forge, once, and gives the folder of their programs.
 * @param {string} name
 * @param {string[]} packages
 */
export function condaPrograms(name, packages) {
  const prefix = join(PEERS, name);
  const receipt = join(prefix, 'installed');
  if (!existsSync(receipt)) {
    if (spawnSync('micromamba', ['-h']).error)
      stop('The peers come from conda-forge. Install micromamba first.');
    step('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', ...packages]);
    writeFileSync(receipt, packages.join('\n'));
  }
  return join(prefix, 'bin');
}

/**
 * Downloads a file, once. curl follows the user's proxy and certificates.
 * @param {string} url
 * @param {string} file
 */
export function download(url, file) {
  if (existsSync(file)) return;
  mkdirSync(dirname(file), { recursive: true });
  step('curl', [
    '--fail',
    '--silent',
    '--show-error',
    '--location',
    '--retry',
    '3',
    '--output',
    `${file}.partial`,
    url,
  ]);
  renameSync(`${file}.partial`, file);
}
