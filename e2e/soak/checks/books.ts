// Every call that is made, how it ended for its caller, and how often it ran by the server's own record.
import { createTally } from '../tally.ts';
import { bounded } from '../waiting.ts';

/** The soak itself has ended the caller, or had it give up. */
export const GIVEN_UP = { code: 'given up', message: 'The caller is gone.' };
/** The endings that tell the user that a write may have taken effect. */
const MAY_HAVE_RUN = ['outcome_unknown', 'timeout', 'invalid_result', GIVEN_UP.code];

export function createBooks(violations) {
  const calls = [];
  const [outcomes, callers] = [createTally(), createTally()];

  return {
    calls,

    /** Makes a call. With `isHeld` the server keeps its answer until `letGo`. `giveUp` is for a caller that can. */
    begin(caller, { slug, tool = 'write', orders, during, isHeld = false }) {
      const id = calls.length;
      const args = { id, ...orders };
      const [arrival, hold, giving] = [
        Promise.withResolvers(),
        Promise.withResolvers(),
        new AbortController(),
      ];
      if (!isHeld) hold.resolve();
      const call = {
        ...{ id, slug, tool, frontEnd: caller.frontEnd, runs: 0, outcome: undefined },
        where: `${slug}, ${during}, call ${id} from ${caller.name}`,
        expected: `${tool} got ${JSON.stringify(args)}`,
        onRun: () => (arrival.resolve(), hold.promise),
        letGo: hold.resolve,
        giveUp: () => giving.abort(),
        async mustSucceed(...excused) {
          const answer = await call.ended;
          if (!['result', ...excused].includes(call.outcome))
            violations.push(`${call.where}: it was lost as ${JSON.stringify(answer)}`);
        },
      };
      calls.push(call);
      callers.add(caller.name);
      call.ended = bounded(call.where, caller.call(slug, tool, args, giving.signal))
        .catch((error) => ({ code: 'unexpected', message: error.message, cause: error.cause?.message }))
        .then((answer) => {
          call.outcome = typeof answer === 'string' ? 'result' : answer.code;
          outcomes.add(call.outcome);
          if (call.outcome === 'result' ? answer !== call.expected : !isClear(answer))
            violations.push(`${call.where}: it ended in ${JSON.stringify(answer)}`);
          return answer;
        });
      /** Settles once it has run, or has ended without. */
      call.arrived = Promise.race([arrival.promise, call.ended]);
      return call;
    },

    /** A server says that a call has taken effect, and answers once this has resolved. */
    ran(id) {
      calls[id].runs++;
      return calls[id].onRun();
    },

    checkWrites() {
      for (const { tool, outcome, runs, where } of calls) {
        const allowed = outcome === 'result' ? [1] : MAY_HAVE_RUN.includes(outcome) ? [0, 1] : [0];
        if (tool !== 'read' && !allowed.includes(runs))
          violations.push(`${where}: it ran ${runs} times, and ended as ${outcome}.`);
      }
    },

    figures: () => ({
      calls: `${calls.length} (${callers})`,
      'of them writes': calls.filter(({ tool }) => tool === 'write').length,
      'of them tasks': calls.filter(({ tool }) => tool === 'build').length,
      endings: outcomes,
    }),
  };
}

function isClear({ code, message }) {
  return code !== 'unexpected' && /^\S.* .*\./.test(message) && !/undefined|\[object /.test(message);
}
