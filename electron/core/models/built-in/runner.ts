import { ignore, unlessAborted } from '#shared/abort.ts';
import { problemIn } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import type { Environment } from '../../system/environment.ts';
import { Child } from './child.ts';
import type { Answer, Delta, FileFacts, Job, ModelInput, Placement, Results, Survey } from './messages.ts';

const IDLE_MS = 5 * 60_000;

interface Options {
  readonly processFile: string;
  readonly environment: () => Promise<Environment>;
  readonly idleMs?: number;
}

/** Keeps one model in memory, from its first question until it is idle. Questions take turns. */
export class Runner {
  readonly #options: Options;
  readonly #closed = new AbortController();
  readonly #inspectors = new Set<Child>();
  #loaded: { readonly child: Child; readonly placement: Placement } | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #idle: NodeJS.Timeout | undefined;

  constructor(options: Options) {
    this.#options = options;
  }

  inspect(file: string): Promise<FileFacts> {
    return this.#apart({ type: 'inspect', file });
  }

  survey(builds: string, signal: AbortSignal): Promise<Survey> {
    return this.#apart({ type: 'survey', builds }, signal);
  }

  ask(
    placement: Placement,
    question: ModelInput,
    onDelta: (delta: Delta) => void,
    signal?: AbortSignal,
  ): Promise<Answer> {
    const turn = this.#queue.then(async () => {
      const env = await this.#options.environment();
      signal?.throwIfAborted();
      if (!this.#holds(placement)) await this.unload();
      signal?.throwIfAborted();
      clearTimeout(this.#idle);
      const { child } = (this.#loaded ??= { child: this.#start(env), placement });
      try {
        return await child.run({ type: 'answer', placement, question }, onDelta, signal);
      } catch (error) {
        // After any other failure, there is no telling what the process holds.
        if (!signal?.aborted && problemIn(error)?.code !== 'context_overflow') await child.end();
        throw error;
      } finally {
        this.#idle = setTimeout(() => void this.unload(), this.#options.idleMs ?? IDLE_MS).unref();
      }
    });
    this.#queue = turn.catch(ignore);
    return unlessAborted(turn, signal);
  }

  /** Frees the model's memory, or with `file`, only if it is that one's. */
  async unload(file?: string): Promise<void> {
    const loaded = this.#loaded;
    if (file !== undefined && loaded?.placement.file !== file) return;
    await loaded?.child.end();
    if (this.#loaded === loaded) this.#loaded = undefined;
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.all([this.unload(), ...[...this.#inspectors].map((child) => child.end())]);
  }

  /** In a process of its own, so that it neither waits for an answer nor can spoil one. */
  async #apart<J extends Job>(job: J, signal?: AbortSignal): Promise<Results[J['type']]> {
    const child = this.#start(await this.#options.environment());
    this.#inspectors.add(child);
    try {
      return await unlessAborted(child.run(job), signal);
    } finally {
      await child.end();
      this.#inspectors.delete(child);
    }
  }

  #holds(placement: Placement): boolean {
    return this.#loaded?.child.isAlive === true && canonical(this.#loaded.placement) === canonical(placement);
  }

  #start(env: Environment): Child {
    this.#closed.signal.throwIfAborted();
    return new Child(this.#options.processFile, env);
  }
}
