import { defineConfig } from 'playwright/test';

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  // Windows on one display share the focus and the clipboard, and only on Linux can each worker have its own.
  workers: process.platform === 'linux' ? 3 : 1,
  fullyParallel: true,
  // These bound a hang. No test asserts on how long anything takes.
  timeout: 300_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: 'list',
});
