import { spawn, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** A copy that npm has installed comes built, and without the source. */
export const isCheckout = existsSync(join(root, 'electron.vite.config.ts'));

/** @param {string} path A path inside node_modules. */
export const installed = (path) => join(root, 'node_modules', path);

/**
 * Runs one step of the set-up. Its output goes to stderr, which leaves stdout to the command's results.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function step(command, args, options) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) stop(`${[command, ...args].join(' ')} failed. ${error?.message ?? ''}`);
}

/**
 * Runs a program in the foreground, passes signals on to it, and resolves to its exit code.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnOptions} [options]
 */
export function foreground(command, args, options) {
  return attend(spawn(command, args, { stdio: 'inherit', ...options }));
}

/**
 * The same, for one that has been started.
 * @param {import('node:child_process').ChildProcess} child
 * @returns {Promise<number>}
 */
export function attend(child) {
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    process.on(signal, () => child.kill(signal));
  }
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('exit', (code, signal) => {
      resolve(signal ? 128 + constants.signals[signal] : (code ?? 1));
    });
  });
}

/**
 * @param {string} message
 * @returns {never}
 */
export function stop(message) {
  console.error(message);
  process.exit(1);
}
