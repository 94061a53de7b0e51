// The client under test. It is the product's own core: this file only writes the scenario's inputs into a
// config, plays a user who says yes, and calls the tools.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { explain } from '#shared/failure.ts';
import { isObject, mapValues } from '#shared/json.ts';
import { contentText } from '#shared/protocol/content.ts';
import { dataOf, fieldsOf } from '#shared/protocol/form.ts';
import type { Tool } from '#shared/protocol/tool.ts';
import type { OAuthOptions } from '#shared/sources/definition.ts';
import { createCore } from '../../electron/core/api/core.ts';
import { Session } from '../../electron/core/api/session.ts';

/** The address under which the suite expects a client's metadata document. It is never fetched. */
const CLIENT_METADATA_URL = 'https://conformance-test.local/client-metadata.json';
/** What a user sets to turn each extension on, by the start of its scenarios' names. */
const EXTENSIONS: Record<string, OAuthOptions> = {
  'auth/client-credentials': { grant: 'client_credentials' },
  'auth/enterprise': { grant: 'enterprise' },
  'auth/wif': { grant: 'workload_identity' },
  'auth/dpop': { dpop: true },
};
const SAMPLES: Partial<Record<string, unknown>> = { number: 2, integer: 2, boolean: true, string: 'text' };

const inputsSchema = z
  .object({
    client_id: z.string(),
    client_secret: z.string(),
    private_key_pem: z.string(),
    idp_issuer: z.string(),
    idp_client_id: z.string(),
    idp_id_token: z.string(),
    valid_jwt: z.string(),
    toolCalls: z.array(z.object({ name: z.string(), arguments: z.unknown() })),
  })
  .partial();
const { MCP_CONFORMANCE_CONTEXT: inputs = '{}', MCP_CONFORMANCE_SCENARIO: scenario = '' } = process.env;
const { toolCalls, private_key_pem, valid_jwt, ...client } = inputsSchema.parse(JSON.parse(inputs));

const home = mkdtempSync(join(tmpdir(), 'tributary-conformance-'));
const definition = {
  url: process.argv.at(-1),
  oauth: {
    ...client,
    private_key: private_key_pem,
    assertion: valid_jwt,
    client_metadata_url: CLIENT_METADATA_URL,
    ...Object.entries(EXTENSIONS).find(([name]) => scenario.startsWith(name))?.[1],
  },
};
writeFileSync(join(home, 'mcp.json'), JSON.stringify({ server: definition }));

const core = createCore({
  kind: 'command',
  env: { ...process.env, HOME: home, TRIBUTARY_HOME: home },
  commandLine: join(import.meta.dirname, '../../out/main/cli.js'),
  scriptWorker: join(import.meta.dirname, '../../electron/core/scripts/worker.ts'),
  modelProcess: join(import.meta.dirname, '../../electron/core/models/built-in/process/main.ts'),
  meaning: {
    thread: join(import.meta.dirname, '../../electron/core/meaning/thread/main.ts'),
    runtime: join(import.meta.dirname, '../../node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm'),
  },
  documents: {
    process: join(import.meta.dirname, '../../electron/core/documents/process/main.ts'),
    characterMaps: join(import.meta.dirname, '../../node_modules/pdfjs-dist/cmaps'),
  },
});
const { workspace, requester, signal } = new Session(core, {
  role: 'command',
  name: 'conformance',
  variables: core.variables,
  attended: true,
  // The suite's providers approve without a page, and redirect straight to the callback.
  showSignIn: ({ url }) => fetch(url).then(() => new Promise(() => undefined)),
});
core.events.on('inbox', () => {
  for (const asked of core.inbox.list(requester)) {
    const { question } = asked;
    const content =
      question.kind === 'form'
        ? {
            ...dataOf(fieldsOf(question.schema), {}, { partial: true }),
            ...requiredSamples(question.schema),
          }
        : undefined;
    core.inbox.settle(asked, { verdict: 'once', content });
  }
});

function requiredSamples(schema: Tool['inputSchema']): Record<string, string> {
  const required = z.array(z.string()).catch([]).parse(schema.required);
  const properties = Object.entries(isObject(schema.properties) ? schema.properties : {});
  const wanted = properties.filter(
    ([key, property]) => required.includes(key) && !(isObject(property) && 'default' in property),
  );
  return mapValues(
    Object.fromEntries(wanted),
    (property) => SAMPLES[isObject(property) ? String(property.type) : 'string'] as string,
  );
}

try {
  const source = workspace.roster.find('server');
  await source.connect().catch(() => undefined);
  for (let clicks = 0; clicks < 2 && source.status === 'needs_auth'; clicks++) {
    await workspace.roster.signIn(source);
    await source.connect().catch(() => undefined);
  }
  await source.connect();

  const offerSignIn = () => workspace.roster.signIn(source).then(() => new Promise<void>(() => undefined));
  const calls =
    toolCalls ??
    source.listing?.tools.map(({ name, inputSchema }) => ({ name, arguments: requiredSamples(inputSchema) }));
  for (const call of calls ?? []) {
    const outcome = await workspace.call('server', call.name, call.arguments, { signal, offerSignIn });
    console.log(call.name, outcome.kind === 'failed' ? explain(outcome.problem) : 'answered');
  }
  // A model that has a use for each skill, and reads all that it is pointed to.
  const guidance = await workspace.means.guidance();
  for (const { name } of scenario.includes('verify') ? guidance.all() : []) {
    const skill = (await guidance.load(name, undefined, { signal })).map(contentText).join();
    for (const file of /read_skill gives: (.*)/.exec(skill)?.[1]?.split(', ') ?? [])
      await guidance.load(name, file, { signal });
  }
} finally {
  await core.close();
  rmSync(home, { recursive: true });
}
