import { expect, vi } from 'vitest';
import { READ, saying } from '#fixtures/handmade.ts';
import { openHost } from '#fixtures/host.ts';
import { askFor } from '#fixtures/library.ts';
import { prowler, toolsOf } from '#fixtures/sandbox.ts';
import { LAB, localLab } from '#fixtures/servers.ts';
import { isAlive } from '#fixtures/world.ts';
import { afterWaiting, holdTimers } from './harness/clock.ts';
import { errorFor, reply, withModel, withServer } from './harness/hosts.ts';
import { nested, pour, times } from './harness/input.ts';
import { past } from './harness/past.ts';

const problem = (code, words) => ({ code, message: expect.stringContaining(words) });

past(
  'One message from a server',
  {
    JSON: ['application/json', '{"result":"', 'x'.repeat(1e6)],
    'a line of an event': ['text/event-stream', 'data: ', 'x'.repeat(1e6)],
    'an event of many lines': ['text/event-stream', '', `data: ${'x'.repeat(1e4)}\n`.repeat(100)],
  },
  async ({ world, limit, stated }, [type, start, more]) => {
    const written = [];
    const intercept = (_request, response, body) => {
      if (body?.method !== 'tools/call') return false;
      response.writeHead(200, { 'content-type': type }).write(start);
      return written.push(pour(response, more));
    };
    const { host } = await withServer(world, {}, { transport: 'http', intercept });
    expect(JSON.stringify(await host.use('odd', 'read'))).toContain(stated);
    expect(Math.max(...(await Promise.all(written)))).toBeLessThan(1.25 * limit * 1e6);
  },
);

past('One message from a server', { 'a line on stdio': 'x'.repeat(1e6) }, async ({ world, stated }, more) => {
  const { server, host } = await withServer(world, {}, { transport: 'stdio' });
  server.answers['tools/call'] = () => void pour(server.socket, more);
  expect(JSON.stringify(await host.use('odd', 'read'))).toContain(stated);
});

const deepText = (levels) => `${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`;

past('Nesting in a result', async ({ world, limit, stated }) => {
  const { host } = await withServer(world, {
    'tools/call': ({ id, params }) =>
      JSON.stringify(reply({ id }, { ...saying('fine'), structuredContent: 'DEEP' })).replace(
        '"DEEP"',
        deepText(params.arguments.levels),
      ),
  });
  for (const levels of [limit + 1, 100_000]) {
    const refused = await host.use('odd', 'read', { levels });
    expect([refused.code, JSON.stringify(refused)]).toEqual([
      'invalid_result',
      expect.stringContaining(stated),
    ]);
  }
  expect(await host.use('odd', 'read', { levels: limit - 2 })).toContain('fine');
});

past("Nesting in a server's request", async ({ world, stated }) => {
  const request = JSON.stringify(askFor('DEEP')).replace('"DEEP"', deepText(100_000));
  expect(await errorFor(world, request)).toContain(`limit of ${stated}`);
});

past("Nesting in a call's arguments", async ({ world, limit, stated }) => {
  const call = { index: 0, id: 'a', function: { name: 'mcp__odd__read', arguments: deepText(100_000) } };
  const events = [{ choices: [{ delta: { tool_calls: [call] }, finish_reason: 'tool_calls' }] }];
  const { server, host, turn } = await withModel(world, [{ events }]);
  expect(await host.use('odd', 'read', nested(limit + 2))).toMatchObject(
    problem('invalid_arguments', stated),
  );
  expect(JSON.stringify((await turn()).ending)).toContain(stated);
  expect(server.heard.join()).not.toContain('tools/call');
  expect(await host.use('odd', 'read', nested(limit))).toBe('fine');
});

const branch = { type: 'object', properties: { a: { $ref: '#' } } };

past(
  "Checking against a tool's schema",
  {
    result: [
      { outputSchema: { type: 'object', properties: { rows: { type: 'array', uniqueItems: true } } } },
      {},
    ],
    arguments: [
      { inputSchema: { type: 'object', oneOf: [branch, { ...branch, required: ['b'] }] } },
      nested(70),
    ],
  },
  async ({ world, stated }, [schemas, args]) => {
    const { turn } = await withModel(world, [{ calls: [{ name: 'mcp__odd__read', args }] }], {
      'tools/list': { tools: [{ ...READ, ...schemas }] },
      'tools/call': { ...saying('fine'), structuredContent: { rows: times(60_000, (n) => [n]) } },
    });
    const subject = schemas.inputSchema ? 'arguments' : 'result';
    expect((await turn()).calls()[0].state.outcome).toMatchObject({
      kind: 'answered',
      warning: expect.stringMatching(`^Checking the ${subject} .*${stated}.* skipped`),
    });
  },
);

function withLab(world, options) {
  const lab = localLab(world, options);
  world.sources({ lab: lab.definition });
  return { lab, host: openHost(world, { role: 'command' }) };
}

past("A server's start", async ({ world, limit }) => {
  const { lab, host } = withLab(world, { never: true });
  const start = () => host.settled('lab');
  expect(await afterWaiting(world, limit * 60_000, start, () => lab.pids().length)).toMatchObject({
    problem: problem('timeout', `${limit} min`),
  });
});

async function expectTimeout(world, minutes, setting) {
  const { lab, host } = withLab(world);
  await host.settled('lab');
  const call = () => host.use('lab', 'write', { hang: true });
  const outcome = await afterWaiting(world, minutes * 60_000, call, () => lab.calls().length);
  expect(outcome).toMatchObject(problem('timeout', `${minutes} min`));
  expect(outcome.message).toContain(setting);
  await expect.poll(lab.events).toContainEqual({ cancelled: 'write' });
}

past("A call's silence", ({ world, limit }) => expectTimeout(world, limit, 'callTimeoutMs'));

past('A call in all', ({ world, limit }) => {
  world.settings({ mcp: { callTimeoutMs: 1e9 } });
  return expectTimeout(world, limit, 'maxCallMs');
});

past('Restarts of a local server that dies', async ({ world, limit }) => {
  const lab = localLab(world);
  world.sources({ lab: lab.definition });
  const host = openHost(world);
  await host.settled('lab');
  const kill = () => process.kill(lab.pids().at(-1), 'SIGKILL');
  for (let restarts = 1; restarts <= limit; restarts++) {
    kill();
    await expect.poll(() => [lab.pids().length, host.status('lab')]).toEqual([restarts + 1, 'connected']);
  }
  const restore = holdTimers(world);
  kill();
  await expect.poll(() => host.status('lab')).toBe('unreachable');
  const { revision } = host.summary('lab');
  await vi.advanceTimersByTimeAsync(60_000);
  expect(host.summary('lab')).toMatchObject({ revision, status: 'unreachable' });
  restore();
  expect(await host.use('lab', 'read')).toBe('read got {}');
});

/** Whether a server gets the variable that a profile sets before it runs this command. */
async function getsVariable(world, command, { isTimed = true } = {}) {
  world.write('.profile', `echo $$ > ~/shell; export LATE=yes; ${command}`);
  world.sources({ lab: { ...localLab(world).definition, args: [LAB, '${LATE:-no}'] } });
  const restore = isTimed ? undefined : holdTimers(world);
  const host = openHost(world, { role: 'command' });
  if (restore) await host.variables.whole().finally(restore);
  return JSON.parse(await host.use('lab', 'about')).argv[0];
}

past('Waiting for the login shell', async ({ world, limit }) => {
  const began = performance.now();
  expect(await getsVariable(world, 'sleep 1000')).toBe('no');
  expect(performance.now() - began).toBeGreaterThanOrEqual(limit * 1000);
  expect(isAlive(Number(world.read('shell')))).toBe(false);
});

past('What the login shell prints', async ({ world, limit }) => {
  const printing = (share) =>
    getsVariable(world, `yes | head -c ${Math.round(share * limit * 1e6)}`, { isTimed: false });
  expect([await printing(0.9), await printing(1.1)]).toEqual(['yes', 'no']);
});

past("Refusals that are kept of a server's sandbox", async ({ world, limit }) => {
  world.sources({ p: prowler() });
  const host = openHost(world);
  const paths = Array.from({ length: limit + 1 }, (_, n) => `${world.userHome}/file-${n}`);
  for (const path of paths) await toolsOf(host, 'p').write(path);
  expect((await host.detail('p')).sandbox.denials.map(({ target }) => target)).toEqual(paths.slice(1));
});
