import { spawnSync } from 'node:child_process';
import { expect, test } from 'playwright/test';
import { repo } from './fixtures/world.ts';

test('a short soak holds', () => {
  test.skip(process.platform !== 'linux', 'The soak reads /proc.');
  test.setTimeout(600_000);
  const args = ['scripts/soak.js', '--faults', '18', '--kills', '2'];
  const { status, stdout, stderr } = spawnSync('node', args, { cwd: repo, encoding: 'utf8' });
  expect(stdout + stderr).toContain('Everything held.');
  expect(status).toBe(0);
});
