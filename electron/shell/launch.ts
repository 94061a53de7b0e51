// The window comes first, then the page, and then the core. Whatever this file imports statically delays them all.
import { enableCompileCache, flushCompileCache } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { app, Menu } from 'electron';
import { log } from '../platform/log.ts';
import { listen } from './channel.ts';
import { reloadAfterCrash } from './crashes.ts';
import { watchOpened } from './opened.ts';
import { registerAppScheme } from './window/app-frames.ts';
import { openMainWindow, showAsLeft } from './window/main-window.ts';

/** A page that has failed to load must not keep commands and other clients from the core. */
const PAGE_MS = 3000;
/** From when the page has loaded until it has drawn what the core gave it. */
const FIRST_SCREEN_MS = 500;

export async function launch(home: string): Promise<void> {
  // As for the command line, Node's own variable can name another folder.
  enableCompileCache(process.env.NODE_COMPILE_CACHE ? undefined : join(app.getPath('userData'), 'compiled'));
  registerAppScheme();
  const opened = watchOpened();
  // Otherwise Electron builds a menu that is never seen.
  Menu.setApplicationMenu(null);
  await app.whenReady();

  const window = openMainWindow();
  reloadAfterCrash(window);
  // While this thread is busy the page can neither load nor take a key, so the core waits for its first request.
  const asked = Promise.withResolvers<undefined>();
  const loaded = Promise.race([asked.promise, sleep(PAGE_MS)]);
  const ready = loaded.then(() => sleep(FIRST_SCREEN_MS));
  const start = async () => {
    const preferences = (await import('./preferences.ts')).openPreferences();
    showAsLeft(window, preferences);
    await loaded;
    return (await import('./app.ts')).startApp(window, home, preferences, ready, opened);
  };
  const server = start();
  listen(server, () => asked.resolve(undefined));
  await Promise.all([server, ready]);
  // Node would write the cache at its own exit, which Electron skips.
  flushCompileCache();
  void log(
    'info',
    `Tributary ${app.getVersion()} has started, on Electron ${process.versions.electron} and ${process.platform}.`,
  );
}
