import { linkSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { test } from '#fixtures/test.ts';
import { readText } from './files.ts';
import { watchPaths } from './watch.ts';

/** Gives the function that waits until a look has found that text. */
function watching(world, path) {
  let seen = 'nothing yet';
  world.defer(watchPaths([path], () => (seen = readText(path))));
  return (text) => expect.poll(() => seen).toBe(text);
}

test('a file is followed as it appears, is replaced, and goes and comes with its folder', async ({
  world,
}) => {
  const file = join(world.userHome, 'a/b/file');
  const sees = watching(world, file);
  world.write('a/b/file', 'first');
  await sees('first');
  renameSync(world.write('elsewhere/file', 'second'), file);
  await sees('second');
  rmSync(join(world.userHome, 'a'), { recursive: true });
  await sees(undefined);
  world.write('a/b/file', 'third');
  await sees('third');
});

test('a chain of links is followed to a target that comes later, and to a new one', async ({ world }) => {
  const at = (path) => join(world.userHome, path);
  for (const folder of ['one', 'two', 'three']) mkdirSync(at(folder));
  symlinkSync('../two/link', at('one/link'));
  symlinkSync('../three/file', at('two/link'));
  const sees = watching(world, at('one/link'));
  writeFileSync(at('three/file'), 'first');
  await sees('first');

  symlinkSync(world.write('four/file', 'second'), at('new'));
  renameSync(at('new'), at('two/link'));
  await sees('second');
  writeFileSync(at('four/file'), 'third');
  await sees('third');
  expect(readFileSync(at('three/file'), 'utf8')).toBe('first');
});

test('a folder on the way may be a link that is moved, and the file may have a second name', async ({
  world,
}) => {
  const at = (path) => join(world.userHome, path);
  world.write('versions/1/file', 'first');
  linkSync(world.write('versions/2/file', 'second'), world.write('other/readme', '') + '.too');
  symlinkSync('1', at('versions/current'));
  const sees = watching(world, at('versions/current/file'));

  symlinkSync('2', at('next'));
  renameSync(at('next'), at('versions/current'));
  await sees('second');
  writeFileSync(at('other/readme.too'), 'third');
  await sees('third');
});

test('while nothing changes no timer is set, even for a link to itself', ({ world }) => {
  const loop = join(world.userHome, 'loop');
  symlinkSync(loop, loop);
  vi.useFakeTimers();
  world.defer(() => vi.useRealTimers());
  world.defer(watchPaths([loop, join(world.home, 'mcp.json')], vi.fn()));
  expect(vi.getTimerCount()).toBe(0);
});
