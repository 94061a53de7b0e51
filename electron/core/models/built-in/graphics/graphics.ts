import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unlessAborted } from '#shared/abort.ts';
import { toProblem } from '#shared/failure.ts';
import type { DownloadState, GraphicsState } from '#shared/models/built-in-models.ts';
import { mayDoBetter } from '#shared/models/graphics.ts';
import type { Environment } from '../../../system/environment.ts';
import { withLock } from '../../../system/files.ts';
import type { Network } from '../../../system/network.ts';
import type { CardKind } from '../messages.ts';
import type { Runner } from '../runner.ts';
import { type Build, VERSION } from './builds.ts';

interface Options {
  readonly home: string;
  /** Those that may be of use on this computer, best first. */
  readonly builds: () => Promise<readonly Build[]>;
  readonly runner: Pick<Runner, 'survey'>;
  readonly environment: () => Promise<Environment>;
  readonly network: Network;
  readonly onChange: () => void;
}

/** Gets the build that this computer's graphics card needs. Whatever goes wrong, the processor is left. */
export class Graphics {
  readonly #options: Options;
  readonly #folder: string;
  #state: GraphicsState = { tag: 'unchecked' };
  #attempt: { readonly stop: AbortController; readonly done: Promise<void> } | undefined;

  constructor(options: Options) {
    this.#options = options;
    this.#folder = join(options.home, 'llama.cpp', VERSION);
  }

  /** Nothing, where no build would ever be fetched. */
  async state(): Promise<GraphicsState | undefined> {
    return (await this.#options.builds()).length > 0 ? this.#state : undefined;
  }

  /** Gives the folder of the builds, if one in it runs a card. It tries once, and never fails. */
  async prepare(): Promise<string | undefined> {
    if (!this.#attempt || (this.#state.tag === 'ready' && !existsSync(this.#folder))) {
      this.#state = { tag: 'unchecked' };
      const stop = new AbortController();
      const done = this.#climb(stop.signal).catch((error: unknown): GraphicsState => {
        return { tag: 'stopped', problem: stop.signal.aborted ? undefined : toProblem(error) };
      });
      this.#attempt = { stop, done: done.then((state) => this.#set(state)) };
    }
    await this.#attempt.done;
    return this.#state.tag === 'ready' ? this.#folder : undefined;
  }

  async retry(): Promise<void> {
    if (mayDoBetter(this.#state)) {
      this.#attempt = undefined;
      this.#set({ tag: 'unchecked' });
    }
    await this.prepare();
  }

  /** What has arrived is kept, to go on from. */
  async cancel(): Promise<void> {
    this.#attempt?.stop.abort();
    await this.#attempt?.done;
  }

  /** Only loading a build shows whether it suits the card, so each is fetched only if those before it do not. */
  async #climb(signal: AbortSignal): Promise<GraphicsState> {
    const { builds, runner } = this.#options;
    const possible = await builds();
    if (possible.length === 0) return { tag: 'unusable' };
    const first = await runner.survey(this.#folder, signal);
    let { card } = first;
    let failed: { kind: CardKind; error: unknown } | undefined;
    for (const build of possible.filter(({ kind }) => first.kinds.includes(kind))) {
      if (card && first.kinds.indexOf(card.kind) <= first.kinds.indexOf(build.kind)) break;
      // An `ext` package is of no use without the one before it.
      if (this.#has(build) || failed?.kind === build.kind) continue;
      try {
        await this.#fetch(build, signal);
        ({ card } = await runner.survey(this.#folder, signal));
      } catch (error) {
        // A lesser build still beats the processor.
        failed = { kind: build.kind, error };
        if (signal.aborted) break;
      }
    }
    if (card) {
      const problem = failed && !signal.aborted ? toProblem(failed.error) : undefined;
      return { tag: 'ready', card: card.name, problem };
    }
    if (failed) throw failed.error;
    return { tag: 'unusable' };
  }

  async #fetch(build: Build, signal: AbortSignal): Promise<void> {
    const { home, network, environment } = this.#options;
    const [{ fetchBuild }, env] = await Promise.all([import('./fetch-build.ts'), environment()]);
    const onProgress = (state: DownloadState) => {
      if (!signal.aborted && (state.tag === 'downloading' || state.tag === 'verifying')) this.#set(state);
    };
    onProgress({ tag: 'downloading', received: 0, total: build.bytes });
    // Commands that run without the app each have a core of their own.
    const fetched = withLock(
      home,
      'llama.cpp',
      async () => {
        if (!this.#has(build))
          await fetchBuild({ build, folder: this.#folder, env, network, onProgress, signal });
      },
      signal,
    );
    await unlessAborted(fetched, signal);
  }

  #has({ name }: Build): boolean {
    return existsSync(join(this.#folder, name));
  }

  #set(state: GraphicsState): void {
    this.#state = state;
    this.#options.onChange();
  }
}
