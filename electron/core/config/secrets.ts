import { authorizationHeader, type Definition } from '#shared/definition.ts';
import { compact, mapStrings, mapValues } from '#shared/json.ts';
import { KNOWN_TOKEN } from '../system/redact.ts';
import { parseTemplate, type Reference, referencesIn } from './variables.ts';

const SECRET_WORD =
  /(^|_)(\w*(token|secret|password|passwd|passphrase|apikey)|keys?|secrets|pass|pwd|pat|auth|authorization|credentials?|cookie|dsn|signature|sig|webhook)(_|$)/;
/** `TOKEN_FILE` says where a secret is, and `AUTH_MODE` how it is used. */
const HARMLESS_ENDING =
  /_(file|path|dir|url|uri|endpoint|host|port|mode|type|method|name|user|username|limit|header|env|var)$/;
const URL_PASSWORD = /(?<=:\/\/[^/\s:@]{0,200}:)[^/\s]+(?=@)/g;
const SCHEME = /^(?:Bearer|Basic|Token) +/i;

export function looksSecret(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/\W+/g, '_')
    .toLowerCase();
  return SECRET_WORD.test(words) && !HARMLESS_ENDING.test(words);
}

/** Whether a variable should be treated as a secret, by its name or by the look of its value. */
export function isSensitive(name: string, value: string): boolean {
  return (
    (looksSecret(name) && name !== 'PWD') || value.search(KNOWN_TOKEN) >= 0 || value.search(URL_PASSWORD) >= 0
  );
}

/** The header that carries a source's credential, if one does. */
export function credentialHeader(definition: Definition): string | undefined {
  return authorizationHeader(definition) ?? Object.keys(definition.headers ?? {}).find(looksSecret);
}

/** Where a source's own credential stands, if a single value can replace it: not so with basic auth. */
export function credentialPlace(definition: Definition) {
  const header = credentialHeader(definition);
  const inHeader = definition.headers?.[header ?? ''];
  if (header && inHeader !== undefined)
    return /^Basic /i.test(inHeader)
      ? undefined
      : ({ field: 'headers', name: header, value: inHeader } as const);
  const [name, value] =
    Object.entries(definition.query ?? {}).find(
      ([key, text]) => looksSecret(key) || text.includes('${secret:'),
    ) ?? [];
  return name && value ? ({ field: 'query', name, value } as const) : undefined;
}

/** A header's value as its scheme, such as `Bearer `, and the rest. */
export function splitScheme(value: string): [scheme: string, credential: string] {
  const scheme = SCHEME.exec(value)?.[0] ?? '';
  return [scheme, value.slice(scheme.length)];
}

/** The reference, if the text is one and nothing else. */
export function soleReference(text: string): Reference | undefined {
  const [first, ...rest] = parseTemplate(text);
  return typeof first === 'object' && rest.length === 0 ? first : undefined;
}

export function referencesOf(definition: Definition): Reference[] {
  const references: Reference[] = [];
  mapStrings(definition, (text) => {
    references.push(...referencesIn(text));
    return text;
  });
  return references;
}

export interface Separated {
  readonly definition: Definition;
  readonly secrets: ReadonlyMap<string, string>;
}

/** Fields that the user marked as secret, whatever they look like. */
export interface Marked {
  readonly env?: readonly string[];
  readonly headers?: readonly string[];
  readonly query?: readonly string[];
}

/** Replaces each literal secret in a definition with `${secret:NAME}`, and gives the values by name. */
export function separateSecrets(definition: Definition, marked: Marked = {}): Separated {
  const taken = new Set(referencesOf(definition).map(({ name }) => name));
  const secrets = new Map<string, string>();

  const move = (hint: string, value: string): string => {
    const stem = hint.replace(/\W+/g, '_').replace(/^_|_$/g, '').toUpperCase() || 'SECRET';
    let name = stem;
    for (let n = 2; taken.has(name) || (secrets.get(name) ?? value) !== value; n++) name = `${stem}_${n}`;
    secrets.set(name, value);
    return `\${secret:${name}}`;
  };
  const moveLiteral = (hint: string, value: string) => (value.includes('${') ? value : move(hint, value));
  const moveNamed = (name: string, value: string) => (holdsSecret(name, value) ? move(name, value) : value);

  /** Secrets inside longer text: a URL, a `--flag=value`, a header or JSON in an argument. */
  const inline = (text: string): string =>
    text
      .replace(URL_PASSWORD, (password) => moveLiteral('PASSWORD', password))
      .replace(/(?<=\bBearer {1,8})[^\s"']+/g, (token) => moveLiteral('TOKEN', token))
      .replace(
        /(?<=^|[\s?&;])(?:([\w-]+)=|(--[\w-]+) +(?!-))([^\s&;"'#]+)/g,
        (all, key: string | undefined, flag: string | undefined, value: string) =>
          all.slice(0, -value.length) + moveNamed(key ?? flag ?? '', value),
      )
      .replace(
        /"([\w-]+)": *"([^"\\\s]+)(?=")/g,
        (all, key: string, value: string) => all.slice(0, -value.length) + moveNamed(key, value),
      )
      .replace(/(?<=\/mcp\/s\/)[\w=-]{20,}/g, (token) => move('TOKEN', token))
      .replace(KNOWN_TOKEN, (token) => move('TOKEN', token));

  const field = (name: string, value: string, isMarked = false): string => {
    if (value === '' || soleReference(value)) return value;
    if (value.includes('${secret:')) return inline(value);
    return isMarked || holdsSecret(name, value) ? move(name, value) : inline(value);
  };
  const header = (value: string, name: string) => {
    const [scheme, credential] = splitScheme(value);
    const isAuthorization = name.toLowerCase() === 'authorization';
    const isMarked =
      marked.headers?.includes(name) === true || (isAuthorization && !credential.includes('${'));
    return scheme + field(isAuthorization ? 'TOKEN' : name, credential, isMarked);
  };
  const argument = (value: string, index: number, all: readonly string[]) => {
    const flag = all[index - 1] ?? '';
    if (/^--[\w-]+$/.test(flag) && !value.startsWith('-') && holdsSecret(flag, value))
      return move(flag, value);
    const [, name = '', separator = '', rest = ''] = /^([\w-]+)(=|: *(?!\/\/))(.+)$/s.exec(value) ?? [];
    // A header is capitalized or follows its flag, which tells it from a word like `auth:login`.
    const isNamed = separator === '=' || /^[A-Z]/.test(name) || flag === '--header' || flag === '-H';
    if (!isNamed || !looksSecret(name)) return inline(value);
    return name + separator + (separator === '=' ? field(name, rest) : header(rest, name));
  };

  const { url, api, openapi, query, headers, oauth, command, args, env } = definition;
  const clientSecret = oauth?.client_secret && field('CLIENT_SECRET', oauth.client_secret, true);
  return {
    definition: compact({
      ...definition,
      headers: headers && mapValues(headers, header),
      env: env && mapValues(env, (value, name) => field(name, value, marked.env?.includes(name))),
      oauth: oauth && compact({ ...oauth, client_secret: clientSecret }),
      query: query && mapValues(query, (value, name) => field(name, value, marked.query?.includes(name))),
      url: url && inline(url),
      api: api && inline(api),
      openapi: openapi && inline(openapi),
      command: command && inline(command),
      args: args?.map(argument),
    }),
    secrets,
  };
}

/** What a README writes where the user's own key belongs. */
export function isPlaceholder(value: string): boolean {
  return /^(<.*>|\[.*\]|\{\{.*\}\}|\.{3}|x{3,}|\*{3,}|(your|insert|enter|replace|paste)[ _-].*(key|token|secret|password|here|me))$/i.test(
    value,
  );
}

/** A definition that is safe to show. */
export function withoutSecrets(definition: Definition): Definition {
  return separateSecrets(definition).definition;
}

/** Undoes `separateSecrets` for the names given. */
export function inlineSecrets(definition: Definition, secrets: ReadonlyMap<string, string>): Definition {
  return mapStrings(definition, (text) =>
    text.replace(/\$\{secret:(\w+)\}/g, (reference, name: string) => secrets.get(name) ?? reference),
  );
}

/** A switch, a small number or a path is a setting, even under a name like `USE_AUTH` or `SSH_KEY`. */
function holdsSecret(name: string, value: string): boolean {
  const isSetting =
    /^(true|false|yes|no|on|off|none|\d{1,3}|(~|\.\.?|\/(home|Users|etc|var|opt|tmp|run))\/.*|[A-Z]:\\.*)$/i;
  return looksSecret(name) && !value.includes('${') && !isSetting.test(value);
}
