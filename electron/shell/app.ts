import { app, type BrowserWindow, nativeImage, powerMonitor, shell } from 'electron';
import { ignore } from '#shared/abort.ts';
import { startCore, type StartedCore } from '../core/start.ts';
import { logFile } from '../platform/log.ts';
import { shellHandlers } from './handlers.ts';
import icon from './icon.png?asset';
import { type PageServer, passOnTopics, publisher, serverOf } from './ipc.ts';
import type { Opened } from './opened.ts';
import type { PreferenceStore } from './preferences.ts';
import { outliveWindow } from './presence/outliving.ts';
import { systemProxy } from './proxy.ts';
import { showFailure } from './show-failure.ts';
import { serveApps } from './window/app-frames.ts';
import { bringForward } from './window/main-window.ts';
import { installContextMenu, installMenu } from './window/menu.ts';
import { builtFile } from './window/pages.ts';
import { showSignInPages } from './window/sign-in-window.ts';

/** Starts the home's core, whose sources wait for `ready`, and joins the window to it. */
export async function startApp(
  window: BrowserWindow,
  home: string,
  preferences: PreferenceStore,
  ready: Promise<void>,
  opened: Opened,
): Promise<PageServer> {
  // The system would hold several copies of the full picture.
  window.setIcon(nativeImage.createFromPath(icon).resize({ width: 128 }));
  const publish = publisher(window);
  installMenu({
    run: (command) => publish('command', command),
    showLog: () => shell.showItemInFolder(logFile(home)),
  });
  installContextMenu(window);

  const core = startCore({
    kind: 'app',
    env: process.env,
    ready,
    scriptWorker: builtFile('main/script-worker.js'),
    modelProcess: builtFile('main/model-process.js'),
    documents: { process: builtFile('main/document-process.js'), characterMaps: builtFile('main/cmaps') },
    meaning: { thread: builtFile('main/meaning-thread.js'), runtime: builtFile('main/onnxruntime.wasm') },
    jobWorker: builtFile('main/job-worker.js'),
    commandLine: builtFile('main/cli.js'),
    systemProxy,
  });
  closeOnQuit(core, window);
  const link = await core.connect({ role: 'window', name: 'the window', attended: true });
  const handlers = shellHandlers(link, preferences, window, opened);
  passOnTopics(link, publish);
  preferences.onChange((changed) => publish('preferences', changed));
  serveApps(window, link, () => publish('escapeInApp', undefined));
  showSignInPages(link, preferences, window);
  outliveWindow(window, link, preferences, (chatId) => {
    bringForward(window);
    publish('show', { chatId });
  });

  const openProject = async (root: string) => handlers['project.open']({ root });
  const asked = opened.takeProject();
  const first = asked ?? preferences.lastProject();
  // A remembered project may have been deleted since, which is no cause for a dialog.
  if (first) await openProject(first).catch(asked ? showFailure : ignore);
  app.on('second-instance', () => {
    const project = opened.takeProject();
    if (project) openProject(project).catch(showFailure);
    bringForward(window);
  });
  opened.onBundle(() => {
    bringForward(window);
    publish('bundle', undefined);
  });
  app.on('activate', () => bringForward(window));

  const recheck = () => void link.request('sources.recheck').catch(ignore);
  powerMonitor.on('resume', recheck);
  window.on('focus', recheck);
  return serverOf(window, link, handlers);
}

function closeOnQuit(core: StartedCore, window: BrowserWindow): void {
  const quit = () => app.quit();
  window.on('closed', quit);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, quit);
  app.on('will-quit', (event) => {
    event.preventDefault();
    void core.close().finally(() => app.exit());
  });
}
