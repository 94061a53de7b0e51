import { describe, expect } from 'vitest';
import { GREETING, handmade, READ, saying, TRANSPORTS } from '#fixtures/handmade.ts';
import { openHost } from '#fixtures/host.ts';
import { imageContent, png } from '#fixtures/pictures.ts';
import { test } from '#fixtures/test.ts';

const reply =
  (fields) =>
  ({ id }) => ({ jsonrpc: '2.0', id, ...fields });
const result = (value) => reply({ result: value });
const words = (text, more) => ({ type: 'text', text, ...more });

async function setUp(world, transport, answers, intercept = undefined) {
  const server = await handmade(world, transport, answers, intercept);
  world.sources({ made: server.definition });
  const host = openHost(world);
  return { server, host, warnings: () => host.sources.find('made').server.warnings };
}

/** A reply to a call, what is read from it, and what the warning names. */
const CALLS = {
  'null for annotations': [
    result({ content: [words('fine', { annotations: null })] }),
    'fine',
    'content[0].annotations is null',
  ],
  'null for an error': [reply({ result: saying('fine'), error: null }), 'fine', 'error is null'],
  'null for three fields': [
    result({ ...saying('fine'), isError: null, structuredContent: null, _meta: null }),
    'fine',
    'structuredContent is null',
  ],
  '[] for an object': [result({ ...saying('fine'), _meta: [] }), 'fine', '_meta is []'],
  'a block of no known kind': [
    result({ content: [{ type: 'error', text: 'Account is closed' }, words('Sorry')] }),
    'Account is closed\nSorry',
    'content[0].type is "error"',
  ],
  'a block with no type': [result({ content: [{ text: 'fine' }] }), 'fine', 'content[0].type is missing'],
  'a number for text': [result({ content: [words(42)] }), '42', 'content[0].text is 42'],
  'an object for text': [result({ content: [words({ n: 1 })] }), '{"n":1}', 'content[0].text is an object'],
  'text for the content': [result({ content: 'fine' }), 'fine', 'content is "fine"'],
  'one block for the content': [result({ content: words('fine') }), 'fine', 'content is an object'],
  'a value for the result': [result('fine'), 'fine', 'result is "fine"'],
  'a picture with no bytes': [
    result({ content: [{ type: 'image', mimeType: 'image/png' }, words('fine')] }),
    '{"type":"image","mimeType":"image/png"}\nfine',
    'content[0].data is missing',
  ],
  'names in snake case': [
    result({ content: [], structured_content: { n: 1 } }),
    '{"n":1}',
    'structured_content was read',
  ],
  'names in Pascal case': [
    ({ id }) => ({ Jsonrpc: '2.0', Id: id, Result: { Content: [{ Type: 'text', Text: 'fine' }] } }),
    'fine',
    'Text was read as text',
  ],
  'no result around its fields': [reply(saying('fine')), 'fine', 'result is missing'],
  'base64 in pieces': [
    result({
      content: [
        {
          type: 'resource',
          resource: { uri: 'a://1', mimeType: 'text/plain', blob: btoa('fi') + btoa('ne') },
        },
      ],
    }),
    'fine',
    'not plain base64',
  ],
  'JSON in JSON': [
    ({ id }) => JSON.stringify(JSON.stringify({ jsonrpc: '2.0', id, result: saying('fine') })),
    'fine',
    'twice',
  ],
  'no jsonrpc': [({ id }) => ({ id, result: saying('fine') }), 'fine', 'jsonrpc is missing'],
  NaN: [
    ({ id }) => `{"jsonrpc":"2.0","id":${id},"result":{"structuredContent":{"mean":NaN},"content":[]}}`,
    '{"mean":null}',
    'NaN',
  ],
  'several lines': [
    ({ id }) => JSON.stringify({ jsonrpc: '2.0', id, result: { ...saying('fine'), _meta: null } }, null, 2),
    'fine',
    '_meta is null',
  ],
};

describe.each(TRANSPORTS)('over %s', (transport) => {
  test('a reply that is nearly right is read, with a warning beside the message as it came', async ({
    world,
  }) => {
    const { server, host } = await setUp(world, transport);
    for (const [name, [answer, read, named]] of Object.entries(CALLS)) {
      server.answers['tools/call'] = answer;
      expect.soft(await host.use('made', 'read'), name).toBe(read);
      const { body, repairs } = host.sources.find('made').server.traffic.after(0).at(-1);
      const sent = answer(JSON.parse(server.lastCall()));
      expect.soft(body, name).toBe(typeof sent === 'string' ? sent : JSON.stringify(sent));
      expect.soft(repairs.join(), name).toContain(named);
    }
    expect((await host.detail('made')).repairs).toContain(
      'In its answer to tools/call: content[0].annotations is null, not an object, so it was left out.',
    );
  });

  test('an error of any shape gives its words, and the connection stays', async ({ world }) => {
    const { server, host } = await setUp(world, transport);
    const errors = [
      'Closed',
      { message: 'Closed' },
      { code: 'E_CLOSED', message: 'Closed' },
      { code: 1, message: 'Closed', data: null },
    ];
    for (const error of errors) {
      server.answers['tools/call'] = reply({ error, result: null });
      expect(JSON.stringify(await host.use('made', 'read'))).toContain('Closed');
    }
    expect(server.heard.filter((text) => text.includes('"initialize"'))).toHaveLength(1);
  });

  test('a reply that cannot be used is refused as soon as it has come', async ({ world }) => {
    const { server, host } = await setUp(world, transport, {
      'tools/call': ({ id }) => `{"jsonrpc":"2.0","id":${id},"result":{"content":[{"text":"say "hi""}]}}`,
    });
    expect(await host.use('made', 'read')).toEqual({
      code: 'invalid_result',
      message: "The server's answer to tools/call cannot be used: it is not JSON.",
    });
    server.answers['tools/call'] = saying('fine');
    expect(await host.use('made', 'read')).toBe('fine');
  });

  test('a server in PHP, which writes [] for every empty object, is listed whole', async ({ world }) => {
    const nested = {
      type: 'object',
      properties: { filter: { type: 'object', properties: [] }, any: [] },
      required: null,
    };
    const { host, warnings } = await setUp(world, transport, {
      initialize: { ...GREETING, capabilities: { tools: [], logging: [] }, instructions: null },
      'tools/list': {
        tools: [
          { ...READ, inputSchema: { type: 'object', properties: [] }, description: null, outputSchema: null },
          { name: 'nested', inputSchema: nested, annotations: [] },
          { description: 'It has no name.' },
        ],
        nextCursor: null,
      },
    });
    expect(await host.use('made', 'read')).toBe('fine');
    expect(host.sources.find('made').listing.tools.map(({ inputSchema }) => inputSchema)).toEqual([
      { type: 'object', properties: {} },
      { type: 'object', properties: { filter: { type: 'object', properties: {} }, any: {} } },
    ]);
    expect(warnings()).toContain('A tool with no name was left out: tools[2].name is missing.');
  });

  test('what a server has and does not declare is listed', async ({ world }) => {
    const { host, warnings } = await setUp(world, transport, {
      initialize: { ...GREETING, capabilities: {} },
      'prompts/list': { prompts: [{ name: 'plan' }] },
    });
    expect(await host.use('made', 'read')).toBe('fine');
    expect(host.sources.find('made').listing.offers).toEqual({ prompts: true, resources: false });
    expect(warnings()).toContain('It has tools, but does not declare that capability.');
  });

  test('a flawless server gets no warning', async ({ world }) => {
    const { host, warnings } = await setUp(world, transport, {
      'tools/call': { content: [imageContent(png(1))] },
    });
    expect(await host.use('made', 'read')).toBe('[image: image/png]');
    expect(warnings()).toEqual([]);
  });
});

test.for([
  { ...saying('Failed'), is_error: true },
  { ...saying('Failed'), IsError: 'yes' },
  { content: [], error: 'Failed' },
])('the result %j does not pass for a success', async (given, { world }) => {
  const { host } = await setUp(world, 'http', { 'tools/call': given });
  const { result: read } = await host.call('made', 'read', {}, { signal: new AbortController().signal });
  expect(read).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('Failed') }] });
});

test.for([
  ['with no indentation', (text) => JSON.stringify(JSON.parse(text), null, 1).replace(/^ +/gm, ''), 'fine'],
  ['over two lines', (text) => text.replace(',"result"', ',\n "result"'), 'fine'],
  ['after a log line that leaves a brace open', (text) => `Working on {"a": 1... ${text}`, 'fine'],
  ["as Python's print does", (text) => text.replaceAll('"', "'"), { code: 'invalid_result' }],
])('a reply that is printed %s is not waited for', async ([, print, outcome], { world }) => {
  const answer = ({ id }) => print(JSON.stringify({ jsonrpc: '2.0', id, result: saying('fine') }));
  const { host } = await setUp(world, 'stdio', { 'tools/call': answer });
  expect([await host.use('made', 'read')]).toMatchObject([outcome]);
});

test('a reply in a response that is left open is read', async ({ world }) => {
  const intercept = (_request, response, body) =>
    body?.method === 'tools/call' && response.write(`${JSON.stringify(result(saying('fine'))(body))}\n`);
  expect(await (await setUp(world, 'http', {}, intercept)).host.use('made', 'read')).toBe('fine');
});

test.for([
  [
    500,
    'application/json',
    ({ id }) => JSON.stringify({ jsonrpc: '2.0', id, error: { code: 1, message: 'It is closed' } }),
  ],
  [
    200,
    'application/json',
    ({ id }) =>
      JSON.stringify({
        jsonrpc: '2.0',
        id,
        error: { code: 1, message: 'No', data: { why: 'It is closed' } },
      }),
  ],
  [
    200,
    'application/json',
    ({ id }) => JSON.stringify({ jsonrpc: '2.0', id, error: true, message: 'It is closed' }),
  ],
  [422, 'application/json', () => '{"detail":[{"type":"missing","loc":["body"],"msg":"It is closed"}]}'],
  [200, 'text/html', () => '<b>Fatal error</b>: It is closed'],
  [200, 'text/event-stream', () => 'event: error\ndata: {"message":"It is closed"}\n\n'],
])(
  "a write that fails with %i in %s is explained in the server's words (%#)",
  async ([status, type, text], { world }) => {
    const intercept = (_request, response, body) =>
      body?.method === 'tools/call' && response.writeHead(status, { 'content-type': type }).end(text(body));
    const { host } = await setUp(
      world,
      'http',
      { 'tools/list': { tools: [{ ...READ, annotations: {} }] } },
      intercept,
    );
    expect((await host.use('made', 'read')).detail).toMatch(/^(?!.*(URL|"loc"|web page)).*It is closed/);
  },
);

test.for([[[READ]], [{ tools: { read: { parameters: { type: 'object' } } } }]])(
  'the tools in %j are listed',
  async ([listed], { world }) => {
    expect(await (await setUp(world, 'http', { 'tools/list': listed })).host.use('made', 'read')).toBe(
      'fine',
    );
  },
);

test('a hint that is not plainly true lets nothing run unasked', async ({ world }) => {
  const tools = [{ ...READ, annotations: { readOnlyHint: 'true' } }];
  const { host } = await setUp(world, 'http', { 'tools/list': { tools } });
  await host.settled('made');
  expect(host.sources.find('made').listing.tools[0].annotations).toEqual({});
});

test.for(['http', 'sse'])(
  "over %s, a load balancer's cookie goes back to that source alone",
  async (transport, { world }) => {
    let machines = 0;
    const balancer = ({ method, headers }, response, body) => {
      const opens = transport === 'sse' ? method === 'GET' : body?.method === 'initialize';
      if (opens && !headers.cookie)
        response.setHeader('set-cookie', [`lb=${++machines}; Path=/; HttpOnly`, 'far=1; Domain=example.com']);
      else if (!/^lb=\d$/.test(headers.cookie)) return response.writeHead(404).end();
      return false;
    };
    const balanced = async () => (await handmade(world, transport, {}, balancer)).definition;
    world.sources({ one: await balanced(), two: await balanced() });
    const host = openHost(world);
    expect([await host.use('one', 'read'), await host.use('two', 'read'), machines]).toEqual([
      'fine',
      'fine',
      2,
    ]);
    expect(world.filesHolding(['lb=1'])).toEqual([]);
  },
);
