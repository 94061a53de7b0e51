// A source's `client_certificate`, read from its files.
import { createPrivateKey } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { createSecureContext, type SecureContextOptions } from 'node:tls';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Failure, messageOf, systemCode } from '#shared/failure.ts';
import type { ClientCertificate } from '../../system/network.ts';

const MAX_CERTIFICATE_MB = 1;

interface Files {
  readonly cert: string;
  readonly key: string | undefined;
  readonly passphrase: string | undefined;
}

const unusable = (why: string, detail?: string) =>
  new Failure({
    code: 'bad_certificate',
    message: `Its client certificate cannot be used: ${why}.`,
    detail,
    remedy: 'edit_source',
  });

export async function readCertificate(files: Files, { origin, protocol }: URL): Promise<ClientCertificate> {
  if (protocol !== 'https:') throw unusable('its address does not start with https://');
  const { passphrase } = files;
  const bytes = await read(files.cert);
  const cert = legacyHookDecode(bytes, 'utf-8');
  const isPem = cert.includes('-----BEGIN CERTIFICATE');
  const key = isPem && files.key !== undefined ? legacyHookDecode(await read(files.key), 'utf-8') : cert;
  if (isPem) checkKey(key, files);
  const identity: SecureContextOptions = isPem ? { cert, key, passphrase } : { pfx: bytes, passphrase };
  try {
    createSecureContext(identity);
  } catch (error) {
    throw unusable(faultOf(error, files), `The system said: ${messageOf(error)}`);
  }
  return { origin, identity };
}

async function read(file: string): Promise<Buffer> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile()) throw unusable(`there is no file ${file}`);
  if (stats.size > MAX_CERTIFICATE_MB * 1e6)
    throw unusable(`${file} is larger than the limit of ${MAX_CERTIFICATE_MB} MB`);
  return readFile(file).catch((error: unknown) => {
    throw unusable(`${file} cannot be read`, messageOf(error));
  });
}

/** The error is no guide: one wrong passphrase in 256 passes the cipher's own check, and then fails as damage would. */
function checkKey(key: string, files: Files): void {
  try {
    createPrivateKey({ key, passphrase: files.passphrase ?? '' });
  } catch {
    throw unusable(
      /BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(key)
        ? whyLocked(files)
        : `${files.key ?? files.cert} holds no private key in PEM form`,
    );
  }
}

function whyLocked({ passphrase }: Files): string {
  return passphrase === undefined ? 'it needs a passphrase' : 'the passphrase is wrong';
}

function faultOf(error: unknown, files: Files): string {
  const said = `${systemCode(error) ?? ''} ${messageOf(error)}`;
  if (/BAD_DECRYPT|BAD_PASSWORD|INCORRECT_PASSWORD|mac verify failure/.test(said)) return whyLocked(files);
  if (said.includes('MISMATCH')) return 'the key belongs to another certificate';
  return `${files.cert} holds no certificate in PEM or PKCS #12 form`;
}
