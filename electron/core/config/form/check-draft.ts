import { createPrivateKey } from 'node:crypto';
import { Failure } from '#shared/failure.ts';
import { milliseconds } from '#shared/sources/definition.ts';
import { HOST } from '#shared/sources/host.ts';
import { termsIn } from '#shared/sources/sandbox-draft.ts';
import { isPlaceholder } from '#shared/sources/secret-look.ts';
import type { SourceDraft } from '#shared/sources/source-draft.ts';
import { HEADER_NAME, isLoopbackRedirect, isWebUrl } from '#shared/url.ts';
import { soleReference } from '../secrets.ts';
import { splitWords } from '../variables.ts';
import { bareToken, filled, portOf, privateKeyOf, rowFields, usedRows } from './draft.ts';

const MAX_NAME_LENGTH = 100;

const ROWS = {
  env: { legal: /^[^=\s]+$/, noun: 'variable' },
  headers: { legal: HEADER_NAME, noun: 'header' },
  query: { legal: /./, noun: 'parameter' },
  params: { legal: /./, noun: 'parameter' },
};

/** Throws a failure that names the first wrong field. */
export function checkDraft(draft: SourceDraft): void {
  checkSourceName(draft.name);
  if (draft.kind === 'folder') {
    check('folder', filled(draft.folder), 'Choose a folder.');
  } else if (draft.kind === 'stdio') {
    check('command', splitWords(draft.command)[0], 'Enter the command that starts the server.');
    check(
      'command',
      splitWords(`${draft.command} .`).at(-1) === '.',
      'A quote in the command is never closed.',
    );
    for (const host of draft.confined ? (termsIn(draft).hosts ?? []) : [])
      checkLiteral(
        'hosts',
        host,
        (text) => HOST.test(text),
        `"${host}" is not a host. Write it as example.com, *.example.com or localhost:5432.`,
      );
  } else {
    const url = draft.url.trim();
    check(
      'url',
      url.includes('${') || isWebUrl(URL.parse(url)),
      'Enter a URL that starts with https:// or http://.',
    );
    checkCredential(draft);
  }
  for (const field of rowFields(draft)) checkRows(draft, field);
  for (const field of ['startupTimeoutMs', 'callTimeoutMs', 'idleTimeoutMs'] as const) {
    const time = milliseconds.optional().safeParse(filled(draft[field]));
    check(field, time.success, 'Enter a whole number of milliseconds.');
  }
}

export function checkSourceName(name: string): void {
  check('name', filled(name), 'Enter a name.');
  check('name', name.length <= MAX_NAME_LENGTH, `A name can have at most ${MAX_NAME_LENGTH} characters.`);
}

/** Asks for the real value of the secret `name`, in the field that holds it. */
export function placeholderFailure(draft: SourceDraft, name: string, value: string): Failure {
  const texts = [JSON.stringify(value).slice(1, -1), `\${secret:${name}}`];
  const fields = [
    ...rowFields(draft),
    ...(draft.kind === 'stdio'
      ? (['command'] as const)
      : (['url', 'token', 'clientSecret', 'privateKey'] as const)),
  ];
  return new Failure({
    code: 'invalid_field',
    message: `${name} still holds the README's placeholder. Enter your own value, or remove it.`,
    field: fields.find((field) => texts.some((text) => JSON.stringify(draft[field]).includes(text))),
  });
}

function checkCredential(draft: SourceDraft): void {
  const { auth, token } = draft;
  const keyName = draft.keyName.trim();
  if (auth === 'header')
    check('keyName', HEADER_NAME.test(keyName), "Enter the header's name, such as X-Api-Key.");
  if (auth === 'query') check('keyName', keyName, "Enter the parameter's name, such as api_key.");
  if (auth === 'basic') {
    const stored = soleReference(token) !== undefined;
    check('keyName', stored || /^[^:]+$/.test(keyName), 'Enter the user name, which cannot hold a colon.');
    check('token', !stored || !keyName, 'Enter the password again, since the two are stored together.');
    // The pair is encoded before anything else sees it.
    if (isPlaceholder(token)) throw placeholderFailure(draft, 'The password', token);
  }
  if (auth === 'bearer' || auth === 'header' || auth === 'query') {
    check('token', bareToken(token), `Enter the ${auth === 'bearer' ? 'token' : 'key'}.`);
    check(
      'token',
      auth === 'query' || /^[ -~]*$/.test(token.trim()),
      'This holds a character that a header cannot carry.',
    );
  }
  if (auth === 'oauth') checkSignIn(draft);
}

function checkSignIn(draft: SourceDraft): void {
  const [id, secret, key] = [filled(draft.clientId), filled(draft.clientSecret), privateKeyOf(draft)];
  const unattended = draft.grant === 'client_credentials';
  check('clientId', id ?? !unattended, "Enter the client's id.");
  check('clientId', id ?? !(secret ?? key), 'A secret needs its client id.');
  check('clientSecret', secret ?? key ?? !unattended, "Enter the client's secret, or its private key below.");
  check('privateKey', !(secret && key), 'Give a client secret or a private key, not both.');
  checkLiteral(
    'privateKey',
    key,
    isPrivateKey,
    'Enter a private key in PEM form, with no passphrase. It starts with -----BEGIN.',
  );
  checkLiteral(
    'clientMetadataUrl',
    filled(draft.clientMetadataUrl),
    (url) => /^https:\/\/[^/]+\/./.test(url),
    'Enter an https URL with a path.',
  );
  check('redirectPort', !filled(draft.redirectPort) || portOf(draft), 'Enter a port from 1 to 65535.');
  checkLiteral(
    'redirectUri',
    filled(draft.redirectUri),
    isLoopbackRedirect,
    'Enter an http address on localhost, 127.0.0.1 or [::1].',
  );
}

function isPrivateKey(text: string): boolean {
  try {
    createPrivateKey(text);
    return true;
  } catch {
    return false;
  }
}

function checkRows(draft: SourceDraft, field: keyof typeof ROWS): void {
  const { legal, noun } = ROWS[field];
  const names = usedRows(draft[field]).map(([name]) => name);
  const credential = credentialName(draft, field);
  for (const [index, name] of names.entries()) {
    check(field, name, `Each ${noun} needs a name.`);
    check(field, legal.test(name), `"${name}" cannot be the name of a ${noun}.`);
    check(field, names.indexOf(name) === index, `"${name}" is there twice.`);
    check(field, name.toLowerCase() !== credential, `"${name}" is already sent by the authentication above.`);
  }
  for (const { name, value, secret } of draft[field]) {
    const message = `"${name}" is in your keychain, and is never taken out of it. Enter its value again.`;
    check(field, secret !== false || !value.includes('${secret:'), message);
  }
}

/** The name, in lower case, that the chosen authentication takes up among these rows. */
function credentialName({ auth, keyName }: SourceDraft, field: keyof typeof ROWS): string | undefined {
  if (field !== (auth === 'query' ? 'query' : 'headers') || auth === 'none' || auth === 'oauth')
    return undefined;
  return auth === 'bearer' || auth === 'basic' ? 'authorization' : keyName.trim().toLowerCase();
}

/** What a reference stands for is known only when the source starts. */
function checkLiteral(
  field: keyof SourceDraft,
  text: string | undefined,
  fits: (text: string) => boolean,
  message: string,
): void {
  check(field, text === undefined || text.includes('${') || fits(text), message);
}

function check(field: keyof SourceDraft, fine: unknown, message: string): void {
  if (!fine) throw new Failure({ code: 'invalid_field', message, field });
}
