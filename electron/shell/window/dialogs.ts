// The system's dialogs. From Electron 43 on, one that is given no folder opens in Downloads every time.
import { dirname, join } from 'node:path';
import { app, type BrowserWindow, dialog } from 'electron';

/** Each begins where the last one ended. */
export function fileDialogs(window: BrowserWindow) {
  let last: string | undefined;
  const remembered = (path: string | undefined) => {
    if (path) last = dirname(path);
    return path;
  };
  return {
    async choose(kind: 'file' | 'folder', title: string): Promise<string | undefined> {
      const { filePaths } = await dialog.showOpenDialog(window, {
        title,
        defaultPath: last ?? app.getPath(kind === 'folder' ? 'home' : 'downloads'),
        properties: [kind === 'folder' ? 'openDirectory' : 'openFile'],
      });
      return remembered(filePaths[0]);
    },

    async saveAs(name: string): Promise<string | undefined> {
      const defaultPath = join(last ?? app.getPath('downloads'), name);
      return remembered((await dialog.showSaveDialog(window, { defaultPath })).filePath);
    },
  };
}

/** Where user namespaces are forbidden, an AppImage turns the sandbox off by itself, and has no terminal to say so. */
export function warnIfUnsandboxed(window: BrowserWindow): void {
  if (!process.env.APPIMAGE || !app.commandLine.hasSwitch('no-sandbox')) return;
  void dialog.showMessageBox(window, {
    type: 'warning',
    message: "Tributary is running without Chromium's sandbox.",
    detail:
      "The sandbox keeps what the window shows, such as a server's app, away from your files. An AppImage cannot " +
      'start it on Ubuntu 24.04 and later, or wherever else user namespaces are forbidden. Install the deb instead.',
  });
}
