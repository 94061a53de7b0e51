// The window comes first, then the page, and then the core. Whatever this file imports statically delays them all.
import { once } from 'node:events';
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

/** From when the page has loaded until it has drawn what the core gave it. */
const FIRST_SCREEN_MS = 500;

export async function launch(home: string): Promise<void> {
  enableCompileCache(join(app.getPath('userData'), 'compiled'));
  registerAppScheme();
  const opened = watchOpened();
  // Otherwise Electron builds a menu that is never seen.
  Menu.setApplicationMenu(null);
  await app.whenReady();

  const window = openMainWindow();
  reloadAfterCrash(window);
  // The page cannot load while this thread is busy, so the core waits until it has, or has failed to.
  const loaded = once(window.webContents, 'did-stop-loading');
  const ready = loaded.then(() => sleep(FIRST_SCREEN_MS));
  const start = async () => {
    const preferences = (await import('./preferences.ts')).openPreferences();
    showAsLeft(window, preferences);
    await loaded;
    return (await import('./app.ts')).startApp(window, home, preferences, ready, opened);
  };
  const server = start();
  listen(server);
  await Promise.all([server, ready]);
  // Node would write the cache at its own exit, which Electron skips.
  flushCompileCache();
  void log(
    'info',
    `Tributary ${app.getVersion()} has started, on Electron ${process.versions.electron} and ${process.platform}.`,
  );
}
