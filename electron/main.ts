import { join } from 'node:path';
import { app } from 'electron';
import { stackOf } from '#shared/failure.ts';
import { ensureHome } from './platform/home.ts';
import { log, openLog } from './platform/log.ts';
import { bundleArgument, isCommand, projectArgument, runCommand } from './shell/arguments.ts';
import { logCrashes } from './shell/crashes.ts';
import { launch } from './shell/launch.ts';
import { showFailure } from './shell/show-failure.ts';
import { becomeOnlyApp } from './shell/single-instance.ts';

async function start(): Promise<void> {
  const home = ensureHome(process.env);
  // The lock below lives in this folder, so there is one app for each home.
  app.setPath('userData', join(home, 'electron'));
  if (!becomeOnlyApp({ project: projectArgument(), bundle: bundleArgument() })) {
    app.quit();
    return;
  }
  openLog(home);
  logCrashes();
  await launch(home);
}

// Node would announce on every start that its SQLite is experimental.
process.removeAllListeners('warning');

if (isCommand()) runCommand();
start().catch(async (error: unknown) => {
  await log('error', `The app could not start: ${stackOf(error)}`);
  showFailure(error);
  app.exit(1);
});
