import { globSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { toProblem } from '#shared/failure.ts';
import { openHost } from '#fixtures/host.ts';
import { startHub } from '#fixtures/hub.ts';
import { eventText, startModel } from '#fixtures/model.ts';
import { CATALOG } from '../../electron/core/models/built-in/catalog.ts';
import { afterWaiting } from './harness/clock.ts';
import { DONE, withModel } from './harness/hosts.ts';
import { pour } from './harness/input.ts';
import { past } from './harness/past.ts';

const chunk = (delta) => eventText({ choices: [{ delta }] });
const forEver = (text, type = 'text/event-stream') => ({
  respond: (response) => pour(response.writeHead(200, { 'content-type': type }), text),
});
const listAt = (host, origin) =>
  host.models.list({ provider: 'openai-compatible', baseUrl: `${origin}/v1`, key: '' }).catch(toProblem);

past(
  'An answer, with its reasoning and arguments',
  {
    text: { content: 'word '.repeat(2000) },
    reasoning: { reasoning_content: 'word '.repeat(2000) },
    arguments: {
      tool_calls: [{ index: 0, id: 'a', function: { name: 'exec', arguments: ' '.repeat(9000) } }],
    },
  },
  async ({ world, limit, stated }, delta) => {
    const chat = await (await withModel(world, [forEver(chunk(delta))])).turn();
    expect(chat.ending).toEqual({ tag: 'done' });
    const { entries } = chat.transcript();
    expect(entries.at(-1)).toEqual({ kind: 'notice', text: `The answer was cut off at ${stated}.` });
    const kept = entries.flatMap(({ parts = [] }) => parts.map((part) => part.text)).join('');
    expect(kept.length).toBeLessThanOrEqual(limit);
  },
);

past(
  'One event or whole reply from a provider',
  { event: 'text/event-stream', reply: 'application/json' },
  async ({ world, stated }, type) => {
    const { respond } = forEver('x'.repeat(100_000), type);
    const { host, turn } = await withModel(world, [{ respond }]);
    expect(JSON.stringify((await turn()).ending)).toContain(`over ${stated}`);
    const { origin } = await world.serve((_request, response) => respond(response));
    expect(JSON.stringify(await listAt(host, origin))).toContain(`over ${stated}`);
  },
);

past("A model's silence", async ({ world, limit }) => {
  const { model, turn } = await withModel(world, [{ respond: () => undefined }]);
  const { ending } = await afterWaiting(world, limit * 60_000, turn, () => model.requests.length);
  expect(ending.problem).toMatchObject({
    code: 'model_timeout',
    message: expect.stringContaining(`${limit} min`),
  });
});

past('A provider that only keeps the connection alive', async ({ world, limit }) => {
  const model = await startModel(world);
  world.settings({ model: { ...model.settings, idleTimeoutMs: 1000 } });
  model.script(forEver(': still here\n\n'));
  expect((await (await openHost(world).say('Go')).done).problem).toMatchObject({
    code: 'model_timeout',
    message: expect.stringContaining(`sent nothing for ${limit} s`),
  });
});

past('Retries while a provider is busy', async ({ world, limit }) => {
  const busy = (count) => Array(count).fill({ status: 503, error: 'Busy', retryAfter: 0 });
  const { model, turn } = await withModel(world, [...busy(limit), DONE, ...busy(limit + 1)]);
  expect((await turn()).ending).toEqual({ tag: 'done' });
  expect([(await turn()).ending.problem.code, model.requests.length]).toEqual([
    'model_unavailable',
    2 * (limit + 1),
  ]);
});

past('A wait that a provider asks for', async ({ world, limit }) => {
  const busy = (retryAfter) => ({ status: 429, error: 'Busy', retryAfter });
  const { model, host, turn } = await withModel(world, [busy(limit * 60 + 1), busy(limit * 60)]);
  expect([(await turn()).ending.problem.code, model.requests.length]).toEqual(['rate_limited', 1]);
  const chat = await host.say('Go');
  await expect.poll(() => chat.transcript().delay?.type).toBe('retrying');
});

past("Waiting for a provider's list of models", async ({ world, limit, stated }) => {
  let isAsked = false;
  const { origin } = await world.serve(() => void (isAsked = true));
  const list = () => listAt(openHost(world), origin);
  expect((await afterWaiting(world, limit * 1000, list, () => isAsked)).message).toContain(
    `within ${stated}`,
  );
});

const stateOf = async (host) => (await host.models.builtIn()).models[0].state;

past("Silence in a model's download", async ({ world, limit, stated }) => {
  Object.assign(await startHub(world, Buffer.alloc(1000)), { stallAt: 500 });
  const host = openHost(world);
  const download = () => host.models.download(CATALOG[0].id);
  // What has been received reaches the disk a moment later.
  const isSaved = () => globSync(`${world.home}/**/*.part`).some((part) => statSync(part).size === 500);
  await afterWaiting(world, limit * 1000, download, isSaved);
  expect(await stateOf(host)).toMatchObject({
    received: 500,
    problem: { message: expect.stringContaining(`nothing for ${stated}`) },
  });
});

past("Redirects before a model's checksum", async ({ world, limit }) => {
  let asked = 0;
  const hub = await world.serve((_request, response) =>
    response.writeHead(302, { location: `/${++asked}` }).end(),
  );
  world.env.HF_ENDPOINT = hub.origin;
  const host = openHost(world);
  await host.models.download(CATALOG[0].id);
  expect((await stateOf(host)).problem.message).toContain(`limit of ${limit} redirects`);
  expect(asked).toBe(limit + 1);
});
