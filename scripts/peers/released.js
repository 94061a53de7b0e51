import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { root, step } from '../setup/run.js';
import { installOnce, need } from './install.js';

const RELEASE = 'df47abf';
/** Its tests and their fixtures, and the code that some of those import. */
const OF_THE_RELEASE = ['docs', 'e2e', 'electron', 'shared', 'package.json', 'tsconfig.base.json'];
/** The tests start `scripts/tributary.js`, which through these links is today's. */
const OF_TODAY = ['node_modules', 'scripts'];

export function prepareReleased() {
  installOnce('released', [RELEASE, root], (folder) => {
    need('git', 'tar');
    mkdirSync(folder, { recursive: true });
    const archive = join(folder, 'release.tar');
    step('git', ['archive', '--output', archive, RELEASE, ...OF_THE_RELEASE]);
    step('tar', ['-xf', archive, '-C', folder]);
    rmSync(archive);
    for (const name of OF_TODAY) symlinkSync(join(root, name), join(folder, name));
  });
}
