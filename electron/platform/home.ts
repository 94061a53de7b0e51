import { accessSync, constants, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileFailure } from './file-failure.ts';

type Environment = Readonly<Record<string, string | undefined>>;

/** Makes the home if it is not there yet, and gives its real path. */
export function ensureHome(env: Environment): string {
  const home = homeOf(env);
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    // Chromium takes a home in which it cannot make its lock for one that is in use, and quits without a word.
    accessSync(home, constants.W_OK);
    return realpathSync.native(home);
  } catch (error) {
    throw fileFailure('written', home, error);
  }
}

export function homeOf(env: Environment): string {
  return resolve(env.TRIBUTARY_HOME?.trim() ? env.TRIBUTARY_HOME : join(userHomeOf(env), '.tributary'));
}

export function userHomeOf(env: Environment): string {
  return env[process.platform === 'win32' ? 'USERPROFILE' : 'HOME'] ?? homedir();
}

/** A path that begins with `~`, with the user's home folder in its place. */
export function withoutTilde(path: string, userHome: string): string {
  return /^~([/\\]|$)/.test(path) ? join(userHome, path.slice(2)) : path;
}
