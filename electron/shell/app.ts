import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { app, type BrowserWindow, dialog, powerMonitor } from 'electron';
import { explain, toProblem } from '#shared/failure.ts';
import type { ChatEvents } from '../core/agent/chats.ts';
import { createHost, type Host } from '../core/host.ts';
import { createHandlers, openProject } from './handlers.ts';
import { serve } from './ipc.ts';
import { openMainWindow } from './main-window.ts';
import { installMenu } from './menu.ts';
import { builtFile } from './pages.ts';
import { jobsInWorkers, systemProxy } from './ports.ts';
import { openPreferences } from './preferences.ts';
import { signInPort } from './sign-in-window.ts';

/** A flood of changes, such as a server's output, reaches the window no faster than this. */
const PUBLISH_MS = 50;
const GATHER_MS = 16;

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
  installMenu();
  const window = openMainWindow(preferences);
  const host = createHost({
    env: process.env,
    lifetime: 'window',
    attended: true,
    showSignIn: signInPort(preferences, () => window),
    scriptWorker: builtFile('main/script-worker.js'),
    modelProcess: builtFile('main/model-process.js'),
    jobs: jobsInWorkers,
    systemProxy,
  });

  const publish = serve(window, createHandlers(host, preferences, window));
  host.events.on(
    'workspace',
    throttled(window, () => publish('workspace', host.workspace())),
  );
  host.events.on(
    'activity',
    throttled(window, () => publish('activity', undefined)),
  );
  host.events.on(
    'models',
    throttled(window, () => publish('models', undefined)),
  );
  host.events.on('chats', () => {
    publish('chats', host.chats.list());
  });
  host.events.on(
    'chatEvents',
    gathered(window, (batch) => publish('chatEvents', batch)),
  );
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
    if (window.isMinimized()) window.restore();
    window.focus();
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

function throttled(window: BrowserWindow, work: () => void, ms = PUBLISH_MS): () => void {
  let pending: NodeJS.Timeout | undefined;
  return () => {
    pending ??= setTimeout(() => {
      pending = undefined;
      if (!window.isDestroyed()) work();
    }, ms);
  };
}

/** A script can make thousands of events a second. Those that follow each other in a chat leave as one batch. */
function gathered(window: BrowserWindow, send: (batch: ChatEvents) => void): (batch: ChatEvents) => void {
  const batches: ChatEvents[] = [];
  const flush = throttled(window, () => batches.splice(0).forEach(send), GATHER_MS);
  return (batch) => {
    const last = batches.findLast(({ chatId }) => chatId === batch.chatId);
    if (last && last.from + last.events.length === batch.from) last.events.push(...batch.events);
    else batches.push({ ...batch, events: [...batch.events] });
    flush();
  };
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
