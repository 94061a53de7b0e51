// One model in use: it fetches the files, keeps the thread that runs them, and remembers a failure.
import { join } from 'node:path';
import { settlesWithin, unlessAborted } from '#shared/abort.ts';
import { valueOf } from '#shared/api/reply.ts';
import { explain, toProblem } from '#shared/failure.ts';
import type { Problem } from '#shared/problem.ts';
import type { MeaningState } from '#shared/search.ts';
import { log } from '../../platform/log.ts';
import { nextSerial } from '../system/serial.ts';
import { threadOnDemand } from '../system/thread.ts';
import { searchFolder, type Supply, type Surroundings } from './supply.ts';
import type { FromThread, Progress, Setup, ToThread } from './thread/protocol.ts';

/** The thread holds some 200 MB, and takes about a second to start again. */
const IDLE_MS = 120_000;
/** Other clients give up on a call after a minute. */
const READING_WAIT_MS = 45_000;
/** Or every search would wait for a network that is down. */
const REST_AFTER_FAILURE_MS = 600_000;

export interface RunnerFiles {
  /** The file that the thread starts from: `thread/main.ts`, or what it was built into. */
  readonly thread: string;
  /** ONNX Runtime's WebAssembly. */
  readonly runtime: string;
}

export type Runner = ReturnType<typeof createRunner>;

export function createRunner({ home, onChange }: Surroundings, own: RunnerFiles, supply: Supply) {
  const closed = new AbortController();
  const ids = new WeakMap<readonly string[], number>();
  let preparing: Promise<Setup> | undefined;
  let failing: Promise<undefined> | undefined;
  let reading: Progress | undefined;
  let failure: { readonly problem: Problem; readonly at: number } | undefined;

  const onReading = (progress: Progress | undefined) => {
    reading = progress;
    onChange();
  };
  const thread = threadOnDemand<ToThread, FromThread>(own.thread, { idleMs: IDLE_MS, ours: { onReading } });

  async function prepare(): Promise<Setup> {
    if (failure) {
      failure = undefined;
      onChange();
    }
    const files = await supply.get(closed.signal);
    return { ...files, runtime: own.runtime, vectors: join(searchFolder(home), 'vectors.db') };
  }

  /** The thread keeps the vectors of the latest lists, so a list is sent only when it has not got it. */
  function ask(ready: Setup, texts: readonly string[], query: string) {
    const id = ids.get(texts) ?? nextSerial();
    ids.set(texts, id);
    return thread.use(
      async (rpc) =>
        valueOf(await rpc.compare(ready, query, id)) ?? valueOf(await rpc.compare(ready, query, id, texts)),
    );
  }

  async function record(error: unknown): Promise<undefined> {
    if (failure ?? closed.signal.aborted) return;
    await thread.end();
    const cause = toProblem(error);
    const problem = cause.code === 'bad_checksum' ? await supply.reject(cause).catch(toProblem) : cause;
    reading = undefined;
    failure = { problem, at: performance.now() };
    void log('warn', `Search goes by words alone. ${explain(problem)}`);
    onChange();
  }

  /** Searches that were under way together fail together, and the first says why. */
  const fail = (error: unknown) => (failing ??= record(error).finally(() => (failing = undefined)));

  return {
    state(): MeaningState {
      if (failure) return { tag: 'failed', problem: failure.problem };
      return reading ? { tag: 'reading', ...reading } : supply.state();
    },

    /** Nothing if the model has failed, or is still reading the texts. It then goes on reading. */
    async compare(texts: readonly string[], query: string): Promise<Float32Array | undefined> {
      await failing;
      if (failure && performance.now() - failure.at < REST_AFTER_FAILURE_MS) return undefined;
      preparing ??= prepare().finally(() => (preparing = undefined));
      const ready = await unlessAborted(preparing, closed.signal).catch(fail);
      if (!ready || closed.signal.aborted) return undefined;
      const answer = ask(ready, texts, query).catch(fail);
      return (await settlesWithin(answer, READING_WAIT_MS)) ? answer : undefined;
    },

    /** Searches that are waiting go by words. */
    async close(): Promise<void> {
      closed.abort();
      await Promise.all([supply.close(), thread.end()]);
    },
  };
}
