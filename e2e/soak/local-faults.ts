// What can go wrong with a server on stdio. Each fault gets its lane, and makes the calls that meet it.
import { localLab } from '#fixtures/servers.ts';
import { isAlive } from '#fixtures/world.ts';
import { until } from './waiting.ts';

const GARBAGE = [
  'plain words\n',
  '{"jsonrpc":"2.0","id":',
  '{"jsonrpc":"2.0","id":-1,"result":7}\n',
  '\0ÿ\n',
];

export function localServer(world) {
  const lab = localLab(world);
  const living = () => lab.pids().filter(isAlive);
  const signal = (name) => living().forEach((pid) => process.kill(pid, name));

  const faults = {
    async 'kill while idle'({ status }) {
      signal('SIGKILL');
      await until('the status shows the death', () => status() !== 'connected' || living().length > 0);
    },
    async 'kill as calls leave'({ burst }) {
      signal('SIGKILL');
      await burst();
    },
    'kill during a call': ({ during }) => during(() => signal('SIGKILL')),
    restart: ({ during, source }) => during(() => source().restart()),
    hang: ({ burst }) => burst({ hang: true }),
    async freeze({ burst }) {
      signal('SIGSTOP');
      await burst().finally(() => signal('SIGCONT'));
    },
    garbage: ({ burst, chance }) => burst({ garbage: chance.pick(GARBAGE) }),
  };

  return {
    definition: lab.definition,
    faults,
    events: lab.events,
    living,
    /** A program that keeps dying is left alone until it is needed, so either status can be the true one. */
    async checkStatus({ status }) {
      signal('SIGKILL');
      await until('the status is true', () => (status() === 'connected') === living().length > 0);
    },
  };
}
