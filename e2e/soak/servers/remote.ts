// A server on streamable HTTP or SSE, and what can go wrong with it.
import { json } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { protectedLab } from '#fixtures/oauth.ts';
import { sendJson } from '#fixtures/world.ts';
import { ignore } from '#shared/abort.ts';
import { until } from '../waiting.ts';
import { createModernLab } from './modern.ts';

const GARBAGE = [
  ['application/json', '{"jsonrpc":"2.0","id":'],
  ['application/json', '[1,2,3]'],
  ['text/event-stream', 'data: {{{\n\n'],
  ['text/html', '<h1>Down for maintenance</h1>'],
  ['application/octet-stream', '\0ÿ'],
];

/** One of the 2025 revisions, with sessions, behind OAuth. */
export async function remoteServer({ world, books }, transport) {
  const { lab, provider } = await protectedLab(world);
  const guard = lab.intercept;
  // The SDK goes on writing to a stream that a fault has ended.
  lab.intercept = (request, response, body) => guard(request, response.on('error', ignore), body);
  lab.onCall = ({ args }) => books.ran(args.id);
  const { faults, checkStatus } = troublesOf(lab, books);
  return {
    definition: { transport, url: transport === 'sse' ? lab.sseUrl : lab.url },
    signsIn: true,
    checkStatus,
    faults: {
      ...faults,
      'forgotten session': ({ burst }) => (lab.forgetSessions(), burst()),
      'expired token': ({ burst }) => (provider.access.clear(), burst()),
      async 'failed refresh'({ burst }) {
        provider.access.clear();
        provider.onToken = (response) => (sendJson(response, 500, {}), true);
        await burst().finally(() => (provider.onToken = undefined));
      },
    },
  };
}

/** One of revision 2026-07-28, which has no sessions. */
export async function modernServer({ world, books }) {
  const handler = createMcpHandler(() => createModernLab(({ args }) => books.ran(args.id)), {
    legacy: 'reject',
  });
  world.defer(() => handler.close());
  const serve = toNodeHandler(handler);
  const responses = new Set();
  const lab = await world.serve(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : undefined;
    responses.add(response.on('close', () => responses.delete(response)));
    if (!lab.intercept(request, response, body)) await serve(request, response, body);
  });
  Object.assign(lab, {
    intercept: () => false,
    cut: () => responses.forEach((response) => response.destroy()),
    endBegunStreams: () => responses.forEach((response) => response.headersSent && response.socket?.end()),
  });
  return { definition: { url: `${lab.origin}/mcp` }, ...troublesOf(lab, books) };
}

function troublesOf(lab, books) {
  const guard = lab.intercept;

  /** Answers the next calls in the server's place, as a reverse proxy would: before they have run, or after. */
  async function answering({ burst }, { ran }, answer) {
    lab.intercept = (request, response, body) => {
      if (body?.method !== 'tools/call') return guard(request, response, body);
      if (ran) books.ran(body.params.arguments.id);
      answer(response);
      return true;
    };
    await burst().finally(() => (lab.intercept = guard));
  }

  async function restart(meanwhile) {
    await lab.stop();
    lab.forgetSessions?.();
    await meanwhile?.();
    await lab.start();
  }

  const faults = {
    'kill during a call': ({ during }) => during(restart),
    outage: ({ burst, status }) =>
      restart(async () => {
        await burst();
        await until('the status shows the outage', () => status() === 'unreachable');
      }),
    restart: ({ burst }) => restart().then(() => burst()),
    reconnect: ({ during, reconnect }) => during(reconnect),
    hang: ({ burst }) => burst({ hang: true }),
    'dropped stream': ({ during, chance }) => during(chance.pick([lab.cut, lab.endBegunStreams])),
    'dropped idle stream': ({ burst }) => (lab.cut(), burst()),
    garbage(lane) {
      const [type, text] = lane.chance.pick(GARBAGE);
      return answering(lane, { ran: true }, (response) =>
        response.writeHead(200, { 'content-type': type }).end(text),
      );
    },
    'HTTP 429': (lane) => answering(lane, { ran: false }, (response) => sendJson(response, 429, {})),
    'HTTP 500': (lane) => answering(lane, { ran: true }, (response) => sendJson(response, 500, {})),
  };

  async function checkStatus({ status }) {
    await restart(() => until('the status shows the outage', () => status() === 'unreachable'));
    await until('the status shows the return', () => status() === 'connected');
  }

  return { faults, checkStatus };
}
