// What a caller can do wrong: go away in the middle of a call, to a server that is well.
import { signal } from '../checks/processes.ts';
import { gatewayCaller } from './outside.ts';

/** `callers` has the app's `form` and `chat`, a `command` and the `gateways`. It is asked only at a fault. */
export function callerFaults(world, callers) {
  async function leave({ begin }, caller, then = () => undefined) {
    const call = begin('write', { progress: 200 }, caller);
    await call.arrived;
    call.giveUp();
    then();
    await call.ended;
  }

  return {
    'Try cancelled': (lane) => leave(lane, callers.form),
    'chat stopped': (lane) => leave(lane, callers.chat),
    'client cancelled': (lane) => leave(lane, lane.chance.pick(callers.gateways)),
    'command killed': (lane) => leave(lane, callers.command),
    async 'gateway killed'(lane) {
      const gateway = await gatewayCaller(world, 'stdio', 'legacy');
      await leave(lane, gateway, () => signal(gateway.pid, 'SIGKILL'));
    },
  };
}
