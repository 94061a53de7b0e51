// The one way in from the page. It is open before the core has loaded, so it imports nothing of it.
import { ipcMain } from 'electron';
import type { PageServer } from './ipc.ts';

/** Requests wait until there is a server. `onRequest` hears of each as it arrives. */
export function listen(server: Promise<PageServer>, onRequest: () => void): void {
  ipcMain.handle('request', async (event, method, input) => {
    onRequest();
    return (await server)(event, method, input);
  });
}
