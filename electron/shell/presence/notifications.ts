import { app, type BrowserWindow, Notification } from 'electron';
import type { Waiting } from './waiting.ts';

/** The `appId` of electron-builder.yml, which the installer gives its shortcut. */
const APP_ID = 'app.tributary.desktop';

/**
 * Gives the function that is told what waits for the user. What begins to while the window is in the background
 * gets a notification, which lasts until it stops.
 */
export function notifier(window: BrowserWindow, show: (chatId: string | undefined) => void) {
  // Windows shows none for an app that it does not know. Without an installer, it goes by the executable.
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);
  const notified = new Map<string, Notification | undefined>();

  return (waiting: readonly Waiting[]): void => {
    for (const [key, notification] of notified) {
      if (waiting.some((each) => each.key === key)) continue;
      notification?.close();
      notified.delete(key);
    }
    for (const { key, chatId, title } of waiting.filter((each) => !notified.has(each.key))) {
      // The title is someone's own text, and some desktops read a body as markup.
      const body = `This ${chatId === undefined ? 'request' : 'chat'} is waiting for you.`;
      const notification =
        window.isDestroyed() || window.isFocused() ? undefined : new Notification({ title, body });
      // macOS refuses those of an app that is not signed, and then the Dock's icon bounces instead.
      notification?.on('failed', () => window.isDestroyed() || window.flashFrame(true));
      notification?.on('click', () => show(chatId)).show();
      notified.set(key, notification);
    }
    app.setBadgeCount(waiting.length);
  };
}
