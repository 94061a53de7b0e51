// Which process holds a home's core. A headless one gives way to the app, and ends with the last who is attached.
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { ignore, settlesWithin } from '#shared/abort.ts';
import type { CoreSide } from '#shared/api/socket.ts';
import { connectTo } from '../../platform/address.ts';
import { peerOver } from '../../platform/peer.ts';
import { endOrphans } from '../sources/launch/orphans.ts';
import { withLock } from '../system/files.ts';
import type { Core } from './core.ts';
import { listen } from './socket.ts';

/** Held while the address changes hands, and while a core ends its servers. */
const LOCK = 'core';
/** For the caller that started it to attach, and for a client that restarts to come back. */
const IDLE_MS = { first: 10_000, later: 500 };
/** A core that takes longer to answer, or to end, is not waited for. */
const PATIENCE_MS = 5000;
/** A shorter wait is not worth a notice. */
const NOTICE_MS = 1000;

export interface Holding {
  /** Settles once the core before this one has ended its servers. */
  readonly free: Promise<unknown>;
  /** Settles once a headless core has nothing left to do. */
  readonly unneeded: Promise<unknown>;
  /** Takes the address away, and lets no other core start before `end` has settled. */
  readonly release: (end: () => Promise<void>) => Promise<void>;
}

/** Nothing if the core is headless, and another holds the home already. */
export function hold(core: Core): Promise<Holding | undefined> {
  return withLock(core.home, LOCK, async () => {
    const other = await connectTo(core.home).catch(ignore);
    if (other && core.ports.kind === 'headless') return void other.destroy();
    const takeOver = other && (await askToStepAside(core, other));

    const unneeded = Promise.withResolvers<undefined>();
    const endNow = () => unneeded.resolve(undefined);
    const stop = await listen(core, endNow);
    if (core.ports.kind === 'headless') whenIdle(core, endNow);
    return {
      // It may have been killed since this core looked for what others have left.
      free: takeOver?.().then(() => endOrphans(core.home)) ?? Promise.resolve(),
      unneeded: unneeded.promise,
      async release(end) {
        if (core.leaving.signal.aborted) return end();
        const ending = () => stop().then(end);
        await withLock(core.home, LOCK, ending).catch(ending);
      },
    };
  });
}

/** Has it give up the address. The function that this gives tells it that the address has been taken. */
async function askToStepAside(core: Core, socket: Socket) {
  const peer = peerOver<CoreSide, object>(socket, {});
  const gone = once(socket, 'close').catch(ignore);
  const asked = peer.stepAside().catch(() => false);
  if (!(await settlesWithin(asked, PATIENCE_MS)) || !(await asked)) return void socket.destroy();

  const end = async () => {
    peer.endNow().catch(ignore);
    await settlesWithin(gone, PATIENCE_MS);
    socket.destroy();
  };
  return async () => {
    peer.handOver().catch(ignore);
    core.leaving.signal.addEventListener('abort', () => socket.destroy());
    if (await settlesWithin(gone, NOTICE_MS)) return;
    core.handover.end = end;
    core.events.emit('workspace');
    await gone;
    core.handover.end = undefined;
    core.events.emit('workspace');
  };
}

function whenIdle({ sessions, events, leaving }: Core, end: () => void): void {
  let timer = setTimeout(end, IDLE_MS.first).unref();
  const check = () => {
    clearTimeout(timer);
    if (sessions.size === 0) timer = setTimeout(end, leaving.signal.aborted ? 0 : IDLE_MS.later);
  };
  events.on('sessions', check);
  leaving.signal.addEventListener('abort', check);
}
