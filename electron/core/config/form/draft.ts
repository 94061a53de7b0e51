// The source form's fields, to and from a definition.
import { isAbsolute } from 'node:path';
import { compact } from '#shared/json.ts';
import { BLANK_DRAFT } from '#shared/sources/blank-draft.ts';
import {
  authorizationHeader,
  type Definition,
  kindOf,
  milliseconds,
  type OAuthOptions,
  oauthSchema,
} from '#shared/sources/definition.ts';
import { sandboxField, sandboxOf } from '#shared/sources/sandbox.ts';
import { fieldsFor, termsIn } from '#shared/sources/sandbox-draft.ts';
import { isSensitive, looksSecret, seemsSecret } from '#shared/sources/secret-look.ts';
import type { Row, SourceDraft } from '#shared/sources/source-draft.ts';
import { joinCommand } from '#shared/text.ts';
import { statsOf } from '../../system/files.ts';
import { credentialHeader, credentialPlace, isPlain, type Marked, splitScheme } from '../secrets.ts';
import { splitWords } from '../variables.ts';

export function draftOf(name: string, definition: Definition): SourceDraft {
  const { oauth, client_certificate: certificate, command, args = [] } = definition;
  const { header, ...credential } = credentialOf(definition);
  const sandbox = sandboxOf(definition);
  const rows = (values: Readonly<Record<string, string>> = {}, except?: string): Row[] =>
    Object.entries(values)
      .filter(([key]) => key !== except)
      .map(([key, value]) => ({
        name: key,
        value,
        ...(isPlain(definition, key, value) && { secret: false }),
      }));

  return {
    ...BLANK_DRAFT,
    ...credential,
    ...(sandbox && fieldsFor(sandbox)),
    name,
    description: definition.description ?? '',
    kind: kindOf(definition),
    url: definition.api ?? definition.url ?? '',
    openapi: definition.openapi ?? '',
    folder: definition.folder ?? '',
    writable: definition.writable ?? false,
    headers: rows(definition.headers, header),
    query: rows(definition.query, credential.auth === 'query' ? credential.keyName : undefined),
    clientId: oauth?.client_id ?? '',
    clientSecret: oauth?.client_secret ?? '',
    clientMetadataUrl: oauth?.client_metadata_url ?? '',
    scope: oauth?.scope ?? '',
    redirectPort: String(oauth?.redirect_port ?? ''),
    redirectUri: oauth?.redirect_uri ?? '',
    issuer: oauth?.issuer ?? '',
    resource: oauth?.resource ?? '',
    params: rows(oauth?.params),
    offlineAccess: oauth?.offline_access ?? true,
    grant: oauth?.grant ?? BLANK_DRAFT.grant,
    privateKey: oauth?.private_key ?? '',
    keyId: oauth?.key_id ?? '',
    dpop: oauth?.dpop ?? false,
    certificate: certificate?.cert ?? '',
    certificateKey: certificate?.key ?? '',
    passphrase: certificate?.passphrase ?? '',
    command: command === undefined ? '' : joinCommand([...commandWords(command), ...args]),
    cwd: definition.cwd ?? '',
    env: rows(definition.env),
    envAllowlist: definition.env_allowlist?.join(' ') ?? '',
    startupTimeoutMs: String(definition.startup_timeout_ms ?? ''),
    callTimeoutMs: String(definition.call_timeout_ms ?? ''),
    lifecycle: definition.lifecycle ?? BLANK_DRAFT.lifecycle,
    idleTimeoutMs: String(definition.idle_timeout_ms ?? ''),
  };
}

/** The definition that a form describes, with typed secrets still in it. `header` is the file's spelling. */
export function definitionOf(draft: SourceDraft, header = 'Authorization'): Definition {
  const plain = rowFields(draft)
    .flatMap((field) => draft[field])
    .filter(
      ({ name, value, secret }) =>
        secret === false && !value.includes('${') && (seemsSecret(name, value) || isSensitive(name, value)),
    )
    .map(({ name }) => name.trim());
  return compact({
    ...fieldsOf(draft, header),
    not_secret: plain.length > 0 ? [...new Set(plain)] : undefined,
    description: filled(draft.description),
    startup_timeout_ms: milliseconds.safeParse(filled(draft.startupTimeoutMs)).data,
    call_timeout_ms: milliseconds.safeParse(filled(draft.callTimeoutMs)).data,
    lifecycle: draft.lifecycle === 'default' ? undefined : draft.lifecycle,
    idle_timeout_ms: milliseconds.safeParse(filled(draft.idleTimeoutMs)).data,
  });
}

/** The lists of rows that this kind of source has. */
export function rowFields({ kind, auth }: SourceDraft): ('env' | 'headers' | 'query' | 'params')[] {
  if (kind === 'folder') return [];
  if (kind === 'stdio') return ['env'];
  if (kind === 'api') return ['headers', 'query'];
  return auth === 'oauth' ? ['headers', 'params'] : ['headers'];
}

export function markedSecrets(draft: SourceDraft, header = 'Authorization'): Marked {
  const names = (rows: readonly Row[]) => rows.filter(({ secret }) => secret).map(({ name }) => name.trim());
  const { headers = {}, query = {} } = credentialFields(draft, header);
  return {
    env: names(draft.env),
    headers: [...names(draft.headers), ...Object.keys(headers)],
    query: [...names(draft.query), ...Object.keys(query)],
    params: names(draft.params),
  };
}

/** How the definition authenticates, and the header, if any, that the form shows as that instead of as a row. */
function credentialOf(
  definition: Definition,
): Pick<SourceDraft, 'auth' | 'token' | 'keyName'> & { header?: string } {
  const header = credentialHeader(definition) ?? '';
  const value = definition.headers?.[header] ?? '';
  const [scheme, token] = header === authorizationHeader(definition) ? splitScheme(value) : ['', value];
  const place = credentialPlace(definition);

  if (/^bearer/i.test(scheme)) return { auth: 'bearer', token, keyName: '', header };
  if (definition.api !== undefined) {
    if (/^basic/i.test(scheme)) return { auth: 'basic', token, keyName: '', header };
    if (header) return { auth: 'header', token: value, keyName: header, header };
    if (place) return { auth: 'query', token: place.value, keyName: place.name };
  }
  return { auth: definition.oauth ? 'oauth' : 'none', token: '', keyName: '' };
}

function credentialFields(
  { auth, token, keyName }: SourceDraft,
  header: string,
): Pick<Definition, 'headers' | 'query'> {
  const name = keyName.trim();
  switch (auth) {
    case 'bearer':
      return { headers: { [header]: `Bearer ${bareToken(token)}` } };
    case 'basic':
      // The keychain holds the pair as it is sent, so a stored one has no separate user name.
      return {
        headers: { [header]: `Basic ${name ? Buffer.from(`${name}:${token}`).toString('base64') : token}` },
      };
    case 'header':
      return { headers: { [name]: token.trim() } };
    case 'query':
      return { query: { [name]: token.trim() } };
    case 'none':
    case 'oauth':
      return {};
  }
}

function fieldsOf(draft: SourceDraft, header: string): Definition {
  const { kind } = draft;
  if (kind === 'stdio') return { transport: kind, ...localFields(draft) };
  if (kind === 'folder') return { folder: draft.folder.trim(), writable: draft.writable || undefined };

  const credential = credentialFields(draft, header);
  const [headers, query] = (['headers', 'query'] as const).map((field) =>
    mapOf([...usedRows(draft[field]), ...Object.entries(credential[field] ?? {})]),
  );
  const url = draft.url.trim();
  const common = { headers, client_certificate: certificateFields(draft) };
  if (kind === 'api') return { api: url, openapi: filled(draft.openapi), ...common, query };
  return { transport: kind, url, ...common, oauth: draft.auth === 'oauth' ? signInFields(draft) : undefined };
}

function certificateFields({ certificate, certificateKey, passphrase }: SourceDraft) {
  const cert = filled(certificate);
  if (cert === undefined) return undefined;
  return compact({ cert, key: filled(certificateKey), passphrase: passphrase || undefined });
}

/** What is as by default is left out. */
function signInFields(draft: SourceDraft): OAuthOptions {
  return compact({
    grant: draft.grant === BLANK_DRAFT.grant ? undefined : draft.grant,
    client_id: filled(draft.clientId),
    client_secret: filled(draft.clientSecret),
    private_key: privateKeyOf(draft),
    key_id: filled(draft.keyId),
    scope: filled(draft.scope),
    redirect_port: portOf(draft),
    redirect_uri: filled(draft.redirectUri),
    client_metadata_url: filled(draft.clientMetadataUrl),
    issuer: filled(draft.issuer),
    resource: filled(draft.resource),
    params: mapOf(usedRows(draft.params)),
    offline_access: draft.offlineAccess ? undefined : false,
    dpop: draft.dpop || undefined,
  });
}

/** A key that is copied out of a JSON file has its line breaks spelt out. */
export function privateKeyOf({ privateKey }: SourceDraft): string | undefined {
  return filled(privateKey.replaceAll('\\n', '\n'));
}

/** People paste a token with its scheme as often as without. */
export function bareToken(token: string): string {
  return token.trim().replace(/^Bearer +/i, '');
}

/** A command line's words. A path with spaces that names a file is one word. */
function commandWords(line: string): string[] {
  const whole = line.trim();
  return isAbsolute(whole) && statsOf(whole)?.isFile() ? [whole] : splitWords(whole);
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
    sandbox: draft.confined ? sandboxField(termsIn(draft)) : undefined,
  };
}

export function portOf({ redirectPort }: SourceDraft): number | undefined {
  return oauthSchema.shape.redirect_port.safeParse(filled(redirectPort)).data;
}

export function usedRows(rows: readonly Row[]): [string, string][] {
  return rows
    .filter(({ name, value }) => name.trim() !== '' || value !== '')
    .map(({ name, value }) => [name.trim(), looksSecret(name) ? value.trim() : value]);
}

function mapOf(entries: readonly [string, string][]): Record<string, string> | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function filled(text: string): string | undefined {
  return text.trim() || undefined;
}
