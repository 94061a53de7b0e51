import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '#fixtures/test.ts';
import { writeText } from './files.ts';

test('a write removes the draft of a killed process, and neither a living one nor a backup', ({ world }) => {
  const dead = spawnSync('true').pid;
  const kept = [`.tributary-${process.ppid}.tmp`, 'mcp.json', `mcp.json.${dead}`];
  for (const name of [...kept, `.tributary-${dead}.tmp`]) world.write(name, 'old');
  writeText(join(world.userHome, 'mcp.json'), 'new');
  expect([readdirSync(world.userHome).sort(), world.read('mcp.json')]).toEqual([kept, 'new']);
});

test("a write goes through a link and keeps the file's mode, but follows no link in the draft's place", ({
  world,
}) => {
  const [real, other, link] = [
    world.write('real', 'old'),
    world.write('other', 'old'),
    join(world.root, 'link'),
  ];
  chmodSync(real, 0o660);
  symlinkSync(real, link);
  symlinkSync(other, join(world.userHome, `.tributary-${process.pid}.tmp`));
  writeText(link, 'new');
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o660]);
  expect([world.read(real), world.read(other)]).toEqual(['new', 'old']);
});

test('a write that fails leaves no draft', ({ world }) => {
  mkdirSync(join(world.userHome, 'folder'));
  expect(() => writeText(join(world.userHome, 'folder'), 'new')).toThrow('could not be written');
  expect(readdirSync(world.userHome)).toEqual(['folder']);
});
