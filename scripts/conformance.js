import { join } from 'node:path';
import { ensureBuild, ensurePackages } from './setup/checkout.js';
import { runOnTestDesktop } from './setup/desktop.js';
import { shareCompiledCode } from './setup/fixtures.js';
import { root } from './setup/run.js';

ensurePackages();
ensureBuild();
shareCompiledCode();
process.exit(await runOnTestDesktop(join(root, 'scripts/conformance/score.ts'), process.argv.slice(2)));
