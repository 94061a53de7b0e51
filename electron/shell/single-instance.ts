import { readlinkSync } from 'node:fs';
import { rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { app } from 'electron';
import { ignore } from '#shared/abort.ts';

const SOCKET = 'SingletonSocket';
const COOKIE = 'SingletonCookie';

/** Says whether this is the home's only app. If it is not, the other one is handed `data`. */
export function becomeOnlyApp(data: Record<string, unknown>): boolean {
  const earlier = lockFolder();
  if (!app.requestSingleInstanceLock(data)) return false;
  // Chromium takes over the lock of an app that was killed, but leaves that one's temporary folder behind.
  if (earlier !== undefined && earlier !== lockFolder())
    Promise.all([SOCKET, COOKIE].map((name) => rm(join(earlier, name), { force: true })))
      .then(() => rmdir(earlier))
      .catch(ignore);
  return true;
}

/** Nothing after an app that has quit, and on Windows. */
function lockFolder(): string | undefined {
  try {
    return dirname(readlinkSync(join(app.getPath('userData'), SOCKET)));
  } catch {
    return undefined;
  }
}
