// What servers in use are known to do, from public reports about other hosts.
import { createGzip, gzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { GREETING, handmade, READ, saying } from '#fixtures/handmade.ts';
import { openHost } from '#fixtures/host.ts';
import { png } from '#fixtures/pictures.ts';
import { test } from '#fixtures/test.ts';
import { sendJson } from '#fixtures/world.ts';

const EVENTS = { 'content-type': 'text/event-stream' };
const fine = (id) => JSON.stringify({ jsonrpc: '2.0', id, result: saying('fine') });
const isCall = (body) => body?.method === 'tools/call';
const isNotification = (body) => body?.method?.startsWith('notifications/');
const takesGzip = ({ headers }) => headers['accept-encoding'].includes('gzip');
const failure = (id, code, message) => ({ jsonrpc: '2.0', id, error: { code, message } });
const UNKNOWN_TOOL = [-32602, 'Unknown or missing tool.'];
const refusingMeta =
  (error) =>
  ({ id, params }) =>
    params._meta ? failure(id, ...error) : fine(id);

async function setUp(world, transport, answers, intercept = undefined) {
  const server = await handmade(world, transport, answers, intercept);
  world.sources({ made: server.definition });
  const host = openHost(world);
  const { signal } = new AbortController();
  return { server, host, call: (args = {}) => host.call('made', 'read', args, { signal }) };
}

/** The transport, the answers, and what intercepts its HTTP requests. */
const HARMLESS = {
  'answers a notification with 200 and a body': [
    'http',
    {},
    (_request, response, body) => isNotification(body) && (sendJson(response, 200, { ok: true }), true),
  ],
  'answers a notification with 204': [
    'http',
    {},
    (_request, response, body) => isNotification(body) && response.writeHead(204).end(),
  ],
  'answers a GET with 404': [
    'http',
    {},
    ({ method }, response) => method === 'GET' && response.writeHead(404).end(),
  ],
  'answers a GET with 400': [
    'http',
    {},
    ({ method }, response) => method === 'GET' && response.writeHead(400).end(),
  ],
  'ends the stream of a GET at once': [
    'http',
    {},
    ({ method }, response) => method === 'GET' && response.writeHead(200, EVENTS).end(),
  ],
  'redirects to its inner port for a slash': [
    'http',
    {},
    ({ url }, response) =>
      url === '/mcp' && response.writeHead(301, { location: 'http://127.0.0.1:1/mcp/' }).end(),
  ],
  'gives a compressed answer the length of the plain one': [
    'http',
    {},
    (request, response, body) =>
      isCall(body) &&
      takesGzip(request) &&
      response
        .writeHead(200, { 'content-encoding': 'gzip', 'content-length': 2000, connection: 'close' })
        .end(gzipSync(fine(body.id).padEnd(2000))),
  ],
  'holds its events back to compress them': [
    'sse',
    {},
    (request, response, _body, server) => {
      if (request.method !== 'GET' || !takesGzip(request)) return false;
      server.stream = createGzip();
      server.stream.write('event: endpoint\ndata: /messages\n\n');
      return server.stream.pipe(response.writeHead(200, { ...EVENTS, 'content-encoding': 'gzip' }));
    },
  ],
  'answers a ping with an error': ['http', { ping: undefined }],
  'gives a numeric id back as text': ['stdio', { 'tools/call': ({ id }) => fine(String(id)) }],
  'refuses a revision that it does not know': [
    'stdio',
    {
      initialize: ({ id, params: { protocolVersion } }) =>
        protocolVersion === '2025-03-26'
          ? { jsonrpc: '2.0', id, result: { ...GREETING, protocolVersion } }
          : failure(id, -32602, 'Unsupported protocol version'),
    },
  ],
  'refuses a capability that its revision lacks': [
    'http',
    {
      initialize: ({ id, params }) =>
        params.capabilities.elicitation.form
          ? failure(id, -32603, 'Unrecognized field "form", not marked as ignorable')
          : { jsonrpc: '2.0', id, result: GREETING },
    },
  ],
  'declares logging, and answers the request for it with 400': [
    'http',
    { initialize: { ...GREETING, capabilities: { tools: {}, logging: {} } } },
    (_request, response, body) => body?.method === 'logging/setLevel' && response.writeHead(400).end(),
  ],
  'refuses _meta in a call, and names another cause': ['stdio', { 'tools/call': refusingMeta(UNKNOWN_TOOL) }],
  'refuses _meta in a call with HTTP 400': [
    'http',
    {},
    (_request, response, body) =>
      isCall(body) && body.params._meta && (sendJson(response, 400, failure(body.id, ...UNKNOWN_TOOL)), true),
  ],
  'refers to a definition that its schema lacks': [
    'stdio',
    { 'tools/list': { tools: [{ ...READ, outputSchema: { type: 'object', $ref: '#/$defs/Gone' } }] } },
  ],
  'names a revision that never was': ['stdio', { initialize: { ...GREETING, protocolVersion: '1.0' } }],
  'sends no Content-Type': [
    'http',
    {},
    (_request, response, body) => isCall(body) && response.end(fine(body.id)),
  ],
  'leaves the blank line off an event': [
    'http',
    {},
    (_request, response, body) =>
      isCall(body) && response.writeHead(200, EVENTS).end(`data: ${fine(body.id)}\n`),
  ],
  'names its inner address for messages': [
    'sse',
    {},
    ({ method }, response, _body, server) => {
      if (method !== 'GET') return false;
      server.stream = response.writeHead(200, EVENTS);
      return response.write('event: endpoint\ndata: http://127.0.0.1:1/messages\n\n');
    },
  ],
  'ends its list with an empty cursor': [
    'stdio',
    {
      'tools/list': ({ id, params }) =>
        params?.cursor === ''
          ? failure(id, -32602, 'Invalid cursor')
          : { jsonrpc: '2.0', id, result: { tools: [READ], nextCursor: '' } },
    },
  ],
  'writes its schemas in draft 7': [
    'stdio',
    {
      'tools/list': {
        tools: [
          { ...READ, inputSchema: { $schema: 'http://json-schema.org/draft-07/schema#', type: 'object' } },
        ],
      },
    },
  ],
};

describe('a server works though it', () => {
  test.for(Object.keys(HARMLESS))('%s', async (habit, { world }) => {
    const { host, server } = await setUp(world, ...HARMLESS[habit]);
    expect(await host.use('made', 'read')).toBe('fine');
    const greetings = () => server.heard.filter((text) => text.includes('"initialize"')).length;
    const before = greetings();
    await (await host.sources.find('made').connect()).check();
    expect([await host.use('made', 'read'), greetings()]).toEqual(['fine', before]);
  });

  test.for(['/api', '/api/v1'])(
    'does not know that a proxy serves it under %s',
    async (prefix, { world }) => {
      const { origin } = await handmade(
        world,
        'sse',
        {},
        ({ method, url }, response) =>
          method === 'POST' && url !== `${prefix}/messages` && response.writeHead(404).end(),
      );
      world.sources({ made: { url: `${origin}/api/v1/sse` } });
      expect(await openHost(world).use('made', 'read')).toBe('fine');
    },
  );

  test.for(['sse', 'http'])(
    'is not ready at once after the handshake, over %s',
    async (transport, { world }) => {
      let refusals = 2;
      const { host } = await setUp(world, transport, {
        'tools/list': ({ id }) =>
          refusals-- > 0
            ? failure(id, -32602, 'Invalid request parameters')
            : { jsonrpc: '2.0', id, result: { tools: [READ] } },
      });
      expect(await host.use('made', 'read')).toBe('fine');
      expect(JSON.stringify((await host.detail('made')).repairs)).toContain('for a moment');
    },
  );

  test.for([401, 403])('is behind a gateway that answers the probe with %i', async (status, { world }) => {
    const { definition } = await handmade(
      world,
      'http',
      {},
      (_request, response, body) => body?.method === 'server/discover' && response.writeHead(status).end(),
    );
    world.sources({ made: { ...definition, headers: { Authorization: 'Bearer a-good-key' } } });
    expect(await openHost(world).use('made', 'read')).toBe('fine');
  });

  test('says under 200 that it has forgotten the session', async ({ world }) => {
    let session = 1;
    const { host } = await setUp(world, 'http', {}, ({ headers }, response, body) => {
      if (body?.method === 'initialize') response.setHeader('mcp-session-id', session);
      if (!isCall(body) || headers['mcp-session-id'] === String(session)) return false;
      return (sendJson(response, 200, failure(body.id, -32002, 'Server not initialized')), true);
    });
    expect(await host.use('made', 'read')).toBe('fine');
    session++;
    expect(await host.use('made', 'read')).toBe('fine');
  });

  test('frames its output with Content-Length', async ({ world }) => {
    const { host, server } = await setUp(world, 'stdio', {
      'tools/call': ({ id }) =>
        void server.socket.write(`Content-Length: ${fine(id).length}\r\n\r\n${fine(id)}`),
    });
    expect([await host.use('made', 'read'), await host.use('made', 'read')]).toEqual(['fine', 'fine']);
  });

  test('has resources, and does not know the request for templates', async ({ world }) => {
    const { host } = await setUp(world, 'stdio', {
      initialize: { ...GREETING, capabilities: { tools: {}, resources: {} } },
      'resources/list': { resources: [{ uri: 'note://1', name: 'One' }] },
    });
    const { resources, warnings } = await host.sources.find('made').library.resources();
    expect([resources.length, warnings]).toEqual([1, []]);
  });

  test('breaks its own output schema', async ({ world }) => {
    const outputSchema = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
    const { call } = await setUp(world, 'stdio', {
      'tools/list': { tools: [{ ...READ, outputSchema }] },
      'tools/call': { ...saying('fine'), structuredContent: { n: null } },
    });
    expect(await call()).toMatchObject({ result: saying('fine'), warning: expect.stringContaining('n') });
  });

  test('cuts a character in half', async ({ world }) => {
    const { host } = await setUp(world, 'stdio', { 'tools/call': saying('Done 🎉 🎉'.slice(0, -1)) });
    expect(await host.use('made', 'read')).toBe('Done 🎉 \uFFFD');
  });

  test('calls a PNG a JPEG', async ({ world }) => {
    const { call } = await setUp(world, 'stdio', {
      'tools/call': { content: [{ type: 'image', data: png(2), mimeType: 'image/jpeg' }] },
    });
    expect((await call()).result.content).toEqual([{ type: 'image', data: png(2), mimeType: 'image/png' }]);
  });

  test.for(['stdio', 'http'])('gives an error no id, over %s', async (transport, { world }) => {
    const { host } = await setUp(world, transport, {
      'tools/call': () => failure(null, -32603, 'Out of seats'),
    });
    expect(JSON.stringify(await host.use('made', 'read'))).toContain('Out of seats');
  });
});

describe('a write that is refused for its _meta', () => {
  async function setUpWriter(world, error) {
    const { server, host } = await setUp(world, 'stdio', {
      'tools/list': { tools: [{ ...READ, annotations: {} }] },
      'tools/call': refusingMeta(error),
    });
    const calls = () => server.heard.map((text) => JSON.parse(text)).filter(isCall);
    return { host, withMeta: () => calls().map(({ params }) => '_meta' in params) };
  }

  test('is sent again if the server says so, and later ones go without', async ({ world }) => {
    const { host, withMeta } = await setUpWriter(world, [-32603, 'Unrecognized field "_meta"']);
    expect([await host.use('made', 'read'), await host.use('made', 'read')]).toEqual(['fine', 'fine']);
    expect(withMeta()).toEqual([true, false, false]);
    expect(JSON.stringify((await host.detail('made')).repairs)).toContain('progress');
  });

  test('is otherwise left for its caller to repeat, since it may have run', async ({ world }) => {
    const { host, withMeta } = await setUpWriter(world, UNKNOWN_TOOL);
    expect(JSON.stringify(await host.use('made', 'read'))).toContain('Unknown or missing tool');
    expect(withMeta()).toEqual([true]);
    expect([await host.use('made', 'read'), await host.use('made', 'read', { n: 1 })]).toEqual([
      'fine',
      'fine',
    ]);
    expect(withMeta()).toEqual([true, false, false]);
  });
});
