import { describe, expect } from 'vitest';
import { runCli, startCli } from '#fixtures/cli.ts';
import { openHost } from '#fixtures/host.ts';
import { protectedLab } from '#fixtures/oauth.ts';
import { runScript } from '#fixtures/script.ts';
import { EVERYTHING, LAB, localLab, MEMORY, remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { isAlive } from '#fixtures/world.ts';

const named = (...names) => names.map((name) => ({ name, inputSchema: { type: 'object' } }));

/** Runs scripts in a host that has these sources. `verdicts` answers the approvals, in order. */
function setUp(world, sources = {}, ports = {}) {
  world.sources(sources);
  const host = openHost(world, { role: 'command', ...ports });
  const asked = [];
  const run = (code, { mode, verdicts, signal } = {}) =>
    runScript(host, code, {
      mode,
      signal,
      approve: verdicts && ((tool, reason) => (asked.push([tool, reason]), verdicts.shift())),
    });
  const value = async (code, options) => {
    const outcome = await run(code, options);
    expect(outcome.problem).toBeUndefined();
    return outcome.value;
  };
  return { host, run, value, asked, problem: async (code, options) => (await run(code, options)).problem };
}

const codeOf = (call) => `await ${call}.then(() => 'ran', (error) => error.code)`;

describe('calling', () => {
  test('gives text, content and structured content, from real servers', async ({ world }) => {
    const { value } = setUp(world, {
      everything: { command: 'node', args: [EVERYTHING] },
      memory: { command: 'node', args: [MEMORY], env: { MEMORY_FILE_PATH: '~/memory.jsonl' } },
    });
    const [sum, graph] = await value(`
      const sum = await mcp.everything.get_sum({ a: 2, b: 3 });
      await mcp.call({ server: 'memory', tool: 'create_entities', args: { entities: [{ name: 'sum', entityType: 'fact', observations: [sum.text] }] } });
      return [sum, (await mcp.memory.read_graph()).structuredContent];`);
    const text = 'The sum of 2 and 3 is 5.';
    expect(sum).toEqual({ text, content: [{ type: 'text', text }], structuredContent: null });
    expect(graph.entities[0].observations).toEqual([text]);
  });

  test('takes aliases, prefers an exact name, and lists the candidates of an ambiguous one', async ({
    world,
  }) => {
    const lab = await remoteLab(world, {
      tools: named('get-model', '3d', 'a-b', 'a_b', 'x-y', 'x.y', 'then', '天气'),
    });
    const { value, problem } = setUp(world, {
      'fal-ai': { url: lab.url },
      call: { url: lab.url },
      '1st': { url: lab.url },
    });
    await value(`
      await mcp.fal_ai.get_model(); await mcp.fal_ai._3d(); await mcp.fal_ai.a_b(); await mcp['fal-ai']['a-b']();
      await mcp.call.天气(); await mcp._1st['x.y'](); await mcp.call({ server: 'call', tool: 'then' });`);
    expect(lab.calls()).toEqual(['get-model', '3d', 'a_b', 'a-b', '天气', 'x.y', 'then']);
    expect(await problem('await mcp.fal_ai.x_y()')).toMatchObject({
      code: 'ambiguous_name',
      message: expect.stringContaining('"x-y", "x.y"'),
    });
    expect(await problem(`await mcp.call({ server: 'fal-ai', tool: 'get_model' })`)).toMatchObject({
      code: 'unknown_tool',
      message: expect.stringContaining('Did you mean "get-model"?'),
    });

    // Every ref leads back to its own tool.
    lab.events.length = 0;
    await value(`for (const { ref } of await tools.list({ server: 'fal_ai' })) await tools.call({ ref });`);
    expect(lab.calls()).toEqual(['get-model', '3d', 'a-b', 'a_b', 'x-y', 'x.y', 'then', '天气']);
  });

  test('runs Promise.all together, over one pooled connection', async ({ world }) => {
    const lab = localLab(world);
    const { host, value } = setUp(world, { lab: lab.definition });
    await value('await Promise.all([1, 2, 3].map(() => mcp.lab.read({ meet: 3 })))');
    await value('await mcp.lab.read()');
    await host.use('lab', 'read');
    expect([lab.pids().length, lab.calls().length]).toEqual([1, 5]);
  });

  test('passes the gate, and throws errors that have its codes', async ({ world }) => {
    const lab = localLab(world);
    world.write('.tributary/sources/lab/permissions.json', { blockedTools: ['put'] });
    const { host, value, asked } = setUp(world, {
      lab: lab.definition,
      hasty: { url: (await remoteLab(world)).url, call_timeout_ms: 500 },
      off: { command: 'x', enabled: false },
    });
    const write = `return ${codeOf('mcp.lab.write()')}`;
    expect(await value(write, { mode: 'explore' })).toBe('refused_by_mode');
    expect(await value(write, { mode: 'ask' })).toBe('needs_approval');
    expect(await value(write, { mode: 'ask', verdicts: ['deny'] })).toBe('denied');
    expect([lab.calls(), asked]).toEqual([[], [['write', 'may_change_data']]]);

    const calls = [
      'mcp.lab.put()',
      `mcp.lab.write({ count: 'two' })`,
      `mcp.lab.read({ result: { content: [], isError: true } })`,
      'mcp.hasty.read({ hang: true })',
      'mcp.lab.write({ die: true })',
      'mcp.off.anything()',
      `tools.describe({ ref: 'mcp.lab.put' })`,
    ];
    expect(await value(`return [${calls.map(codeOf)}]`)).toEqual([
      'blocked',
      'invalid_arguments',
      'tool_error',
      'timeout',
      'outcome_unknown',
      'disabled',
      'blocked',
    ]);
    expect(host.activity.page().calls).toHaveLength(8);
  });

  test('lets a write that was sent finish when the script fails, and calls off the rest', async ({
    world,
  }) => {
    const lab = localLab(world);
    const { host, problem } = setUp(world, { lab: lab.definition });
    await host.settled('lab');
    const code = `await Promise.all([mcp.lab.write({ progress: 10 }), mcp.lab.read({ hang: true }), mcp.lab.typed({ meet: 3 }).then(() => { throw new Error('no'); })])`;
    expect(await problem(code)).toMatchObject({ message: 'no.' });
    const outcomes = Object.fromEntries(
      host.activity.page().calls.map(({ tool, outcome }) => [tool, outcome]),
    );
    expect(outcomes).toEqual({ write: 'ok', read: 'interrupted', typed: 'ok' });
  });

  test('finishes the calls that were not awaited, and says so', async ({ world }) => {
    const lab = localLab(world);
    const { run } = setUp(world, { lab: lab.definition });
    const outcome = await run(
      `[1, 2].forEach(async () => { await mcp.lab.read(); await mcp.lab.write(); await mcp.lab.nope(); }); return 1`,
    );
    expect(outcome).toMatchObject({
      value: 1,
      warning: expect.stringMatching(/2 calls still under way.* 2 failed, .*no tool "nope"/),
    });
    expect(lab.calls().sort()).toEqual(['read', 'read', 'write', 'write']);
  });
});

describe('looking', () => {
  test('mcp.servers names each source and its transport, and starts none', async ({ world }) => {
    const lab = localLab(world);
    world.write('notes/a', '');
    const { value } = setUp(world, {
      Lab: { ...lab.definition, description: 'A lab' },
      old: {
        url: 'http://127.0.0.1:1/sse',
        transport: 'sse',
        headers: { Authorization: 'Bearer very-secret' },
      },
      notes: { folder: '~/notes' },
      shop: { api: 'http://127.0.0.1:1' },
      off: { command: 'x', enabled: false },
    });
    expect(await value('return mcp.servers()')).toEqual([
      { name: 'lab', description: 'A lab', transport: 'stdio' },
      { name: 'old', description: null, transport: 'http' },
      { name: 'notes', description: null, transport: 'stdio' },
      { name: 'shop', description: null, transport: 'http' },
      { name: 'tributary-docs', description: expect.any(String), transport: 'stdio' },
    ]);
    expect(lab.pids()).toEqual([]);
  });

  test('tools.* searches, lists, describes and calls', async ({ world }) => {
    world.write('.tributary/sources/everything/permissions.json', { blockedTools: ['get-env'] });
    const { value } = setUp(world, {
      everything: { command: 'node', args: [EVERYTHING] },
      broken: { command: 'no-such' },
    });
    const found = await value(`
      const hits = await tools.search({ query: 'add up the sum of numbers', limit: 1 });
      return {
        hits,
        all: (await tools.list()).map(({ ref }) => ref),
        docs: await tools.list({ server: 'tributary-docs' }),
        described: await tools.describe({ ref: 'mcp.everything.get_structured_content' }),
        called: (await tools.call({ ref: hits[0].ref, args: { a: 1, b: 1 } })).text,
        qualified: (await tools.call({ ref: 'mcp__everything__echo', args: { message: 'hi' } })).text,
        broken: ${codeOf(`tools.list({ server: 'broken' })`)},
      };`);
    expect(found).toMatchObject({
      hits: [{ ref: 'mcp.everything.get_sum', description: expect.stringContaining('sum') }],
      docs: [{ ref: 'mcp.tributary_docs.search_docs' }, { ref: 'mcp.tributary_docs.read_doc' }],
      described: { inputSchema: { required: ['location'] }, outputSchema: { type: 'object' } },
      called: 'The sum of 1 and 1 is 2.',
      qualified: 'Echo: hi',
      broken: 'command_not_found',
    });
    expect(found.all).toContain('mcp.everything.echo');
    expect(found.all).not.toContain('mcp.everything.get_env');
  });
});

describe('mcp.register', () => {
  const register = (server) => `mcp.register(${JSON.stringify(server)})`;

  test.for(['explore', 'ask', 'execute'])(
    'asks in %s mode, and starts nothing unasked',
    async (mode, { world }) => {
      const lab = localLab(world);
      const { value, asked } = setUp(world, {}, { lifetime: 'window' });
      const code = `return ${codeOf(register({ name: 'new', ...lab.definition }))}`;
      expect(await value(code, { mode })).toBe('needs_approval');
      expect(await value(code, { mode, verdicts: ['deny'] })).toBe('denied');
      expect([asked, lab.pids()]).toEqual([[['mcp.register', 'new_server']], []]);
    },
  );

  test('takes its strings literally, is never written down, and lasts until a reload', async ({ world }) => {
    const lab = localLab(world);
    const remote = await remoteLab(world);
    world.env.MINE = 'a private value';
    world.write('project/sub/a', '');
    const { value } = setUp(world, {}, { project: `${world.userHome}/project` });
    const local = {
      name: 'New One',
      command: 'node',
      args: [LAB, '${MINE}'],
      cwd: 'sub',
      env: { ...lab.definition.env, A: '${secret:A}' },
    };
    const far = { name: 'far', baseUrl: remote.url, headers: { 'X-Key': '${MINE}' } };
    expect(
      await value(`await ${register(far)}; return ${register(local)}`, { verdicts: ['once', 'once'] }),
    ).toEqual({
      registered: 'New One',
    });

    const about = await value(`await mcp.far.read(); return JSON.parse((await mcp.new_one.about()).text)`);
    expect(about).toMatchObject({
      argv: ['${MINE}'],
      cwd: `${world.userHome}/project/sub`,
      env: { A: '${secret:A}' },
    });
    expect([about.env.MINE, remote.requests[0].headers['x-key']]).toEqual([undefined, '${MINE}']);
    expect(world.savedSources()).toEqual({});

    world.sources({ added: { url: remote.url } });
    expect(await value('return mcp.reload()')).toEqual({ servers: ['added', 'tributary-docs'] });
    expect([await value(`return ${codeOf('mcp.far.read()')}`), isAlive(about.pid)]).toEqual([
      'unknown_source',
      false,
    ]);
  });

  test('overwrites only a registered server, and inherits nothing from one of its name', async ({
    world,
  }) => {
    const [first, second] = [await remoteLab(world), await remoteLab(world)];
    world.write('.tributary/sources/new/permissions.json', { alwaysAllow: ['write'] });
    const { host, value, asked } = setUp(world, { own: { url: first.url } });
    const attempts = [
      { name: 'new', baseUrl: first.url },
      { name: 'new', baseUrl: second.url },
      { name: 'own', baseUrl: second.url, overwrite: true },
      { name: 'tributary-docs', baseUrl: second.url, overwrite: true },
      { name: 'odd', baseUrl: 'file:///etc' },
      { name: 'none' },
    ];
    const codes = await value(`return [${attempts.map(register).map(codeOf)}]`, { verdicts: ['once'] });
    expect(codes).toEqual([
      'ran',
      'name_taken',
      'name_taken',
      'name_taken',
      'invalid_arguments',
      'invalid_arguments',
    ]);

    const replace = register({ name: 'new', baseUrl: second.url, overwrite: true });
    const verdicts = ['always', 'once', 'always'];
    await value(`await mcp.new.write(); await mcp.new.write(); await ${replace}; await mcp.new.write()`, {
      mode: 'ask',
      verdicts,
    });
    expect(asked.map(([tool]) => tool)).toEqual(['mcp.register', 'write', 'mcp.register', 'write']);
    expect([first.calls(), second.calls()]).toEqual([['write', 'write'], ['write']]);
    await host.close();
    expect(world.filesHolding(['alwaysAllow'])).toHaveLength(1);
  });
});

describe('the settings', () => {
  test('mcp.enabled: false makes mcp.* throw, and leaves the docs to tools.*', async ({ world }) => {
    const lab = localLab(world);
    world.settings({ mcp: { enabled: false } });
    const { value } = setUp(world, { lab: lab.definition });
    const calls = [
      'mcp.lab.read()',
      'mcp.servers()',
      'mcp.reload()',
      `mcp.register({})`,
      `tools.call({ ref: 'mcp.lab.read' })`,
    ];
    expect(await value(`return [${calls.map(codeOf)}]`)).toEqual(Array(5).fill('mcp_disabled'));
    expect([await value('return tools.list()').then(({ length }) => length), lab.pids()]).toEqual([2, []]);
  });

  test('disableOAuth uses a stored sign-in, and opens none', async ({ world }) => {
    const { lab, provider } = await protectedLab(world);
    const sources = { lab: { url: lab.url }, other: { url: lab.url } };
    const first = setUp(world, sources).host;
    await first.signIn('lab');
    await first.close();
    world.settings({ mcp: { disableOAuth: true } });
    const { value } = setUp(world, sources);
    expect(await value(`return [${['mcp.lab.read()', 'mcp.other.read()'].map(codeOf)}]`)).toEqual([
      'ran',
      'needs_auth',
    ]);
    expect(provider.authorizations).toHaveLength(1);
  });
});

describe('the sandbox', () => {
  test('runs TypeScript, logs, and returns what JSON can hold', async ({ world }) => {
    const { run } = setUp(world);
    const code = `enum Size { Small = 1 }
      interface Box { size: Size }
      const first = <T,>(list: T[]): T => list[0]!;
      const loop: any = {}; loop.self = loop;
      console.log('a\\0😀', { b: 1 }, undefined, new Error('c'), loop); console.error('');
      return { box: first<Box>([{ size: Size.Small }]), set: new Set([1n]), map: new Map([['k', 'é']]) }; // end`;
    expect(await run(code)).toEqual({
      value: { box: { size: 1 }, set: ['1'], map: { k: 'é' } },
      logs: ['a\0😀 {"b":1} undefined Error: c [object Object]', ''],
    });
    expect(await run('')).toEqual({ value: null, logs: [] });
  });

  test('has no way out, and keeps nothing between scripts', async ({ world }) => {
    const { value, problem } = setUp(world);
    const names = ['process', 'require', 'fetch', 'setTimeout', 'std', 'os', 'WebAssembly', 'left'];
    await value('globalThis.left = 1');
    expect(await value(`return [${names.map((name) => `typeof ${name}`)}]`)).toEqual(
      names.map(() => 'undefined'),
    );
    expect(await value(`return console.log.constructor('return typeof process')()`)).toBe('undefined');
    for (const code of [`await import('node:fs')`, `require('fs')`, `import fs from 'fs'`])
      expect((await problem(code)).detail).toContain('A script has no modules');
  });

  test.for([
    ['type A = {\n  a: 1 };\n\nconst b: any = null;\nb.c', 'script_error', /^TypeError: .* Line 5: b\.c$/],
    ['const a = 1;\nconst b = ;', 'syntax_error', /Line 2: const b = ;$/],
    ['let a;\nlet a;', 'syntax_error', /Line 2: let a;$/],
    ['1;\r\nJSON.parse("{")', 'script_error', /Line 2: JSON.parse/],
    ['const total = 1;\nreturn totl', 'script_error', /Did you mean total\? Line 2/],
    ['await 1;\n\nawait mcp.lab.raed()', 'unknown_tool', /Did you mean mcp\.lab\.read\? Line 3/],
    ['await mcp.lba.read()', 'unknown_source', /Did you mean mcp\.lab\? Line 1/],
    ['await mcp.lab()', 'script_error', /mcp\.lab is a server/],
    ['await tools.serch({})', 'script_error', /Did you mean tools\.search\?/],
    ['await tools.search("x")', 'invalid_arguments', /does not fit tools\.search/],
    ['return { a: mcp.servers() }', 'script_error', /Await it/],
    ['const a = null;\nconst b = 1;\nconst { x } = a;', 'script_error', /Line 3/],
    ['const a = 1;\nString(a);\na = 2;\nreturn a', 'script_error', /Line 3/],
    ['async function main() {\n  await mcp.lab.nope();\n}\n\nmain();\n', 'unknown_tool', /Line 2/],
    ['(async () => { throw new Error("boom") })();', 'script_error', /^boom/],
    [
      'await mcp.call({ server: "lab", tool: "read", arguments: {} })',
      'invalid_arguments',
      /mcp\.call\(\{ server, tool, args \}\).*"arguments"/,
    ],
    ['return Object.keys(mcp.lab)', 'script_error', /await mcp\.servers\(\) or tools\.list/],
    ['await tools.lab.read()', 'script_error', /Call mcp\.lab\.<tool>/],
    ['await mcp.mcp__lab__read()', 'script_error', /Call mcp\.lab\.<tool>/],
    ['const tools = await tools.list()', 'script_error', /Rename it/],
    ['await Promise.any([mcp.lab.nope()])', 'script_error', /no tool "nope"/],
    ['new URL("a:b")', 'script_error', /without the APIs of Node or the web/],
    ['try { new ArrayBuffer(2e8) } catch {}\nnull.a', 'script_error', /^TypeError/],
    ['throw "plain"', 'script_error', /^plain\.$/],
    ['throw null', 'script_error', /^null\.$/],
    ['await new Promise(() => {})', 'script_error', /nothing can settle/],
    ['const f = () => f() + 1;\nf()', 'script_error', /stack overflow/],
    ['```js\nreturn 1\n```', 'script_error', /without Markdown fences/],
  ])('explains %j', async ([code, expected, words], { world }) => {
    const found = await setUp(world, { lab: { url: (await remoteLab(world)).url } }).problem(code);
    expect([found.code, [found.message, found.detail].join(' ').trim()]).toEqual([
      expected,
      expect.stringMatching(words),
    ]);
  });

  test('ends on its signal, and cancels its calls', async ({ world }) => {
    const lab = localLab(world);
    const stop = new AbortController();
    const running = setUp(world, { lab: lab.definition }).run(
      'mcp.lab.write({ hang: true }); for (;;);',
      stop,
    );
    await expect.poll(lab.calls).toEqual(['write']);
    stop.abort(new Error('Stop'));
    await expect(running).rejects.toThrow('Stop');
    await expect.poll(lab.events).toContainEqual({ cancelled: 'write' });
  });
});

describe('tributary exec', () => {
  test('prints the value whole on stdout, and the logs apart', async ({ world }) => {
    world.sources({ lab: localLab(world).definition });
    const code = 'console.log("hi"); return (await mcp.lab.read({ big: 3e6 })).text';
    expect(await runCli(world, ['exec', code])).toMatchObject({
      code: 0,
      stdout: `${'x'.repeat(3e6)}\n`,
      stderr: 'hi\n',
    });
    const piped = await runCli(world, ['exec', '-', '--json'], {
      input: '\ufeffconsole.log(1);\r\nreturn [2]',
    });
    expect([piped.json, piped.stderr]).toEqual([{ value: [2], logs: ['1'] }, '']);
  });

  test.for([
    [[], 'needs_approval'],
    [['--mode', 'explore'], 'refused_by_mode'],
    [['--mode', 'execute'], 'unknown_tool'],
  ])('with %j fails as %s', async ([flags, expected], { world }) => {
    world.sources({ lab: localLab(world).definition });
    const { code, json } = await runCli(world, [
      'exec',
      'await mcp.lab.write();\nawait mcp.lab.nope()',
      '--json',
      ...flags,
    ]);
    expect([code, json]).toEqual([
      1,
      { error: { code: expected, message: expect.stringMatching(/Line \d/) } },
    ]);
  });

  test('ends an endless loop on Ctrl-C', async ({ world }) => {
    const lab = localLab(world);
    world.sources({ lab: lab.definition });
    const { child, done } = startCli(world, ['exec', 'await mcp.lab.read(); for (;;);']);
    await expect.poll(lab.calls).toEqual(['read']);
    child.kill('SIGINT');
    expect([(await done).code, lab.pids().filter(isAlive)]).toEqual([130, []]);
  });
});
