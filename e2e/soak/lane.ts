import { until } from './waiting.ts';

export const isWorking = (status) => status === 'connected' || status === 'asleep';

/** One source, which suffers one fault after another. `pickCaller` says who makes each call. */
export function createLane({ books, app, slug, server, chance, pickCaller }) {
  let fault;

  const lane = {
    chance,
    status: () => app.statuses[slug],
    reconnect: () => app.request('sources.reconnect', { slug }),
    begin: (tool, orders, caller = pickCaller(chance)) =>
      books.begin(caller, { slug, tool, orders, during: fault }),

    /** A write, and up to two more calls at the same time. */
    burst(orders) {
      const more = Array.from({ length: chance.below(3) }, () => chance.pick(['read', 'write']));
      return Promise.all(['write', ...more].map((tool) => lane.begin(tool, orders).ended));
    },

    /** A write that nothing stands in the way of. Only a busy machine can make it late. */
    succeed: () => lane.begin('write').mustSucceed('timeout'),

    /** Strikes when a write has taken effect and is not yet answered. */
    async during(strike) {
      const [write, read] = ['write', 'read'].map((tool) => lane.begin(tool, { progress: 4 }));
      await Promise.all([write.arrived.then(() => strike()), write.ended, read.ended]);
    },
  };

  async function recover() {
    // Its choices have no part in the seed's, since how many it takes depends on the moment.
    const write = () => lane.begin('write', undefined, pickCaller()).ended;
    if (!server.isForTasks)
      await until('a write works again', async () => typeof (await write()) === 'string');
    await until('the window shows that it works', () => isWorking(lane.status()));
    await until('one copy at most is left', () => (server.copies?.() ?? 0) <= 1);
  }

  return {
    /** One fault, after which the source has to work again with no help from the user. */
    async suffer(kinds) {
      fault = chance.pick(Object.keys(server.faults));
      try {
        await server.faults[fault](lane);
        await recover();
        kinds.add(fault);
      } catch (cause) {
        throw new Error(`${slug}, ${fault}: ${cause.message}`, { cause });
      }
    },

    checkStatus: () => server.checkStatus?.(lane),
  };
}
