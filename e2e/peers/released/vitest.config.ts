// The released version's own tests, unchanged, against today's command line. scripts/peers/released.js fetches them.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { repo } from '../../fixtures/world.ts';

const root = join(repo, '.cache/peers/released');
const importsCommandLine = (file) => readFileSync(join(root, file), 'utf8').includes('#fixtures/cli.ts');

export default defineConfig({
  root,
  test: {
    include: globSync('electron/**/*.test.ts', { cwd: root }).filter(importsCommandLine),
    setupFiles: join(import.meta.dirname, 'choose.ts'),
    includeTaskLocation: true,
    reporters: 'verbose',
    hideSkippedTests: true,
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 120_000 } },
    maxWorkers: 2,
  },
});
