import { z } from 'zod';
import { DEFAULT_IDLE_TIMEOUT_MS } from '../limits.ts';
import { HOST } from './host.ts';

/** People write `5432` and `true` where a string belongs. */
const text = z
  .union([z.string(), z.number(), z.boolean()], { error: 'must be text' })
  .transform((value) => String(value));
const texts = z.array(text, { error: 'must be a list' });
const textMap = z.record(z.string(), text, { error: 'must map names to text' });

/** And the reverse: `"false"` and `"5000"`. */
export const flag = z.union([z.boolean(), z.stringbool()], { error: 'must be true or false' });

export function wholeNumber(max: number) {
  const error = `must be a whole number from 1 to ${max.toLocaleString('en')}`;
  const digits = z
    .string()
    .regex(/^\d+(\.\d+)?([eE]\+?\d+)?$/, { error })
    .transform(Number);
  return z
    .union([z.number(), digits], { error })
    .pipe(z.int({ error }).min(1, { error }).max(max, { error }));
}

/** The longest that a timer can wait. */
export const milliseconds = wholeNumber(2 ** 31 - 1);

export const transportSchema = z.enum(['http', 'sse', 'stdio'], { error: 'must be http, sse or stdio' });

export const lifecycleSchema = z.enum(['always', 'on_demand'], { error: 'must be always or on_demand' });

export const grantSchema = z.enum(
  ['authorization_code', 'client_credentials', 'enterprise', 'workload_identity'],
  { error: 'must be authorization_code, client_credentials, enterprise or workload_identity' },
);

export const oauthSchema = z
  .object(
    {
      client_id: text.describe('A client that you registered with the provider.'),
      client_secret: text.describe('Its secret, usually ${secret:NAME}.'),
      scope: text.describe('Scopes to ask for, separated by spaces.'),
      redirect_port: wholeNumber(65535).describe('The loopback port of the redirect URL.'),
      redirect_uri: text.describe('The whole redirect URL: any http address on this computer.'),
      client_metadata_url: text.describe('The https URL of a client metadata document.'),
      issuer: text.describe(
        "The one other issuer that the provider's metadata may give, or the provider of a server that names none.",
      ),
      resource: text.describe("The one other resource that the server's metadata may give."),
      params: textMap.describe('More parameters for the authorization request.'),
      offline_access: flag.describe('With false, that scope is never added.'),
      grant: grantSchema.describe('How tokens are got. Default authorization_code, in which you sign in.'),
      private_key: text.describe(
        "The client's key in PEM form, usually ${secret:NAME}, in place of a secret.",
      ),
      key_id: text.describe('The id under which the provider knows that key.'),
      dpop: flag.describe('With true, tokens are bound to a key in the keychain.'),
      idp_issuer: text.describe("For the enterprise grant: the issuer of your organization's provider."),
      idp_client_id: text.describe("Tributary's client at that provider."),
      idp_client_secret: text.describe('Its secret, usually ${secret:NAME}.'),
      idp_id_token: text.describe('An ID token from that provider, usually ${NAME}, in place of signing in.'),
      assertion: text.describe("For workload identity: the platform's JWT, usually ${NAME}."),
      assertion_file: text.describe('Or the file in which the platform keeps that JWT current.'),
    },
    { error: 'must be an object' },
  )
  .partial();

/** The fields of `oauth` whose values are always secrets. */
export const OAUTH_SECRETS = [
  'client_secret',
  'private_key',
  'idp_client_secret',
  'idp_id_token',
  'assertion',
] as const;

const clientCertificateSchema = z.object(
  {
    cert: text.describe('Its file, in PEM or PKCS #12 form.'),
    key: text.describe("The key's PEM file, if the certificate's file does not hold the key.").optional(),
    passphrase: text.describe("The key's passphrase, usually ${secret:NAME}.").optional(),
  },
  { error: 'must be an object with a "cert"' },
);

const host = z.string().refine((name) => HOST.test(name) || name.includes('${'), {
  error: 'must be a host, such as example.com, *.example.com or localhost:5432',
});

/** A misspelt field would leave open what was meant to be shut, so none is passed over. */
const sandboxSchema = z
  .strictObject(
    {
      read: texts.describe('Files and folders that it may read.'),
      write: texts.describe('Those that it may also change.'),
      named: flag.describe(
        'Whether it gets the paths in its arguments and variables. Default: if neither list is there.',
      ),
      hosts: z.array(host, { error: 'must be a list' }).describe('The only hosts that it may reach.'),
    },
    { error: 'must be true, or an object with only "read", "write", "named" and "hosts"' },
  )
  .partial();

const installedSchema = z.object({
  from: z.enum(['registry', 'file']).describe('Only what came from the registry is offered newer versions.'),
  name: z.string().describe('The name under which it is published.'),
  version: z.string(),
  folder: z
    .string()
    .regex(/^[\w-]+$/)
    .describe("Its folder under installs/ in Tributary's home."),
  bundle: z
    .boolean()
    .describe('Whether that holds its code. The command node is then our own runtime.')
    .optional(),
});

/** One entry of a sources file. Without `command`, `url`, `folder` or `api` it only overrides a lower one. */
export const definitionSchema = z
  .object({
    transport: transportSchema.describe('Without it, a command is stdio, and a URL is HTTP and then SSE.'),
    url: text.describe('The address of a remote server.'),
    headers: textMap.describe('Sent with every request.'),
    oauth: oauthSchema.describe('How to sign in, where discovery is not enough.'),
    client_certificate: clientCertificateSchema.describe('Shown to a server that asks for one.'),
    command: text.describe('The program that runs a local server.'),
    args: texts.describe('Its arguments.'),
    cwd: text.describe('Its working folder.'),
    env: textMap.describe('Variables to set for it.'),
    env_allowlist: texts.describe('Names or globs of your own variables to pass on to it.'),
    sandbox: z
      .union([flag, sandboxSchema], { error: 'must be true or an object' })
      .describe('Confines a local server to the files and hosts that it is given.'),
    not_secret: texts.describe('Variables, headers and parameters whose values only look like secrets.'),
    folder: text.describe('A local folder to serve.'),
    writable: flag.describe('Whether files in that folder can be written.'),
    api: text.describe('The base URL of a REST API.'),
    openapi: text.describe("The file or URL of that API's OpenAPI document."),
    query: textMap.describe('Query parameters sent with every request to that API.'),
    sensitive_tools: texts.describe('Names or globs of tools that always ask.'),
    roots: flag.describe('With false, the server is not told which project is open.'),
    enabled: flag.describe('A disabled source is not started.'),
    description: text.describe('What the source is for.'),
    // Another client may use the word for something else.
    installed: installedSchema
      .optional()
      .catch(undefined)
      .describe('Written by an install: what it was installed from.'),
    startup_timeout_ms: milliseconds.describe('How long it may take to list its tools. Default 120000.'),
    call_timeout_ms: milliseconds.describe('How long a call may be silent, in place of mcp.callTimeoutMs.'),
    lifecycle: lifecycleSchema.describe(
      'With on_demand, it starts when it is needed and sleeps when it is idle. Default: mcp.lifecycle.',
    ),
    idle_timeout_ms: milliseconds.describe(
      `How long an on_demand source may go unused before it sleeps. Default ${DEFAULT_IDLE_TIMEOUT_MS}.`,
    ),
  })
  .partial();

export type Transport = z.infer<typeof transportSchema>;
export type Lifecycle = z.infer<typeof lifecycleSchema>;
export type Definition = Readonly<z.output<typeof definitionSchema>>;
export type OAuthOptions = NonNullable<Definition['oauth']>;

/** What a source is: a server on one of the transports, or one of those that run inside Tributary. */
export const kindSchema = z.enum(['http', 'sse', 'stdio', 'folder', 'api', 'docs']);

export type Kind = z.infer<typeof kindSchema>;

export function kindOf({ transport, command, url, folder, api }: Definition): Exclude<Kind, 'docs'> {
  if (command === undefined && url === undefined && (folder ?? api) !== undefined)
    return api === undefined ? 'folder' : 'api';
  return transport ?? (command === undefined ? 'http' : 'stdio');
}

/** The `Authorization` header's name as the definition spells it. */
export function authorizationHeader({ headers = {} }: Definition): string | undefined {
  return Object.keys(headers).find((name) => name.toLowerCase() === 'authorization');
}
