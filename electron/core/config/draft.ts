// The source form's fields, to and from a definition.
import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { BLANK_DRAFT } from '#shared/blank-draft.ts';
import { authorizationHeader, type Definition, definitionSchema, transportOf } from '#shared/definition.ts';
import { Failure } from '#shared/failure.ts';
import { compact } from '#shared/json.ts';
import type { Row, SourceDraft } from '#shared/source-draft.ts';
import { joinCommand } from '#shared/text.ts';
import { isWebUrl } from '#shared/url.ts';
import { isSensitive, looksSecret, type Marked } from './secrets.ts';
import { splitWords } from './variables.ts';

const MAX_NAME_LENGTH = 100;

export function draftOf(name: string, definition: Definition): SourceDraft {
  const { headers = {}, oauth, command, args = [] } = definition;
  const header = authorizationHeader(definition) ?? '';
  const token = /^Bearer +(.+)$/i.exec(headers[header] ?? '')?.[1];
  const rows = (entries: [string, string][]) =>
    entries.map(([key, value]) => ({
      name: key,
      value,
      secret: isSensitive(key, value) || value.includes('${secret:'),
    }));

  return {
    ...BLANK_DRAFT,
    name,
    description: definition.description ?? '',
    transport: transportOf(definition),
    url: definition.url ?? '',
    headers: rows(Object.entries(headers).filter(([key]) => token === undefined || key !== header)),
    auth: token === undefined ? (oauth ? 'oauth' : 'none') : 'bearer',
    token: token ?? '',
    clientId: oauth?.client_id ?? '',
    clientSecret: oauth?.client_secret ?? '',
    clientMetadataUrl: oauth?.client_metadata_url ?? '',
    scope: oauth?.scope ?? '',
    redirectPort: String(oauth?.redirect_port ?? ''),
    command: command === undefined ? '' : joinCommand([...commandWords(command), ...args]),
    cwd: definition.cwd ?? '',
    env: rows(Object.entries(definition.env ?? {})),
    envAllowlist: definition.env_allowlist?.join(' ') ?? '',
    startupTimeoutMs: String(definition.startup_timeout_ms ?? ''),
  };
}

/** The definition that a form describes, with typed secrets still in it. `header` is the file's spelling. */
export function definitionOf(draft: SourceDraft, header = 'Authorization'): Definition {
  return compact({
    transport: draft.transport,
    ...(draft.transport === 'stdio' ? localFields(draft) : remoteFields(draft, header)),
    description: filled(draft.description),
    startup_timeout_ms: definitionSchema.shape.startup_timeout_ms.safeParse(filled(draft.startupTimeoutMs))
      .data,
  });
}

export function markedSecrets(draft: SourceDraft, header = 'Authorization'): Marked {
  const names = (rows: readonly Row[]) => rows.filter(({ secret }) => secret).map(({ name }) => name.trim());
  return {
    env: names(draft.env),
    headers: [...names(draft.headers), ...(draft.auth === 'bearer' ? [header] : [])],
  };
}

/** Throws a failure that names the first wrong field. */
export function checkDraft(draft: SourceDraft): void {
  const check = (field: keyof SourceDraft, fine: unknown, message: string) => {
    if (!fine) throw new Failure({ code: 'invalid_field', message, field });
  };
  const checkRows = (field: 'env' | 'headers', legal: RegExp, noun: string) => {
    const names = usedRows(draft[field]).map(([name]) => name);
    for (const [index, name] of names.entries()) {
      check(field, name, `Each ${noun} needs a name.`);
      check(field, legal.test(name), `"${name}" cannot be the name of a ${noun}.`);
      check(field, names.indexOf(name) === index, `"${name}" is there twice.`);
    }
  };
  const isUrl = (text: string) => text.includes('${') || isWebUrl(URL.parse(text));

  check('name', filled(draft.name), 'Enter a name.');
  check(
    'name',
    draft.name.length <= MAX_NAME_LENGTH,
    `A name can have at most ${MAX_NAME_LENGTH} characters.`,
  );
  if (draft.transport === 'stdio') {
    check('command', splitWords(draft.command)[0], 'Enter the command that starts the server.');
    check(
      'command',
      splitWords(`${draft.command} .`).at(-1) === '.',
      'A quote in the command is never closed.',
    );
    checkRows('env', /^[^=\s]+$/, 'variable');
  } else {
    check('url', isUrl(draft.url.trim()), 'Enter a URL that starts with https:// or http://.');
    checkRows('headers', /^[\w!#$%&'*+.^`|~-]+$/, 'header');
  }
  if (draft.transport !== 'stdio' && draft.auth === 'bearer') {
    check('token', bareToken(draft.token), 'Enter the token.');
    check(
      'token',
      /^[ -~]*$/.test(draft.token.trim()),
      'The token holds a character that a header cannot carry.',
    );
  }
  if (draft.transport !== 'stdio' && draft.auth === 'oauth') {
    const metadataUrl = filled(draft.clientMetadataUrl);
    check('clientId', filled(draft.clientId) ?? !filled(draft.clientSecret), 'A secret needs its client id.');
    check(
      'clientMetadataUrl',
      !metadataUrl || /^(https:\/\/[^/]+\/.|\$\{)/.test(metadataUrl),
      'Enter an https URL with a path.',
    );
    check('redirectPort', !filled(draft.redirectPort) || portOf(draft), 'Enter a port from 1 to 65535.');
  }
  const timeout = definitionSchema.shape.startup_timeout_ms.safeParse(filled(draft.startupTimeoutMs));
  check('startupTimeoutMs', timeout.success, 'Enter a whole number of milliseconds.');
}

/** People paste a token with its scheme as often as without. */
export function bareToken(token: string): string {
  return token.trim().replace(/^Bearer +/i, '');
}

/** A command line's words. A path with spaces that names a file is one word. */
function commandWords(line: string): string[] {
  const whole = line.trim();
  return isAbsolute(whole) && isFile(whole) ? [whole] : splitWords(whole);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function localFields(draft: SourceDraft): Definition {
  const words = commandWords(draft.command);
  // As in a shell, `NAME=value` before the program sets a variable.
  const start = Math.max(
    0,
    words.findIndex((word) => !/^\w+=/.test(word)),
  );
  const assigned = words.slice(0, start).map((word) => word.split(/=(.*)/s, 2) as [string, string]);
  const [command, ...args] = words.slice(start);
  const allowlist = draft.envAllowlist.split(/[\s,]+/).filter(Boolean);
  return {
    command,
    args: args.length > 0 ? args : undefined,
    cwd: filled(draft.cwd),
    env: mapOf([...assigned, ...usedRows(draft.env)]),
    env_allowlist: allowlist.length > 0 ? allowlist : undefined,
  };
}

function remoteFields(draft: SourceDraft, header: string): Definition {
  const bearer: [string, string][] =
    draft.auth === 'bearer' ? [[header, `Bearer ${bareToken(draft.token)}`]] : [];
  const oauth = compact({
    client_id: filled(draft.clientId),
    client_secret: filled(draft.clientSecret),
    scope: filled(draft.scope),
    redirect_port: portOf(draft),
    client_metadata_url: filled(draft.clientMetadataUrl),
  });
  return {
    url: draft.url.trim(),
    headers: mapOf([...usedRows(draft.headers), ...bearer]),
    oauth: draft.auth === 'oauth' ? oauth : undefined,
  };
}

function portOf({ redirectPort }: SourceDraft): number | undefined {
  return definitionSchema.shape.oauth.safeParse({ redirect_port: filled(redirectPort) }).data?.redirect_port;
}

function usedRows(rows: readonly Row[]): [string, string][] {
  return rows
    .filter(({ name, value }) => name.trim() !== '' || value !== '')
    .map(({ name, value }) => [name.trim(), looksSecret(name) ? value.trim() : value]);
}

function mapOf(entries: readonly [string, string][]): Record<string, string> | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function filled(text: string): string | undefined {
  return text.trim() || undefined;
}
