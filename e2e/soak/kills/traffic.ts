// The calls of clients and commands that are under way while a home passes from one core to the next.
import { setTimeout as sleep } from 'node:timers/promises';
import { commandCaller } from '../callers/outside.ts';
import { until } from '../waiting.ts';

/** A core that is killed as it starts a server may not have it on record yet, so a trickle starts none. */
const TRICKLED = ['http', 'http-modern', 'confined'];
const PAUSE_MS = 200;

export function createTraffic({ world, books }, gateways, chance) {
  const command = commandCaller(world);

  return {
    /** Resolves once each server has run its write. They keep their answers until `letGo`. */
    async hold(during) {
      const callers = chance.below(3) === 0 ? [...gateways, command] : gateways;
      const calls = callers.map((caller) =>
        books.begin(caller, { slug: chance.pick(['stdio', 'sleepy', ...TRICKLED]), during, isHeld: true }),
      );
      await Promise.all(calls.map(({ arrived }) => arrived));
      return {
        calls,
        letGo: () => Promise.all(calls.map((call) => (call.letGo(), call.ended))),
      };
    },

    /** Each client makes one write after another, for as long as `work` takes. Gives those calls. */
    async trickle(during, work) {
      const calls = [];
      let isOver = false;
      const flows = gateways.map(async (gateway) => {
        for (; !isOver; await sleep(PAUSE_MS)) {
          const call = books.begin(gateway, { slug: TRICKLED[books.calls.length % TRICKLED.length], during });
          calls.push(Object.assign(call, { mayBeUnheard: true }));
          await call.ended;
        }
      });
      await work().finally(() => (isOver = true));
      await Promise.all(flows);
      return calls;
    },

    /** Each client goes on by itself, on whichever core there is. That also starts the trickle's local server. */
    async resume(during) {
      const write = (gateway) =>
        Object.assign(books.begin(gateway, { slug: 'confined', during }), { mayBeUnheard: true });
      for (const gateway of gateways)
        await until('a client works again', async () => typeof (await write(gateway).ended) === 'string');
    },
  };
}
