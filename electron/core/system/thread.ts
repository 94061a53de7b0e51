import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';

interface Options<Ours> {
  /** It ends when it has had nothing to do for this long. */
  readonly idleMs: number;
  /** What the thread may call on this side. */
  readonly ours: Ours;
}

/** A thread that starts when it is used, and holds no memory while it is not. `Theirs` is what it can be asked. */
export function threadOnDemand<Theirs extends object, Ours extends object = object>(
  file: string,
  { idleMs, ours }: Options<Ours>,
) {
  let started: ReturnType<typeof start> | undefined;

  function start() {
    const worker = new Worker(file);
    const rpc = createBirpc<Theirs, Ours>(ours, {
      post: (message) => worker.postMessage(message),
      on: (hear) => worker.on('message', hear),
      timeout: -1,
    });
    const end = async (error?: Error) => {
      if (started?.worker === worker) started = undefined;
      clearTimeout(idle);
      rpc.$close(error);
      await worker.terminate();
    };
    const idle = setTimeout(() => own.uses === 0 && void end(), idleMs).unref();
    const own = { worker: worker.on('error', (error: Error) => void end(error)), rpc, idle, end, uses: 0 };
    return own;
  }

  return {
    use: async <Value>(work: (rpc: BirpcReturn<Theirs, Ours>) => Promise<Value>): Promise<Value> => {
      const own = (started ??= start());
      own.uses++;
      own.worker.ref();
      try {
        return await work(own.rpc);
      } finally {
        if (--own.uses === 0) own.worker.unref();
        if (own === started) own.idle.refresh();
      }
    },

    /** What is under way fails. */
    end: async () => started?.end(),
  };
}
