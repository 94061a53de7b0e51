// A server whose calls become tasks, and what can go wrong while one is under way. Its result must still arrive.
import { setTimeout as sleep } from 'node:timers/promises';
import { remoteWorkshop } from '#fixtures/workshop.ts';
import { until } from '../waiting.ts';

export async function taskServer({ world, books }, revision) {
  const shop = await remoteWorkshop(world, revision);
  const started = new Map();
  function takeRecord() {
    for (const task of shop.tasks.splice(0)) {
      started.set(task.args.id, task);
      books.ran(task.args.id);
    }
  }

  /** Resolves, once the call's task has been asked after, to the function that finishes it. */
  async function underWay(call) {
    await until('the task starts', () => (takeRecord(), started.has(call.id) || call.outcome));
    const polls = shop.polls;
    await until('the task is asked after', () => shop.polls > polls || call.outcome);
    return async () => {
      const task = started.get(call.id);
      started.delete(call.id);
      await task?.finish(call.expected);
    };
  }

  const during = (strike) => async (lane) => {
    const call = lane.begin('build');
    const finish = await underWay(call);
    await strike(lane);
    await finish();
    await call.mustSucceed();
  };

  return {
    definition: { url: shop.url, call_timeout_ms: 60_000 },
    isForTasks: true,
    underWay,
    takeRecord,
    faults: {
      'outage during a task': during(async ({ status }) => {
        const polls = shop.polls;
        shop.isDown = true;
        await until('the outage is met', () => shop.polls > polls || status() === 'unreachable');
        shop.isDown = false;
      }),
      'reconnect during a task': during(({ reconnect }) => reconnect()),
      // A chat waits two seconds for a task, and then goes on without it.
      'slow task': during(() => sleep(2000)),
    },
  };
}
