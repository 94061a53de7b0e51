// Other clients spell the same definition in many ways. This reads them all, wherever they turn up.
import type { z } from 'zod';
import { compact, isArray, isObject, type JsonObject, mapStrings, mapValues } from '#shared/json.ts';
import { type Definition, definitionSchema, milliseconds, oauthSchema } from '#shared/sources/definition.ts';
import { MAX_DEPTH } from './jsonc/jsonc.ts';

/** The keys that can hold each field. The first is ours. */
export const SPELLINGS: Partial<Record<string, readonly string[]>> = {
  transport: ['transport', 'type'],
  url: ['url', 'httpUrl', 'serverUrl', 'baseUrl', 'base_url'],
  command: ['command', 'executable'],
  env: ['env', 'environment'],
  headers: ['headers', 'http_headers'],
  env_allowlist: ['env_allowlist', 'env_vars'],
  client_id: ['client_id', 'clientId', 'CLIENT_ID'],
  client_secret: ['client_secret', 'clientSecret', 'CLIENT_SECRET'],
  scope: ['scope', 'scopes'],
  redirect_port: ['redirect_port', 'callbackPort'],
};

/** Other clients' keys that add to one of our fields, in a shape of their own. */
export const FEEDERS: Partial<Record<string, readonly string[]>> = {
  headers: ['bearer_token_env_var', 'bearerTokenEnv', 'bearerToken', 'env_http_headers'],
  oauth: ['auth', 'scopes', 'oauthScope', 'oauthClientId', 'oauthClientSecret'],
  startup_timeout_ms: ['startup_timeout_sec'],
};

const TRANSPORTS = new Map([
  ['streamablehttp', 'http'],
  ['local', 'stdio'],
  ['remote', undefined],
]);

const LOCATORS = ['command', 'url', 'folder', 'api'] as const;

const MAX_FAULTS = 3;

export const NO_LOCATOR = 'it has no "command", "url", "folder" or "api"';

export type ReadEntry =
  | { readonly definition: Definition }
  | {
      readonly fault: string;
      /** Enough to say what kind of source it is, and whether it is on. */ readonly usable?: Definition;
    };

/** Whether an entry says where a server is, and does not merely override another entry's fields. */
export function locatesServer(entry: unknown): boolean {
  return (
    isObject(entry) &&
    LOCATORS.some((field) => pick(entry, field) !== undefined && !isObject(pick(entry, field)))
  );
}

export function readEntry(entry: unknown): ReadEntry {
  if (!isObject(entry)) return { fault: 'it must be an object with a "command" or a "url"' };
  if (nestsTooDeep(entry))
    return { fault: `its variables' defaults are nested past the limit of ${MAX_DEPTH} levels` };
  const parsed = definitionSchema.safeParse(respell(entry));
  if (!parsed.success) {
    const sound = Object.entries(respell(entry)).filter(
      ([field]) => !parsed.error.issues.some(({ path }) => path[0] === field),
    );
    const nested = ['transport', 'command'].find((key) => isObject(entry[key]));
    return {
      usable: definitionSchema.parse(Object.fromEntries(sound)),
      fault: nested
        ? `what "${nested}" holds must stand one level up, beside it`
        : parsed.error.issues
            .flatMap(withinUnion)
            .slice(0, MAX_FAULTS)
            .map(({ path, message }) => `"${path.join('.')}" ${message}`)
            .join(', and '),
    };
  }
  const fault = locatesServer(entry) ? contradiction(parsed.data) : undefined;
  return fault ? { fault } : { definition: parsed.data };
}

/** For a field that is a flag or an object, and was given an object: what is wrong inside that. */
function withinUnion(issue: z.core.$ZodIssue): Pick<z.core.$ZodIssue, 'path' | 'message'>[] {
  const inner =
    issue.code === 'invalid_union' && issue.path.join() === 'sandbox' ? issue.errors.at(-1) : undefined;
  return inner?.map(({ path, message }) => ({ path: [...issue.path, ...path], message })) ?? [issue];
}

export function contradiction(definition: Definition): string | undefined {
  const { transport, command, url } = definition;
  const given = LOCATORS.filter((field) => definition[field] !== undefined);
  const builtIn = given.find((field) => field === 'folder' || field === 'api');
  if (builtIn && given.length > 1) return `it has both "${given.join('" and "')}"`;
  if (builtIn) return definition[builtIn]?.trim() ? undefined : `its "${builtIn}" is empty`;
  if (transport === 'stdio') return command?.trim() ? undefined : 'the transport stdio needs a "command"';
  if (transport) return url?.trim() ? undefined : `the transport ${transport} needs a "url"`;
  return (command ?? url)?.trim() ? undefined : `its "${command === undefined ? 'url' : 'command'}" is empty`;
}

function nestsTooDeep(entry: JsonObject): boolean {
  let deepest = 0;
  mapStrings(entry, (text) => {
    let depth = 0;
    for (const [brace] of text.includes('${') ? text.matchAll(/[{}]/g) : []) {
      depth = Math.max(0, depth + (brace === '{' ? 1 : -1));
      deepest = Math.max(deepest, depth);
    }
    return text;
  });
  return deepest > MAX_DEPTH;
}

function pick(entry: JsonObject, field: string): unknown {
  return (SPELLINGS[field] ?? [field]).map((key) => entry[key]).find((value) => value != null);
}

function respell(entry: JsonObject): JsonObject {
  const fields = mapValues(definitionSchema.shape, (_schema, field) => pick(entry, field));
  const [command, ...leadingArgs] = isArray(fields.command) ? fields.command : [fields.command];
  const args = fields.args ?? [];
  return compact({
    ...fields,
    transport:
      (fields.folder ?? fields.api) === undefined
        ? respellTransport(fields.transport ?? (entry.httpUrl == null ? undefined : 'http'))
        : undefined,
    command,
    args: leadingArgs.length > 0 && isArray(args) ? [...leadingArgs, ...args] : fields.args,
    env: isObject(fields.env) ? compact(fields.env) : fields.env,
    env_allowlist: isArray(fields.env_allowlist) ? fields.env_allowlist.map(nameOf) : fields.env_allowlist,
    headers: withVariableHeaders(fields.headers, entry),
    oauth: respellOAuth(entry),
    // Only an import reads VS Code's field of this name.
    sandbox: isSandboxOfVsCode(fields.sandbox) ? undefined : fields.sandbox,
    lifecycle: isLifecycleOfMcporter(fields.lifecycle) ? undefined : fields.lifecycle,
    enabled: fields.enabled ?? negate(entry.disabled),
    startup_timeout_ms: fields.startup_timeout_ms ?? inMilliseconds(entry.startup_timeout_sec, 1000),
  });
}

export function isSandboxOfVsCode(sandbox: unknown): sandbox is JsonObject {
  return isObject(sandbox) && ('filesystem' in sandbox || 'network' in sandbox);
}

/** Its field of this name is about its own daemon, and says nothing of how a server is to run here. */
function isLifecycleOfMcporter(lifecycle: unknown): boolean {
  return isObject(lifecycle) || lifecycle === 'keep-alive' || lifecycle === 'ephemeral';
}

/** A time in some unit, as a number or in quotes. Nothing if it is none that a timer can wait. */
export function inMilliseconds(amount: unknown, unit: number): number | undefined {
  if (typeof amount !== 'number' && typeof amount !== 'string') return undefined;
  return milliseconds.safeParse(Math.round(Number(amount) * unit)).data;
}

function respellTransport(transport: unknown): unknown {
  if (typeof transport !== 'string') return transport;
  const word = transport.toLowerCase().replace(/[-_\s]/g, '');
  return TRANSPORTS.has(word) ? TRANSPORTS.get(word) : word;
}

/** An item of a list of names can be an object that has one. */
export function nameOf(item: unknown): unknown {
  return isObject(item) ? item.name : item;
}

function negate(disabled: unknown): unknown {
  const parsed = definitionSchema.shape.enabled.safeParse(disabled);
  return parsed.data === undefined ? disabled : !parsed.data;
}

/** Codex and mcporter name a header's variable, or the token, in a field of its own. */
function withVariableHeaders(headers: unknown, entry: JsonObject): unknown {
  const reference = (name: unknown) => (typeof name === 'string' ? `\${${name}}` : undefined);
  const token = reference(entry.bearer_token_env_var ?? entry.bearerTokenEnv) ?? entry.bearerToken;
  const added = compact({
    ...(isObject(entry.env_http_headers) && mapValues(entry.env_http_headers, reference)),
    Authorization: typeof token === 'string' ? `Bearer ${token}` : undefined,
  });
  if (headers !== undefined && !isObject(headers)) return headers;
  return headers === undefined && Object.keys(added).length === 0
    ? undefined
    : compact({ ...added, ...headers });
}

function respellOAuth(entry: JsonObject): unknown {
  const given = entry.oauth ?? (isObject(entry.auth) ? entry.auth : undefined);
  if (given === false) return undefined;
  if (given !== undefined && given !== true && !isObject(given)) return given;

  const nested = isObject(given) ? given : {};
  const scope = pick(nested, 'scope') ?? entry.scopes ?? entry.oauthScope;
  const options = compact({
    ...mapValues(oauthSchema.shape, (_schema, field) => pick(nested, field)),
    client_id: pick(nested, 'client_id') ?? entry.oauthClientId,
    client_secret: pick(nested, 'client_secret') ?? entry.oauthClientSecret,
    scope: isArray(scope) ? scope.join(' ') : scope,
  });
  return given !== undefined || entry.auth === 'oauth' || Object.keys(options).length > 0
    ? options
    : undefined;
}
