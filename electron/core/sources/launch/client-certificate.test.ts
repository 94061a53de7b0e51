import { execFileSync } from 'node:child_process';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BLANK_DRAFT } from '#shared/sources/blank-draft.ts';
import { makeCertificate } from '#fixtures/certificate.ts';
import { openHost } from '#fixtures/host.ts';
import { remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { sendJson } from '#fixtures/world.ts';
import { readCertificate } from './client-certificate.ts';

const PASSPHRASE = 'correct-horse-battery';

/** A server that takes only the certificate in `~/certificate.pem`, which is there in every form. */
async function setUp(world) {
  const { file, key, cert } = makeCertificate(world);
  const openssl = (line) =>
    execFileSync('openssl', line.split(' '), { cwd: world.userHome, stdio: 'ignore' });
  openssl(`pkcs12 -export -in certificate.pem -inkey key.pem -out both.p12 -passout pass:${PASSPHRASE}`);
  openssl(`pkey -in key.pem -aes256 -out locked.pem -passout pass:${PASSPHRASE}`);
  openssl('genrsa -out other.pem');
  world.write('both.pem', `\uFEFF${cert}${key}`.replaceAll('\n', '\r\n'));
  world.write('notes.txt', 'Nothing here');
  world.env.NODE_EXTRA_CA_CERTS = file;
  const strict = () => createServer({ key, cert, ca: cert, requestCert: true });
  const lab = await remoteLab(world, {}, strict());
  return { lab, url: lab.url.replace('http', 'https'), strict, tls: { key, cert } };
}

const GIVEN = {
  'two PEM files': { cert: 'certificate.pem', key: '~/key.pem' },
  'one PEM file from Windows': { cert: 'both.pem' },
  'a key with a passphrase': { cert: 'certificate.pem', key: 'locked.pem', passphrase: PASSPHRASE },
  'a PKCS #12 file': { cert: 'both.p12', passphrase: '${PHRASE}' },
};

test.for(Object.keys(GIVEN))('a server is shown a certificate from %s', async (form, { world }) => {
  const { url } = await setUp(world);
  world.env.PHRASE = PASSPHRASE;
  world.sources({ lab: { url, client_certificate: GIVEN[form] }, without: { url } });
  const host = openHost(world);
  expect(await host.use('lab', 'read')).toBe('read got {}');
  expect((await host.use('without', 'read')).detail).toContain('client certificate');
});

test('one that cannot be used says why', async ({ world }) => {
  const { url, lab } = await setUp(world);
  const faults = [
    [{ cert: 'gone.pem' }, `there is no file ${join(world.userHome, 'gone.pem')}`],
    [{ cert: 'notes.txt' }, 'notes.txt holds no certificate'],
    [{ cert: 'key.pem' }, 'key.pem holds no certificate'],
    [{ cert: 'certificate.pem' }, 'certificate.pem holds no private key'],
    [{ cert: 'certificate.pem', key: 'other.pem' }, 'belongs to another certificate'],
    [{ cert: 'certificate.pem', key: 'locked.pem' }, 'needs a passphrase'],
    [{ cert: 'both.p12', passphrase: 'wrong-one' }, 'the passphrase is wrong'],
    [{ cert: 'both.pem' }, 'does not start with https://', lab.url],
  ];
  world.sources(
    Object.fromEntries(
      faults.map(([client_certificate, , address = url], n) => [n, { url: address, client_certificate }]),
    ),
  );
  const host = openHost(world);
  for (const [n, [, words]] of faults.entries())
    expect((await host.settled(String(n))).problem.message).toContain(words);
});

test('a wrong passphrase is named even where it decrypts to something', async ({ world }) => {
  await setUp(world);
  const [cert, key] = ['certificate.pem', 'locked.pem'].map((name) => join(world.userHome, name));
  for (let n = 0; n < 1000; n++)
    await expect(
      readCertificate({ cert, key, passphrase: `wrong-${n}` }, new URL('https://localhost')),
    ).rejects.toThrow('the passphrase is wrong');
});

test('an API is shown it, and another origin is not', async ({ world }) => {
  const { strict, tls } = await setUp(world);
  const shown = [];
  const secure = async (answer, server) =>
    (await world.serve(answer, server)).origin.replace('http', 'https');
  const api = await secure((_request, response) => sendJson(response, 200, { fine: true }), strict());
  const elsewhere = await secure(
    ({ socket }, response) => {
      shown.push(socket.authorized);
      sendJson(response, 200, { openapi: '3.0.0', paths: { '/a': { get: { operationId: 'read' } } } });
    },
    createServer({ ...tls, ca: tls.cert, requestCert: true, rejectUnauthorized: false }),
  );
  world.sources({
    shop: { api, openapi: `${elsewhere}/openapi.json`, client_certificate: { cert: 'both.pem' } },
  });
  expect(await openHost(world).use('shop', 'read')).toContain('fine');
  expect(shown).toEqual([false]);
});

test('the form keeps its passphrase in the keychain', async ({ world }) => {
  const { url } = await setUp(world);
  const host = openHost(world);
  await host.editor.save({
    draft: { ...BLANK_DRAFT, name: 'lab', url, certificate: '~/both.p12', passphrase: PASSPHRASE },
  });
  expect(world.savedSources().lab.client_certificate).toEqual({
    cert: '~/both.p12',
    passphrase: '${secret:PASSPHRASE}',
  });
  expect([await host.use('lab', 'read'), world.filesHolding([PASSPHRASE])]).toEqual(['read got {}', []]);
});
