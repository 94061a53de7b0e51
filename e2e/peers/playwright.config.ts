import { defineConfig } from 'playwright/test';
import usual from '../../playwright.config.ts';

// Each worker would start a Keycloak of its own, from the same folder.
export default defineConfig(usual, {
  testDir: '.',
  testMatch: '*.peer-spec.ts',
  timeout: 600_000,
  workers: 1,
});
