import { defineConfig } from 'vitest/config';
import { HEAP_MB } from './e2e/limits/harness/caps.ts';

/** Each of these needs a process to itself: it counts the process's children, or depends on what it has loaded. */
const ALONE = [
  'electron/core/models/built-in/answers.test.ts',
  'electron/core/models/setup/found-providers.test.ts',
  'electron/platform/log.test.ts',
];

export default defineConfig({
  test: {
    // These bound a hang. No test asserts on how long anything takes.
    testTimeout: 300_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000 } },
    // Tests often wait for another process, so it takes four to keep two cores busy.
    maxWorkers: 4,
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{electron,shared,renderer,scripts}/**/*.test.ts'],
          exclude: ALONE,
          // Loading the core takes two seconds, so a worker keeps it from one file to the next.
          isolate: false,
        },
      },
      { extends: true, test: { name: 'alone', include: ALONE } },
      {
        extends: true,
        test: {
          name: 'limits',
          include: ['e2e/limits/*.test.ts'],
          execArgv: [`--max-old-space-size=${HEAP_MB}`],
        },
      },
    ],
  },
});
