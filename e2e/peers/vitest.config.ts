import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['e2e/peers/*.peer.ts'],
    reporters: 'verbose',
    testTimeout: 600_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 240_000, interval: 250 } },
  },
});
