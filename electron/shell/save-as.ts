import { type BrowserWindow, dialog } from 'electron';
import { writeText } from '../core/system/files.ts';

export type SaveAs = ReturnType<typeof createSaveAs>;

/** Asks where, and writes the file. The name may come from a server or a model, so it cannot be a path. */
export function createSaveAs(window: BrowserWindow) {
  return async (name: string, content: string | Buffer): Promise<void> => {
    const defaultPath = name
      .replace(/[\p{C}<>:"/\\|?*]+/gu, ' ')
      .replace(/^[.\s]+/, '')
      .slice(-120);
    const { filePath } = await dialog.showSaveDialog(window, { defaultPath });
    if (filePath) writeText(filePath, content);
  };
}
