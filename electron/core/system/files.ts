import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { lock, lockSync } from 'proper-lockfile';
import { ignore } from '#shared/abort.ts';
import { systemCode } from '#shared/failure.ts';
import { fileFailure } from '../../platform/file-failure.ts';
import { replaceFile, type Replacing } from './replace-file.ts';

const MAX_FILE_MB = 400;
/** By default a compromised lock throws from a timer, which would end the app whenever a laptop sleeps holding one. */
const LOCK_OPTIONS = { realpath: false, stale: 10_000, onCompromised: ignore };
const BRIEF_WAIT = { tries: 20, ms: 10 };

const lockPath = (home: string, name: string) => join(home, 'locks', digestOf(name).slice(0, 16));

/** Nothing if the path leads nowhere, for whatever reason. */
export function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** It differs once the file has been written, replaced, made or removed. */
export function stampOf(path: string): string {
  const stats = statsOf(path);
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}

export function realOrNothing(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** By the paths as they are written, with no link followed. */
export function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** A text file's content, or undefined if there is no such file. */
export function readText(file: string, maxMb = MAX_FILE_MB): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > maxMb * 1e6) throw new Error(`it is larger than the limit of ${maxMb} MB`);
    return legacyHookDecode(readFileSync(file), 'utf-8');
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCode(error) ?? '')) return undefined;
    throw fileFailure('read', file, error);
  }
}

/** Replaces a file whole or not at all. A link stays a link, and the file keeps its mode. */
export function writeText(file: string, text: string | Buffer, options: Replacing = {}): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(realOrNothing(file) ?? file, text, statsOf(file), options);
  } catch (error) {
    throw fileFailure('written', file, error);
  }
}

/** Replaces a file's text, and keeps its encoding and its byte order mark. `mode` is for one that is new. */
export function rewriteText(file: string, text: string, mode?: number): void {
  const exists = existsSync(file);
  const encoding = exists ? getBOMEncoding(readFileSync(file)) : null;
  const bytes = Buffer.from(
    encoding ? `\uFEFF${text}` : text,
    encoding?.startsWith('utf-16') ? 'utf16le' : 'utf8',
  );
  writeText(file, encoding === 'utf-16be' ? bytes.swap16() : bytes, exists ? {} : { mode });
}

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** Runs `work` while no other holder of `name`, in any process with this home, runs theirs. With `until`, it waits however long that takes. */
export async function withLock<Value>(
  home: string,
  name: string,
  work: () => Value | Promise<Value>,
  until?: AbortSignal,
): Promise<Value> {
  const path = lockPath(home, name);
  let release;
  while (!release) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      release = await lock(path, {
        ...LOCK_OPTIONS,
        retries: { retries: 300, minTimeout: 10, maxTimeout: 150, factor: 1.3 },
      });
    } catch (error) {
      if (systemCode(error) !== 'ELOCKED' || until?.aborted !== false)
        throw fileFailure('written', dirname(path), error);
    }
  }
  try {
    return await work();
  } finally {
    await release().catch(ignore);
  }
}

/** The same, for a moment's work that nothing may come before. It blocks the thread, so it soon gives up. */
export function withLockSync(home: string, name: string, work: () => void): void {
  const path = lockPath(home, name);
  let release;
  for (let tries = 1; !release; tries++) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      release = lockSync(path, LOCK_OPTIONS);
    } catch (error) {
      if (systemCode(error) !== 'ELOCKED' || tries === BRIEF_WAIT.tries)
        throw fileFailure('written', dirname(path), error);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, BRIEF_WAIT.ms);
    }
  }
  try {
    work();
  } finally {
    release();
  }
}
