// From a definition to what is really run or requested.
import { statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { authorizationHeader, type Definition, type OAuthOptions, transportOf } from '#shared/definition.ts';
import { Failure } from '#shared/failure.ts';
import { compact } from '#shared/json.ts';
import type { Unset, VariableReport } from '#shared/source.ts';
import { isWebUrl } from '#shared/url.ts';
import type { Scope } from '../config/layer.ts';
import { credentialHeader, isSensitive, splitScheme } from '../config/secrets.ts';
import { splitWords } from '../config/variables.ts';
import type { Environment } from '../system/environment.ts';
import { childEnvironment } from './child-environment.ts';
import type { Filler } from './filler.ts';

export interface LocalLaunch {
  readonly kind: 'local';
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
}

export interface RemoteLaunch {
  readonly kind: 'remote';
  /** Absent: HTTP, then SSE. */
  readonly transport?: 'http' | 'sse';
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly oauth: OAuthOptions;
  /** Who supplies the credential: a header of the definition, OAuth, or possibly both. */
  readonly credential: { readonly header?: { readonly sent: boolean }; readonly oauth: boolean };
}

export type Launch = LocalLaunch | RemoteLaunch;

/** What the source's page says of a launch. It is filled in as far as the launch got. */
export interface LaunchNotes {
  readonly unset: Unset[];
  readonly environment: VariableReport[];
}

export interface Surroundings {
  readonly scope: Scope;
  readonly userHome: string;
  /** The parent's variables, with the network settings that children need. */
  readonly inherited: () => Promise<Environment>;
  readonly fill: Filler;
}

export function resolveLaunch(
  definition: Definition,
  around: Surroundings,
  notes: LaunchNotes,
): Promise<Launch> {
  return transportOf(definition) === 'stdio'
    ? resolveLocal(definition, around, notes)
    : resolveRemote(definition, around);
}

async function resolveLocal(
  definition: Definition,
  around: Surroundings,
  notes: LaunchNotes,
): Promise<LocalLaunch> {
  const { fill, scope, userHome } = around;
  const given = [];
  for (const [name, template] of Object.entries(definition.env ?? {})) {
    const value = await fill.optional(template, `Its setting ${name}`, { path: true });
    given.push({
      name,
      value,
      secret: value !== undefined && (isSensitive(name, value) || fill.usedSecret(template)),
    });
  }
  const { env, report, secrets } = childEnvironment(
    await around.inherited(),
    definition.env_allowlist ?? [],
    given,
  );
  notes.environment.push(...report);
  for (const secret of secrets) fill.mask.add(secret);

  const path = (template: string, what: string) => fill.required(template, what, { path: true });
  const cwd = resolve(
    scope.kind === 'project' ? scope.root : userHome,
    await path(definition.cwd ?? '', 'Its folder'),
  );
  if (kindOf(cwd) !== 'folder') {
    throw new Failure({
      code: 'folder_not_found',
      message: `Its working folder ${cwd} does not exist.`,
      remedy: 'edit_source',
    });
  }

  const line = definition.command?.trim() ?? '';
  const whole = await path(line, 'Its command');
  const words = !/[\s"']/.test(line) || isProgram(whole, cwd, env) ? [line] : splitWords(line);
  const filled = [];
  for (const word of [...words, ...(definition.args ?? [])]) filled.push(await path(word, 'Its command'));
  const [command = '', ...args] = filled;
  return { kind: 'local', command, args, cwd, env };
}

async function resolveRemote(definition: Definition, { fill }: Surroundings): Promise<RemoteLaunch> {
  const url = URL.parse((await fill.required(definition.url ?? '', 'Its URL')).trim());
  if (!isWebUrl(url)) {
    throw new Failure({
      code: 'invalid_url',
      message: 'Its URL must start with https:// or http://.',
      remedy: 'edit_source',
    });
  }

  const headers = new Map<string, string>();
  for (const [name, template] of Object.entries(definition.headers ?? {})) {
    const value = (await fill.optional(template, `Its header ${name}`))?.trim();
    if (value === undefined) continue;
    // The error that fetch would throw quotes the value.
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || !/^[\t -~\xa0-\xff]*$/.test(value)) {
      const message = `Its header ${name} holds a character that a header cannot carry.`;
      throw new Failure({ code: 'invalid_header', message, remedy: 'edit_source' });
    }
    headers.set(name, value);
  }

  const named = credentialHeader(definition);
  const hasLogin = url.username !== '' || url.password !== '';
  if (hasLogin && !authorizationHeader(definition)) {
    const login = Buffer.from(unescapeLogin(`${url.username}:${url.password}`)).toString('base64');
    headers.set('Authorization', `Basic ${login}`);
  }
  for (const name of [named, 'Authorization']) fill.mask.add(splitScheme(headers.get(name ?? '') ?? '')[1]);
  Object.assign(url, { username: '', password: '', hash: '' });

  const { redirect_port, ...texts } = definition.oauth ?? {};
  const oauth: Record<string, string> = {};
  for (const [field, template] of Object.entries(texts))
    oauth[field] = await fill.required(template, `Its oauth.${field}`);

  const ownsAuthorization = hasLogin || authorizationHeader(definition) !== undefined;
  const usesHeader = ownsAuthorization || (named !== undefined && !definition.oauth);
  return {
    kind: 'remote',
    transport: definition.transport === 'stdio' ? undefined : definition.transport,
    url,
    headers: Object.fromEntries(headers),
    oauth: compact({ ...oauth, redirect_port }),
    credential: {
      header: usesHeader ? { sent: hasLogin || headers.has(named ?? '') } : undefined,
      oauth: !ownsAuthorization,
    },
  };
}

function unescapeLogin(login: string): string {
  return (
    new URLSearchParams(`login=${login.replaceAll('+', '%2B').replaceAll('&', '%26')}`).get('login') ?? ''
  );
}

/** Whether a command with spaces in it names one program, and so is not a command line. */
function isProgram(command: string, cwd: string, env: Environment): boolean {
  const folders = /[/\\]/.test(command) ? [''] : (env.PATH ?? env.Path ?? '').split(delimiter);
  const extensions = process.platform === 'win32' ? ['', '.exe', '.cmd', '.bat'] : [''];
  return folders.some((folder) =>
    extensions.some((ending) => kindOf(resolve(cwd, folder, command + ending)) === 'file'),
  );
}

function kindOf(path: string): 'file' | 'folder' | undefined {
  try {
    return statSync(path).isDirectory() ? 'folder' : 'file';
  } catch {
    return undefined;
  }
}
