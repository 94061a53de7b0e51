// What can go wrong with a server on streamable HTTP or SSE, behind OAuth.
import { protectedLab } from '#fixtures/oauth.ts';
import { sendJson } from '#fixtures/world.ts';
import { until } from './waiting.ts';

const GARBAGE = [
  ['application/json', '{"jsonrpc":"2.0","id":'],
  ['application/json', '[1,2,3]'],
  ['text/event-stream', 'data: {{{\n\n'],
  ['text/html', '<h1>Down for maintenance</h1>'],
  ['application/octet-stream', '\0ÿ'],
];

export async function remoteServer(world, transport) {
  const { lab, provider } = await protectedLab(world);
  const guard = lab.intercept;

  /** Answers the next calls in the server's place, as a gateway would: before they have run, or after. */
  async function answering({ burst }, { ran }, answer) {
    lab.intercept = (request, response, body) => {
      if (body?.method !== 'tools/call') return guard(request, response, body);
      if (ran) lab.events.push({ call: body.params.name, args: body.params.arguments });
      answer(response);
      return true;
    };
    await burst().finally(() => (lab.intercept = guard));
  }

  async function restart(meanwhile) {
    await lab.stop();
    lab.forgetSessions();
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
    'forgotten session': ({ burst }) => (lab.forgetSessions(), burst()),
    hang: ({ burst }) => burst({ hang: true }),
    'dropped stream': ({ during, chance }) => during(chance.pick([lab.cut, lab.endBegunStreams])),
    'dropped idle stream': ({ burst }) => (lab.cut(), burst()),
    garbage(lane) {
      const [type, text] = lane.chance.pick(GARBAGE);
      return answering(lane, { ran: true }, (response) =>
        response.writeHead(200, { 'content-type': type }).end(text),
      );
    },
    'expired token': ({ burst }) => (provider.access.clear(), burst()),
    async 'failed refresh'({ burst }) {
      provider.access.clear();
      provider.onToken = (response) => (sendJson(response, 500, {}), true);
      await burst().finally(() => (provider.onToken = undefined));
    },
    'HTTP 429': (lane) => answering(lane, { ran: false }, (response) => sendJson(response, 429, {})),
    'HTTP 500': (lane) => answering(lane, { ran: true }, (response) => sendJson(response, 500, {})),
  };

  return {
    definition: { transport, url: transport === 'sse' ? lab.sseUrl : lab.url },
    signsIn: true,
    faults,
    events: () => lab.events,
    living: () => [],
    /** The server shares the process whose memory is measured. */
    tidy() {
      lab.requests.length = 0;
      lab.forgetSessions();
    },
    async checkStatus({ status }) {
      await restart(() => until('the status shows the outage', () => status() === 'unreachable'));
      await until('the status shows the return', () => status() === 'connected');
    },
  };
}
