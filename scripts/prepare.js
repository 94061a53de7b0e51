// npm runs this before it packs the folder, be it for `npm pack` or to install from a git URL. It also runs
// it after `npm ci`, which should not wait for a build.
import { existsSync, realpathSync } from 'node:fs';
import { build, ensurePackages } from './setup/checkout.js';
import { root, stop } from './setup/run.js';

const { npm_command: command, npm_config_local_prefix: project = root } = process.env;

// npm hands `--global` down to the install that it runs in its clone. That one then puts a link to the clone
// in the package's place, and npm reports success and deletes the clone.
if (process.env.npm_config_global === 'true' && process.env._PACOTE_NO_PREPARE_) {
  stop(
    'npm cannot install this globally from a git URL. Run `npm pack URL`, then `npm install -g` its file.',
  );
}

const isForElsewhere = !existsSync(project) || realpathSync(project) !== realpathSync(root);
if (command === 'pack' || command === 'publish' || isForElsewhere) {
  ensurePackages();
  build();
}
