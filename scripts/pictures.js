// npm run pictures     takes the pictures in docs/pictures/ again. It needs pngquant, to make them small
import { resolve } from 'node:path';
import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { ensureSystemPackages } from './setup/debian.js';
import { runOnTestDesktop } from './setup/desktop.js';
import { root } from './setup/run.js';

ensurePackages();
ensureSystemPackages(['pngquant']);
ensureBuild();
process.exit(await runOnTestDesktop(resolve(root, 'e2e/pictures/main.ts'), []));
