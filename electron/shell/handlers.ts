// What the page asks that only the shell can do.
import { type BrowserWindow, shell } from 'electron';
import writeFileAtomic from 'write-file-atomic';
import type { Link } from '#shared/api/contract.ts';
import { Failure } from '#shared/failure.ts';
import { fileFailure } from '../platform/file-failure.ts';
import { safeFileName } from '../platform/file-name.ts';
import { log } from '../platform/log.ts';
import type { Opened } from './opened.ts';
import type { ShellHandlers } from './ipc.ts';
import { installLauncher } from './launcher.ts';
import type { PreferenceStore } from './preferences.ts';
import { fileDialogs } from './window/dialogs.ts';

export function shellHandlers(
  { request }: Link,
  preferences: PreferenceStore,
  window: BrowserWindow,
  opened: Opened,
): ShellHandlers {
  const dialogs = fileDialogs(window);

  async function saveAs(name: string, content: string | Buffer): Promise<void> {
    const filePath = await dialogs.saveAs(safeFileName(name));
    if (!filePath) return;
    await writeFileAtomic(filePath, content).catch((error: unknown) => {
      throw fileFailure('written', filePath, error);
    });
  }

  return {
    'preferences.get': () => preferences.get(),
    'preferences.set': preferences.set,
    'dialog.choose': ({ kind, title }) => dialogs.choose(kind, title),
    'config.reveal': async ({ file }) => {
      if ((await request('workspace.files')).includes(file)) shell.showItemInFolder(file);
    },
    'paths.reveal': async (written) => {
      const path = await request('paths.locate', written);
      if (!path)
        throw new Failure({ code: 'forbidden', message: 'That is no longer inside a folder source.' });
      shell.showItemInFolder(path);
    },
    'project.open': async (folder) => preferences.rememberProject(await request('project.switch', folder)),
    'chats.saveResult': async (call) => {
      const text = await request('chats.result', call);
      await saveAs(/^\s*[[{]/.test(text) ? 'result.json' : 'result.txt', text);
    },
    'chats.export': async (chat) => {
      const { title, text } = await request('chats.markdown', chat);
      await saveAs(`${title.slice(0, 75).replace(/[.…]+$/, '')}.md`, text);
    },
    'content.save': ({ name, text, encoding }) => saveAs(name, Buffer.from(text, encoding)),
    'bundle.take': () => opened.takeBundle(),
    'launcher.install': installLauncher,
    'log.error': ({ stack }) => log('error', `In the window: ${stack}`),
  };
}
