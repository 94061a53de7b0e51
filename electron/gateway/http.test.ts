import { once } from 'node:events';
import { request } from 'node:http';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect } from 'vitest';
import { startAppCore } from '#fixtures/app-core.ts';
import { runCli } from '#fixtures/cli.ts';
import { connectClient, ERAS, startHttpGateway } from '#fixtures/gateway.ts';
import { remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';

const INITIALIZE = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'raw', version: '1' } },
});

async function statusAt(url, headers, body = INITIALIZE) {
  const usual = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const [response] = await once(
    request(url, { method: 'POST', headers: { ...usual, ...headers } }).end(body),
    'response',
  );
  return response.resume().statusCode;
}

test("an idle connection is left open, and a cancelled call's stream is not", async ({ world }) => {
  const lab = await remoteLab(world);
  world.sources({ lab: { url: lab.url } });
  const { url, token } = await startHttpGateway(world);
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const post = (body) => fetch(`${url}?token=${token}`, { method: 'POST', headers, body });
  const send = (message) => post(JSON.stringify({ jsonrpc: '2.0', ...message }));
  const refused = (await fetch(url, { method: 'POST' })).headers;
  expect([refused.get('connection'), refused.get('keep-alive')]).toEqual(['keep-alive', null]);

  headers['mcp-session-id'] = (await post(INITIALIZE)).headers.get('mcp-session-id');
  const call = send({
    id: 2,
    method: 'tools/call',
    params: { name: 'lab__read', arguments: { hang: true } },
  });
  await expect.poll(lab.calls).toEqual(['read']);
  await send({ method: 'notifications/cancelled', params: { requestId: 2 } });
  expect(await (await call).text()).toContain('The request was cancelled.');
});

test.for(ERAS)('a %s client with the token calls, and is asked, over HTTP', async (era, { world }) => {
  world.sources({ lab: { url: (await remoteLab(world)).url } });
  const { url, token } = await startHttpGateway(world);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit });
  const answers = { elicitation: () => ({ action: 'accept', content: {} }) };
  const { use, client } = await connectClient(world, transport, { era, answers });
  expect([client.getProtocolEra(), await use('lab__write')]).toEqual([era, 'write got {}']);
});

test.for(ERAS)('a %s client that hangs up takes its approval along', async (era, { world }) => {
  const lab = await remoteLab(world);
  world.sources({ lab: { url: lab.url } });
  const app = await startAppCore(world);
  const { url, token } = await startHttpGateway(world);
  const transport = new StreamableHTTPClientTransport(new URL(`${url}?token=${token}`));
  const { call } = await connectClient(world, transport, { era });
  const inbox = () => app.request('inbox.list');
  call('lab__write').catch(String);
  await expect.poll(inbox).toHaveLength(1);
  await transport.close();
  await expect.poll(inbox).toEqual([]);
  expect(lab.calls()).toEqual([]);
});

test('it listens on loopback, and wants its token, its own host and no foreign origin', async ({ world }) => {
  const [port, token] = [await world.freePort(), 'a-token-of-my-own'];
  const given = await startHttpGateway(world, ['--port', String(port)], {
    env: { TRIBUTARY_GATEWAY_TOKEN: token },
  });
  const { url } = given;
  expect(given).toMatchObject({ url: `http://127.0.0.1:${port}/mcp`, token });
  const authorization = `Bearer ${token}`;
  const statuses = [
    [200, url, { authorization }],
    [200, `${url}?token=${token}`, { origin: 'http://localhost:3000' }],
    [401, url, {}],
    [401, url, { authorization: `${authorization}x` }],
    [403, url, { authorization, host: 'evil.example' }],
    [403, url, { authorization, origin: 'https://evil.example' }],
    [403, url, { authorization, origin: 'null' }],
    [404, `${url}/more`, { authorization }],
    [404, url, { authorization, 'mcp-session-id': 'gone' }, '{"jsonrpc":"2.0","id":1,"method":"ping"}'],
    [400, url, { authorization }, '{"oops'],
  ];
  expect(await Promise.all(statuses.map(([, ...sent]) => statusAt(...sent)))).toEqual(
    statuses.map(([status]) => status),
  );

  const second = await runCli(world, ['serve', '--http', '--port', String(port)]);
  expect([second.code, second.stderr]).toEqual([1, expect.stringContaining(`cannot listen on port ${port}`)]);
});
