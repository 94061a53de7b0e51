import { join } from 'node:path';
import { app } from 'electron';
import { ensureHome } from './core/system/home.ts';
import { registerAppScheme } from './shell/app-frames.ts';
import { projectArgument, showFailure, startApp } from './shell/app.ts';

function giveUp(error: unknown): void {
  showFailure(error);
  app.exit(1);
}

// Node would announce on every start that its SQLite is experimental.
process.removeAllListeners('warning');

registerAppScheme();

try {
  // The lock below lives in this folder, so there is one window for each home.
  app.setPath('userData', join(ensureHome(process.env), 'electron'));
  if (app.requestSingleInstanceLock({ project: projectArgument() }))
    app.whenReady().then(startApp).catch(giveUp);
  else app.quit();
} catch (error) {
  giveUp(error);
}
