import { definitionSchema } from '#shared/definition.ts';
import { Failure } from '#shared/failure.ts';
import type { SourceDraft } from '#shared/source-draft.ts';
import { HEADER_NAME, isWebUrl } from '#shared/url.ts';
import { bareToken, filled, portOf, usedRows } from './draft.ts';
import { soleReference } from './secrets.ts';
import { splitWords } from './variables.ts';

const MAX_NAME_LENGTH = 100;

/** Throws a failure that names the first wrong field. */
export function checkDraft(draft: SourceDraft): void {
  check('name', filled(draft.name), 'Enter a name.');
  check(
    'name',
    draft.name.length <= MAX_NAME_LENGTH,
    `A name can have at most ${MAX_NAME_LENGTH} characters.`,
  );
  if (draft.kind === 'folder') {
    check('folder', filled(draft.folder), 'Choose a folder.');
  } else if (draft.kind === 'stdio') {
    check('command', splitWords(draft.command)[0], 'Enter the command that starts the server.');
    check(
      'command',
      splitWords(`${draft.command} .`).at(-1) === '.',
      'A quote in the command is never closed.',
    );
    checkRows(draft, 'env', /^[^=\s]+$/, 'variable');
  } else {
    const url = draft.url.trim();
    check(
      'url',
      url.includes('${') || isWebUrl(URL.parse(url)),
      'Enter a URL that starts with https:// or http://.',
    );
    checkRows(draft, 'headers', HEADER_NAME, 'header');
    checkCredential(draft);
  }
  const timeout = definitionSchema.shape.startup_timeout_ms.safeParse(filled(draft.startupTimeoutMs));
  check('startupTimeoutMs', timeout.success, 'Enter a whole number of milliseconds.');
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
  }
  if (auth === 'bearer' || auth === 'header' || auth === 'query') {
    check('token', bareToken(token), `Enter the ${auth === 'bearer' ? 'token' : 'key'}.`);
    check(
      'token',
      auth === 'query' || /^[ -~]*$/.test(token.trim()),
      'This holds a character that a header cannot carry.',
    );
  }
  if (auth === 'oauth') {
    const metadataUrl = filled(draft.clientMetadataUrl);
    check('clientId', filled(draft.clientId) ?? !filled(draft.clientSecret), 'A secret needs its client id.');
    check(
      'clientMetadataUrl',
      !metadataUrl || /^(https:\/\/[^/]+\/.|\$\{)/.test(metadataUrl),
      'Enter an https URL with a path.',
    );
    check('redirectPort', !filled(draft.redirectPort) || portOf(draft), 'Enter a port from 1 to 65535.');
  }
}

function checkRows(draft: SourceDraft, field: 'env' | 'headers', legal: RegExp, noun: string): void {
  const names = usedRows(draft[field]).map(([name]) => name);
  for (const [index, name] of names.entries()) {
    check(field, name, `Each ${noun} needs a name.`);
    check(field, legal.test(name), `"${name}" cannot be the name of a ${noun}.`);
    check(field, names.indexOf(name) === index, `"${name}" is there twice.`);
  }
}

function check(field: keyof SourceDraft, fine: unknown, message: string): void {
  if (!fine) throw new Failure({ code: 'invalid_field', message, field });
}
