import { bounded, until } from './waiting.ts';

/** The failures that tell the user that a write may have taken effect. */
const MAY_HAVE_RUN = ['outcome_unknown', 'timeout', 'invalid_result'];

/** One source, the calls that are made to it, and what must hold for them. */
export function createLane({ host, slug, server, chance, outcomes, violations }) {
  const writes = new Map();
  let made = 0;
  let fault;
  const runsOf = (id) => server.events().filter(({ args }) => args?.id === id).length;

  async function call(tool, orders, id = ++made) {
    const args = { id, ...orders };
    const where = `${slug}, ${fault}, call ${id}`;
    const answer = await bounded(`Call ${id}`, host.use(slug, tool, args));
    const outcome = typeof answer === 'string' ? 'result' : answer.code;
    outcomes.add(outcome);
    if (tool === 'write') writes.set(id, { outcome, where });
    if (outcome === 'result' ? answer !== `${tool} got ${JSON.stringify(args)}` : !isClear(answer))
      violations.push(`${where}: it ended in ${JSON.stringify(answer)}`);
    return outcome;
  }

  const lane = {
    chance,
    status: () => host.status(slug),
    source: () => host.sources.find(slug),

    /** A write, and up to two more calls at the same time. */
    burst(orders) {
      const more = Array.from({ length: chance.below(3) }, () => chance.pick(['read', 'write']));
      return Promise.all(['write', ...more].map((tool) => call(tool, orders)));
    },

    /** Strikes when a write has taken effect and is not yet answered. */
    async during(strike) {
      const id = ++made;
      let ended = false;
      const answered = call('write', { progress: 4 }, id).finally(() => (ended = true));
      const struck = until('the call arrives', () => ended || runsOf(id) > 0).then(() => strike());
      await Promise.all([answered, struck, call('read', { progress: 4 })]);
    },
  };

  return {
    /** One fault, after which the source has to work again with no help from the user. */
    async suffer(kinds) {
      fault = chance.pick(Object.keys(server.faults));
      kinds.add(fault);
      try {
        await server.faults[fault](lane);
        await until(
          'a write works again',
          async () => (await call('write')) === 'result' && lane.status() === 'connected',
        );
        await until('one process at most is left', () => server.living().length <= 1);
      } catch (cause) {
        throw new Error(`${slug}, ${fault}: ${cause.message}`, { cause });
      }
    },

    checkStatus: () => server.checkStatus(lane),

    checkWrites() {
      const runs = Map.groupBy(server.events(), ({ args }) => args?.id);
      for (const [id, { outcome, where }] of writes) {
        const times = runs.get(id)?.length ?? 0;
        const allowed = outcome === 'result' ? [1] : MAY_HAVE_RUN.includes(outcome) ? [0, 1] : [0];
        if (!allowed.includes(times))
          violations.push(`${where}: it ran ${times} times, and ended as ${outcome}.`);
      }
      return writes.size;
    },
  };
}

function isClear({ code, message }) {
  return code !== 'unexpected' && /^\S.* .*\.$/.test(message) && !/undefined|\[object /.test(message);
}
