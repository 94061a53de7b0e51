import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { app, type BrowserWindow, dialog, powerMonitor, shell } from 'electron';
import { explain, toProblem } from '#shared/failure.ts';
import { createHost, type Host } from '../core/host.ts';
import { createInbox } from '../core/tools/inbox.ts';
import { serveApps } from './app-frames.ts';
import { createHandlers, openProject } from './handlers.ts';
import { publisher, serve } from './ipc.ts';
import { bringForward, openMainWindow, painted } from './main-window.ts';
import { installContextMenu, installMenu } from './menu.ts';
import { builtFile } from './pages.ts';
import { jobsInWorkers, systemProxy } from './ports.ts';
import { openPreferences } from './preferences.ts';
import { publishChanges } from './publishing.ts';
import { signInPort } from './sign-in-window.ts';

/** The folder that `--project` names, if any. */
export function projectArgument(): string | undefined {
  const { project } = parseArgs({
    options: { project: { type: 'string' } },
    strict: false,
    args: process.argv,
  }).values;
  return typeof project === 'string' ? resolve(project) : undefined;
}

export function showFailure(error: unknown): void {
  dialog.showErrorBox('Tributary', explain(toProblem(error)));
}

/** Opens the window and joins it to a host. The window is first, and paints before any source connects. */
export function startApp(): void {
  const preferences = openPreferences();
  const window = openMainWindow(preferences);
  const publish = publisher(window);
  installMenu((command) => publish('command', command));
  installContextMenu(window);
  const inbox = createInbox(
    () => questionsChanged(),
    (url) => shell.openExternal(url),
  );
  const host = createHost({
    env: process.env,
    lifetime: 'window',
    attended: true,
    ready: painted(window),
    showSignIn: signInPort(preferences, () => window),
    scriptWorker: builtFile('main/script-worker.js'),
    modelProcess: builtFile('main/model-process.js'),
    jobs: jobsInWorkers,
    systemProxy,
    askUser: inbox.ask,
  });

  serve(window, createHandlers(host, preferences, window, inbox));
  serveApps(window, host.apps);
  const questionsChanged = publishChanges(window, host, inbox);
  preferences.onChange((changed) => {
    publish('preferences', changed);
  });

  const asked = projectArgument();
  // A remembered project may have been deleted since, which is no cause for a dialog.
  openProject(host, preferences, asked ?? preferences.lastProject()).catch(
    asked ? showFailure : () => undefined,
  );
  app.on('second-instance', (_event, _argv, _cwd, data) => {
    const { project } = data as { project?: string };
    if (project) openProject(host, preferences, project).catch(showFailure);
    bringForward(window);
  });

  powerMonitor.on('resume', () => {
    host.sources.recheck();
  });
  window.on('focus', () => {
    host.sources.recheck();
    // The command line may have added chats and calls meanwhile.
    host.events.emit('chats');
    host.events.emit('activity');
  });
  closeOnQuit(host, window);
}

function closeOnQuit(host: Host, window: BrowserWindow): void {
  const quit = () => {
    app.quit();
  };
  window.on('closed', quit);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, quit);
  app.on('will-quit', (event) => {
    event.preventDefault();
    void host.close().finally(() => {
      app.exit();
    });
  });
}
