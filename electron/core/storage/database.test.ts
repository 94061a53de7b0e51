import { mkdirSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '#fixtures/test.ts';
import { openDatabase } from './database.ts';

test('a database from a newer version is refused', ({ world }) => {
  mkdirSync(world.home);
  const db = openDatabase(world.home);
  db.exec('PRAGMA user_version = 999');
  db.close();
  expect(() => openDatabase(world.home)).toThrow('written by a newer Tributary');
});

test('a file that is no database is named, and left as it is', ({ world }) => {
  const file = world.write('.tributary/tributary.db', 'something else entirely'.repeat(100));
  expect(() => openDatabase(world.home)).toThrow(`${file} could not be opened`);
  expect(world.read(file)).toBe('something else entirely'.repeat(100));
});
