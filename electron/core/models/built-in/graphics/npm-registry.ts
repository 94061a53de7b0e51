// Where the user's npm would get a package from, and how. npm itself may not be installed.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'ini';
import { Failure } from '#shared/failure.ts';
import { compact } from '#shared/json.ts';
import { isWebUrl } from '#shared/url.ts';
import { userHomeOf, withoutTilde } from '../../../../platform/home.ts';
import { findProgram } from '../../../sources/sandbox/runtime.ts';
import type { Environment } from '../../../system/environment.ts';
import { readText, realOrNothing } from '../../../system/files.ts';

type Settings = ReadonlyMap<string, string>;

const UNSET = ['', 'false', 'null'];

export interface NpmRegistry {
  /** It ends with a slash, and holds no login. */
  readonly url: URL;
  readonly authorization: string | undefined;
  /** npm's own proxy and certificates, as the variables that would name them. */
  readonly variables: Environment;
}

export function registryFor(scope: string, env: Environment): NpmRegistry {
  const settings = settingsOf(env);
  const named = settings.get(`${scope}:registry`) ?? settings.get('registry') ?? 'https://registry.npmjs.org';
  const url = URL.parse(named.replace(/\/*$/, '/'));
  if (!isWebUrl(url)) {
    const message = "The registry in npm's settings is not an http or https address.";
    throw new Failure({ code: 'download_failed', message });
  }
  const inAddress = url.username && basic(decodeURIComponent(url.username), decodeURIComponent(url.password));
  url.username = url.password = '';
  const proxy = settings.get('https-proxy') ?? settings.get('proxy');
  return {
    url,
    authorization: loginFor(url, settings) ?? (inAddress || undefined),
    variables: compact({
      https_proxy: proxy,
      http_proxy: proxy,
      no_proxy: settings.get('noproxy'),
      SSL_CERT_FILE: settings.get('cafile'),
    }),
  };
}

/** Variables win over the user's file, and that over the global one. */
function settingsOf(env: Environment): Settings {
  const given = new Map(
    Object.entries(env).flatMap(([name, value]) => {
      const key = /^npm_config_(.+)/i.exec(name)?.[1];
      if (!key || !value) return [];
      return [[key.startsWith('//') ? key : key.toLowerCase().replace(/(?!^)_/g, '-'), value] as const];
    }),
  );
  const userHome = userHomeOf(env);
  const node = realOrNothing(findProgram('node', userHome, env) ?? process.execPath) ?? '';
  const filled = (text: string) => text.replace(/\$\{(\w+)\??\}/g, (_all, name: string) => env[name] ?? '');
  const read = (file: string) =>
    Object.entries<unknown>(parse(readText(withoutTilde(file, userHome)) ?? '')).map(
      ([key, value]) => [filled(key), filled(String(value))] as const,
    );
  const own = new Map([...read(given.get('userconfig') ?? join(userHome, '.npmrc')), ...given]);
  const global = read(own.get('globalconfig') ?? globalFileOf(own.get('prefix'), node, env));
  return new Map([...new Map([...global, ...own])].filter(([, value]) => !UNSET.includes(value)));
}

/** Where npm's installer for Windows, Debian's npm and any other keep the global file. */
function globalFileOf(prefix: string | undefined, node: string, { APPDATA }: Environment): string {
  if (prefix) return join(prefix, 'etc/npmrc');
  if (process.platform === 'win32' && APPDATA) return join(APPDATA, 'npm/etc/npmrc');
  const usual = join(dirname(node), '../etc/npmrc');
  return node === '/usr/bin/node' && !existsSync(usual) ? '/etc/npmrc' : usual;
}

/** A login is kept under the registry's address, or under a shorter part of it. */
function loginFor({ host, pathname }: URL, settings: Settings): string | undefined {
  for (let place = `//${host}${pathname}`; place !== '//'; place = place.replace(/([^/]+|\/)$/, '')) {
    const [token, pair, user, password] = ['_authToken', '_auth', 'username', '_password'].map((key) =>
      settings.get(`${place}:${key}`),
    );
    if (token) return `Bearer ${token}`;
    if (pair) return `Basic ${pair}`;
    if (user && password) return basic(user, Buffer.from(password, 'base64').toString());
  }
  return undefined;
}

const basic = (user: string, password: string) =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
