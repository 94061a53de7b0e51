import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure, toProblem } from '#shared/failure.ts';
import type { DownloadState } from '#shared/models/built-in-models.ts';
import type { Problem } from '#shared/problem.ts';
import { isWebUrl } from '#shared/url.ts';
import { fileFailure } from '../../platform/file-failure.ts';
import { type Environment, variable } from '../system/environment.ts';
import type { Fetch } from '../system/network.ts';
import { partOf, sizeOf, transfer } from './transfer.ts';

const HUB = 'https://huggingface.co';

/** Where a file is on Hugging Face. A commit, unlike a branch, names one file for good. */
export interface HubFile {
  readonly repository: string;
  readonly commit: string;
  readonly file: string;
  readonly bytes: number;
  /** Without it, the file is checked against the checksum that the hub gives. */
  readonly sha256?: string;
}

interface Options {
  readonly folder: string;
  readonly environment: () => Promise<Environment>;
  readonly fetch: Fetch;
  readonly onChange: () => void;
}

type Attempt =
  | {
      readonly tag: 'running';
      readonly state: DownloadState;
      readonly stop: AbortController;
      readonly done: Promise<boolean>;
    }
  | { readonly tag: 'failed'; readonly problem: Problem };

export function hubIn(environment: Environment): string {
  const named = variable(environment, 'HF_ENDPOINT')?.trim();
  return named ? named.replace(/\/+$/, '') : HUB;
}

/** The hub's files in one folder of this computer. What is not under way is read from the disk. */
export class Downloads {
  readonly #options: Options;
  readonly #attempts = new Map<HubFile, Attempt>();

  constructor(options: Options) {
    this.#options = options;
  }

  fileOf({ file }: HubFile): string {
    return join(this.#options.folder, file);
  }

  stateOf(model: HubFile): DownloadState {
    const attempt = this.#attempts.get(model);
    if (attempt?.tag === 'running') return attempt.state;
    const file = this.fileOf(model);
    if (existsSync(file)) return { tag: 'ready' };
    return { tag: 'absent', received: sizeOf(partOf(file)), problem: attempt?.problem };
  }

  async hub(): Promise<string> {
    return hubIn(await this.#options.environment());
  }

  /** Gives whether the model is there in the end. A failure becomes a part of its state. */
  start(model: HubFile): Promise<boolean> {
    const earlier = this.#attempts.get(model);
    if (earlier?.tag === 'running') return earlier.done;
    const state = this.stateOf(model);
    if (state.tag !== 'absent') return Promise.resolve(true);

    const stop = new AbortController();
    const done = this.#download(model, stop.signal);
    const first = { tag: 'downloading', received: state.received, total: model.bytes } as const;
    this.#set(model, { tag: 'running', state: first, stop, done });
    return done;
  }

  /** What has arrived is kept, to go on from. */
  async cancel(model: HubFile): Promise<void> {
    const attempt = this.#attempts.get(model);
    if (attempt?.tag !== 'running') return;
    attempt.stop.abort();
    await attempt.done;
  }

  async remove(model: HubFile): Promise<void> {
    await this.cancel(model);
    for (const file of [this.fileOf(model), partOf(this.fileOf(model))]) {
      await rm(file, { force: true }).catch((error: unknown) => {
        throw fileFailure('written', file, error);
      });
    }
    this.#set(model, undefined);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#attempts.keys()].map((model) => this.cancel(model)));
  }

  async #download(model: HubFile, signal: AbortSignal): Promise<boolean> {
    const onProgress = (state: DownloadState) => {
      const attempt = this.#attempts.get(model);
      if (attempt?.tag === 'running') this.#set(model, { ...attempt, state });
    };
    try {
      const url = URL.parse(`${await this.hub()}/${model.repository}/resolve/${model.commit}/${model.file}`);
      if (!isWebUrl(url))
        throw new Failure({
          code: 'download_failed',
          message: 'HF_ENDPOINT is not an http or https address.',
        });
      const { bytes, sha256 } = model;
      const known = sha256 === undefined ? undefined : { bytes, sha256 };
      await transfer({
        fetch: this.#options.fetch,
        url,
        known,
        file: this.fileOf(model),
        onProgress,
        signal,
      });
      this.#set(model, undefined);
      return true;
    } catch (error) {
      this.#set(model, signal.aborted ? undefined : { tag: 'failed', problem: toProblem(error) });
      return false;
    }
  }

  #set(model: HubFile, attempt: Attempt | undefined): void {
    if (attempt) this.#attempts.set(model, attempt);
    else this.#attempts.delete(model);
    this.#options.onChange();
  }
}
