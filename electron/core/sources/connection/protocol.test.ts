import { pathToFileURL } from 'node:url';
import { describe, expect, vi } from 'vitest';
import { onTerminal, runCli } from '#fixtures/cli.ts';
import { openHost } from '#fixtures/host.ts';
import { askFor, ERAS, remoteLibrary } from '#fixtures/library.ts';
import { quoteResult, startModel } from '#fixtures/model.ts';
import { EVERYTHING, localLab, remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { sendJson } from '#fixtures/world.ts';
import { diagnosticsOf, trafficOf } from '../../setup/diagnostics.ts';

const BY_USER = { signal: new AbortController().signal };
const NAME = askFor(
  {
    name: { type: 'string', minLength: 2 },
    mail: { type: 'string', format: 'email', default: 'removed@example.com' },
  },
  ['name'],
);
const SAMPLE = {
  method: 'sampling/createMessage',
  params: {
    systemPrompt: 'Be brief.',
    maxTokens: 1e6,
    messages: [{ role: 'user', content: { type: 'text', text: 'Name a river.' } }],
  },
};
const visit = (url) => ({
  method: 'elicitation/create',
  params: { mode: 'url', message: 'Go', url, elicitationId: 'e' },
});

async function nextQuestion({ inbox }, count = 1) {
  await expect.poll(inbox.list).toHaveLength(count);
  return inbox.list()[0];
}

describe.for(ERAS)('on %s', (revision) => {
  async function setUp(world, { shelf, definition, ...ports } = {}) {
    const library = await remoteLibrary(world, revision, shelf);
    world.sources({ lib: { url: library.url, ...definition } });
    const host = openHost(world, ports);
    await host.settled('lib');
    const source = host.sources.find('lib');
    expect(source.server.connection.server.revision).toBe(revision);
    const ask = (request, times) => host.use('lib', 'ask', { request, times });
    return { library, host, source, ask };
  }

  test('a question is checked, and the wait for its answer counts towards no limit', async ({ world }) => {
    const { host, ask } = await setUp(world);
    world.settings({ mcp: { callTimeoutMs: 10_000, maxCallMs: 10_000 } });
    host.config.reload();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'], shouldAdvanceTime: true });
    world.defer(() => vi.useRealTimers());
    const result = ask(NAME);
    const { id, source, question } = await nextQuestion(host);
    expect([source.name, question.message]).toEqual(['lib', 'Who are you?']);
    for (const [content, field] of [
      [{}, 'name'],
      [{ name: 'x' }, 'name'],
      [{ name: 'Ada', mail: 'no' }, 'mail'],
    ])
      await expect(host.inbox.answer(id, { verdict: 'once', content })).rejects.toMatchObject({
        problem: { field },
      });
    await vi.advanceTimersByTimeAsync(10_100);
    await host.inbox.answer(id, { verdict: 'once', content: { name: 'Ada' } });
    expect(JSON.parse(await result)).toEqual([{ action: 'accept', content: { name: 'Ada' } }]);
  });

  test('a question is declined with nobody to ask', async ({ world }) => {
    await setUp(world);
    const { stdout } = await runCli(world, ['call', 'lib', 'ask', JSON.stringify({ request: NAME })]);
    expect(JSON.parse(stdout)).toEqual([{ action: 'decline' }]);
  });

  test("each chat gets its own call's question, and Stop withdraws it", async ({ world }) => {
    const model = await startModel(world);
    const { host } = await setUp(world);
    const chats = [];
    for (const message of ['first', 'second']) {
      model.script({
        calls: [
          { name: 'mcp__lib__ask', args: { request: { ...NAME, params: { ...NAME.params, message } } } },
        ],
      });
      chats.push(await host.say('Go'));
      await nextQuestion(host, chats.length);
    }
    const open = () => host.inbox.list().map(({ chatId, question }) => [chatId, question.message]);
    expect(open()).toEqual([
      [chats[0].chatId, 'first'],
      [chats[1].chatId, 'second'],
    ]);
    chats[0].run.stop();
    await expect.poll(open).toEqual([[chats[1].chatId, 'second']]);
  });

  test('an address is opened only on consent, and only if it is on the web', async ({ world }) => {
    const { host, ask } = await setUp(world);
    for (const [verdict, action, opened] of [
      ['deny', 'decline', []],
      ['once', 'accept', ['https://xn--pple-43d.example/pay']],
    ]) {
      const result = ask(visit('https://аpple.example/pay'));
      await host.inbox.answer((await nextQuestion(host)).id, { verdict });
      expect([JSON.parse(await result), host.opened]).toEqual([[{ action }], opened]);
    }
    expect(JSON.stringify(await ask(visit('file:///etc/passwd')))).toContain('Only an http or https address');
    expect(host.status('lib')).toBe('connected');
  });

  test('sampling asks in Execute too, is capped, and sees nothing of the chat', async ({ world }) => {
    const model = await startModel(world);
    const { host, ask } = await setUp(world);
    model.script(
      { calls: [{ name: 'mcp__lib__ask', args: { request: SAMPLE } }] },
      { text: 'The Nile.' },
      quoteResult,
    );
    const chat = await host.say('My private words');
    const { id, question } = await nextQuestion(host);
    expect([question, model.requests.length]).toMatchObject([
      { kind: 'sampling', maxTokens: 4096, system: 'Be brief.' },
      1,
    ]);
    await host.inbox.answer(id, { verdict: 'once' });
    await chat.done;
    expect(model.requests[1].body).toMatchObject({
      max_tokens: 4096,
      messages: [{ content: 'Be brief.' }, { content: 'Name a river.' }],
    });
    expect([model.requests[1].tools, chat.answer()]).toEqual([[], expect.stringContaining('The Nile.')]);

    const refused = ask(SAMPLE);
    await host.inbox.answer((await nextQuestion(host)).id, { verdict: 'deny' });
    expect([JSON.stringify(await refused), model.requests.length]).toEqual([
      expect.stringContaining('The user declined'),
      3,
    ]);
    expect(
      host.activity
        .page()
        .calls.filter(({ tool }) => tool.startsWith('sampling'))
        .map(({ outcome }) => outcome),
    ).toEqual(['denied', 'ok']);
  });

  test.for(['openai-compatible', 'openai', 'anthropic', 'google'])(
    "with %s, sampling offers a server's own tools, which the server runs",
    async (provider, { world }) => {
      const model = await startModel(world, { provider });
      const { ask } = await setUp(world, { askUser: () => ({ verdict: 'once' }) });
      const tools = [
        { name: 'maps/look.up', inputSchema: { type: 'object', properties: { river: { type: 'string' } } } },
      ];
      const sample = async (...more) => {
        const params = { ...SAMPLE.params, tools, messages: [...SAMPLE.params.messages, ...more] };
        return JSON.parse(await ask({ ...SAMPLE, params }))[0];
      };
      model.script(({ tools: [{ name }] }) => ({ calls: [{ name, args: { river: 'Nile' } }] }), quoteResult);

      const { content, stopReason } = await sample();
      expect([stopReason, content]).toMatchObject([
        'toolUse',
        [{ type: 'tool_use', name: 'maps/look.up', input: { river: 'Nile' } }],
      ]);
      const result = {
        type: 'tool_result',
        toolUseId: content[0].id,
        content: [{ type: 'text', text: 'In Egypt' }],
      };
      expect(
        (await sample({ role: 'assistant', content }, { role: 'user', content: [result] })).content.text,
      ).toContain('In Egypt');
      expect([model.refusals, model.requests[0].tools.length]).toEqual([[], 1]);
    },
  );

  test('the roots are the open project, unless the source is not to be told', async ({ world }) => {
    const { host, ask, library } = await setUp(world);
    const roots = async () => JSON.parse(await ask({ method: 'roots/list' }))[0].roots;
    expect(await roots()).toEqual([]);
    world.write('my #1 project/a', '');
    await host.openProject(`${world.userHome}/my #1 project`);
    expect(await roots()).toEqual([
      { name: 'my #1 project', uri: pathToFileURL(`${world.userHome}/my #1 project`).href },
    ]);

    world.sources({ lib: { url: library.url, roots: false } });
    host.config.reload();
    expect(JSON.stringify(await ask({ method: 'roots/list' }))).not.toContain('project');
  });

  test('resources and prompts are listed, read and completed, and changes are heard', async ({ world }) => {
    const shelf = {
      contents: { 'lib://a': { text: 'one' } },
      prompts: { hello: [{ role: 'user', content: { type: 'text', text: 'Hi' } }] },
    };
    const { library, source } = await setUp(world, { shelf });
    const uris = async () => (await source.library.resources()).resources.map(({ uri }) => uri);
    expect([await uris(), await source.library.read('lib://a', BY_USER)]).toMatchObject([
      ['lib://a'],
      [{ resource: { text: 'one' } }],
    ]);
    expect(await source.library.prompts()).toEqual({
      prompts: [{ name: 'hello', arguments: [] }],
      warnings: [],
    });
    expect(await source.library.fill('hello', {}, BY_USER)).toEqual([
      { role: 'user', content: [{ type: 'text', text: 'Hi' }] },
    ]);
    expect(
      await source.library.complete({
        ref: { type: 'ref/prompt', name: 'hello' },
        argument: 'who',
        values: { who: 'ot' },
      }),
    ).toEqual(['otter']);

    library.contents['lib://b'] = { blob: 'A'.repeat(27_000_000) };
    await source.library.watch('lib://a');
    await expect.poll(async () => (await library.announce(), uris())).toEqual(['lib://a', 'lib://b']);
    await library.announce('lib://a');
    await expect.poll(() => source.library.revisions.watched).toBe(1);
    await expect(source.library.read('lib://b', BY_USER)).rejects.toThrow('limit of 20 MB');
    await expect(source.library.read('lib://c', BY_USER)).rejects.toMatchObject({
      problem: { detail: expect.stringContaining('There is no lib://c') },
    });
  });

  test('log messages reach the source, and a flood of them is dropped and bounded', async ({ world }) => {
    const { host, source } = await setUp(world);
    await expect
      .poll(async () => (await host.use('lib', 'flood', { lines: 1 }), source.output.lines[0]))
      .toMatchObject({ level: 'info', text: 'line 0' });
    await host.use('lib', 'flood', { lines: 20_000 });
    expect(source.output.lines.length).toBeLessThanOrEqual(200);
    expect(source.server.traffic.after(0).length).toBeLessThanOrEqual(500);
    expect(source.output.lines.map(({ text }) => text)).toContainEqual(
      expect.stringContaining('some are dropped'),
    );
  });
});

test('a list with bad items or no end is kept as far as it is good, and a bad resource is named', async ({
  world,
}) => {
  const answers = {
    'resources/list': {
      resources: [{ uri: 'a://1', name: 'one', description: null }, { name: 'no uri' }, 7],
      nextCursor: 'again',
    },
    'resources/read': 'Seven',
  };
  const intercept = (_request, response, body) =>
    body?.method in answers &&
    (sendJson(response, 200, { jsonrpc: '2.0', id: body.id, result: answers[body.method] }), true);
  world.sources({
    lab: {
      url: (
        await remoteLab(world, {
          noTools: true,
          intercept: (request, response, body) => body && intercept(request, response, body),
        })
      ).url,
    },
  });
  const host = openHost(world);
  const { library } = host.sources.find('lab');
  expect(await library.resources()).toMatchObject({
    resources: [{ uri: 'a://1' }, { uri: 'a://1' }],
    templates: [],
    warnings: [expect.stringContaining('was cut off')],
  });
  expect((await host.detail('lab')).repairs).toContain(
    'In its answer to resources/list: resources[1].uri is missing, so resources[1] was left out.',
  );
  await expect(library.read('a://1', BY_USER)).rejects.toMatchObject({ problem: { code: 'invalid_result' } });
  expect(host.status('lab')).toBe('connected');
});

test('the agent lists resources and follows a link, unless that is blocked', async ({ world }) => {
  const model = await startModel(world);
  const other = await remoteLibrary(world, ERAS[0], {
    contents: { 'lib://otters': { text: 'They hold hands.' } },
  });
  world.sources({ everything: { command: 'node', args: [EVERYTHING] }, lib: { url: other.url } });
  const host = openHost(world);
  const own = (name, args) => ({ calls: [{ name, args }] });
  model.script(
    own('list_resources', { query: 'otters' }),
    own('read_resource', { uri: 'lib://otters' }),
    own('read_resource', { uri: 'sources.md', source: 'tributary-docs' }),
    own('mcp__everything__get-resource-links', { count: 2 }),
    ({ results }) => own('read_resource', { uri: /demo:\S+text\/\d/.exec(results.at(-1))[0] }),
    () => (
      world.write('.tributary/sources/lib/permissions.json', { blockedTools: ['resources/read'] }),
      own('read_resource', { uri: 'lib://otters', source: 'lib' })
    ),
    { text: 'Done.' },
  );
  await (
    await host.say('Go', { mode: 'explore' })
  ).done;
  expect(model.requests.at(-1).results).toEqual([
    'In lib:\n- lib://otters (otters)',
    'They hold hands.',
    expect.stringContaining(
      'tributary-docs has tools, but no resources. Use one of its tools, which search_tools can find.',
    ),
    expect.any(String),
    expect.stringContaining('plaintext resource'),
    expect.stringContaining('do not allow reading'),
  ]);
});

test('a tool that is only for an app is out of reach of the model, a search and a script', async ({
  world,
}) => {
  const model = await startModel(world);
  const library = await remoteLibrary(world, ERAS[0]);
  world.sources({ lib: { url: library.url } });
  const code = `return [await tools.search({ query: 'for_app' }), await mcp.lib.for_app().catch((error) => error.code)]`;
  model.script(
    { calls: [{ name: 'mcp__lib__for_app' }, { name: 'exec', args: { code } }] },
    { text: 'Done.' },
  );
  await (
    await openHost(world).say('Go')
  ).done;
  expect(model.requests[0].text).not.toContain('for_app');
  expect(model.requests[1].results).toEqual([
    expect.stringContaining('has no tool "for_app"'),
    expect.stringMatching(/^(?!.*for_app).*"unknown_tool"\]$/),
  ]);
  expect(library.calls).toEqual([]);
});

test('the traffic hides secrets, and the diagnostics hold no data at all', async ({ world }) => {
  const { definition } = localLab(world, {
    stderr: 'key %KEY% for me@example.com in %HOME%/x, see https://a.example/b?sig=abc',
  });
  world.sources({
    lab: { ...definition, env: { ...definition.env, KEY: '${secret:KEY}', REGION: 'north-7' } },
  });
  const host = openHost(world);
  await host.editor.setSecret('lab', 'KEY', 'very "private" value');
  await host.use('lab', 'about', { password: 'typed-9f8e7d6c', note: 'my diary' });
  const source = host.sources.find('lab');

  const traffic = trafficOf(source, 0);
  expect(traffic.slice(-2)).toMatchObject([
    {
      direction: 'out',
      kind: 'request',
      method: 'tools/call',
      label: 'about',
      body: expect.stringContaining('my diary'),
    },
    { direction: 'in', kind: 'result', method: 'tools/call', ms: expect.any(Number) },
  ]);
  expect(JSON.stringify(traffic)).not.toMatch(/private|9f8e7d6c/);
  const report = diagnosticsOf(source, world.userHome);
  expect(report).toMatch(
    /lab 1\.0\.0, protocol 2025[^]*"REGION": "…"[^]*← tools\/call result[^]*key \[hidden\] for \[email\] in ~\/x/,
  );
  expect(report).not.toMatch(new RegExp(`private|9f8e7d6c|diary|north-7|sig=abc|${world.userHome}`));
});

test.runIf(process.platform === 'linux')(
  'on a terminal, a form is asked field by field',
  async ({ world }) => {
    world.sources({ lib: { url: (await remoteLibrary(world, ERAS[1])).url } });
    const request = askFor(
      { age: { type: 'integer', title: 'Age' }, pet: { type: 'string', enum: ['cat', 'dog'] } },
      ['age'],
    );
    const steps = [
      ['Answer?', 'y\n'],
      ['Age (', 'old\n'],
      ['pet: ', '2\n'],
      ['Age (', '7\n'],
    ];
    const { code, screen } = await onTerminal(
      world,
      `call lib ask '${JSON.stringify({ request })}'`,
      ...steps,
    );
    expect([code, screen]).toEqual([0, expect.stringContaining('"content":{"age":7,"pet":"dog"}')]);
  },
);
