import keytar from 'keytar';
import { expect } from 'vitest';
import { z } from 'zod';
import { test } from '#fixtures/test.ts';
import { digestOf } from '../system/files.ts';
import { Keychain } from './keychain.ts';
import { audienceOf } from './source-secrets.ts';

const drawerOf = (home, owner = 'home/lab') =>
  new Keychain({
    home,
    withoutKeyring: 'refuse',
    onChange: () => undefined,
  }).drawer(owner);
const entriesOf = (home) => keytar.findCredentials(`Tributary ${digestOf(home).slice(0, 12)} home/lab`);

test("a long value is stored whole, in entries that fit Windows' limit, and leaves nothing when replaced", async ({
  world,
}) => {
  const long = 'é🙂x'.repeat(3000);
  await drawerOf(world.home).set('token', long);
  expect(await drawerOf(world.home).get('token', z.string())).toBe(long);
  expect(
    Math.max(...(await entriesOf(world.home)).map(({ password }) => Buffer.byteLength(password))),
  ).toBeLessThanOrEqual(2560);

  await drawerOf(world.home).set('token', 'short');
  expect(await entriesOf(world.home)).toEqual([{ account: 'token', password: '{"value":"short"}' }]);
});

test('entries belong to one home and one owner', async ({ world }) => {
  await drawerOf(world.home).set('token', 'mine');
  expect(await drawerOf(`${world.home}-other`).get('token', z.string())).toBeUndefined();
  expect(await drawerOf(world.home, 'home/other').get('token', z.string())).toBeUndefined();
});

test('a drawer is copied and emptied, long values included', async ({ world }) => {
  const [drawer, heir] = [drawerOf(world.home), drawerOf(world.home, 'home/heir')];
  await drawer.set('long', 'x'.repeat(9000));
  await drawer.copyTo(heir);
  await drawer.empty();
  expect(await entriesOf(world.home)).toEqual([]);
  expect(await heir.get('long', z.string())).toHaveLength(9000);
});

test('a secret is bound to the host that a URL really has', () => {
  expect(audienceOf({ url: 'https://me:${secret:P}@Good.test/mcp' })).toBe('https://good.test');
  expect(audienceOf({ url: 'https://other.test\\@good.test/' })).toBe('https://other.test');
});
