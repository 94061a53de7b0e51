import { spawnSync } from 'node:child_process';
import { expect, test } from 'playwright/test';
import { repo } from './fixtures/world.ts';

test('a short soak holds', () => {
  test.setTimeout(300_000);
  const args = ['scripts/soak.js', '--faults', '18', '--kills', '3'];
  const { status, stdout, stderr } = spawnSync('node', args, { cwd: repo, encoding: 'utf8' });
  expect(stdout + stderr).toContain('Everything held.');
  expect(status).toBe(0);
});
