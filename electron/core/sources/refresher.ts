import { setTimeout as sleep } from 'node:timers/promises';

const PAUSE_MS = 250;

/** However often a server announces changes, one `fetch` runs at a time, after a pause, and one more after the last. */
export class Refresher {
  readonly #fetch: () => Promise<void>;
  #refreshing: Promise<void> | undefined;
  #lastRefresh = -Infinity;
  #announcements = 0;

  constructor(fetch: () => Promise<void>) {
    this.#fetch = fetch;
  }

  /** Settles once the refresh that is under way, if any, is over. */
  get refreshed(): Promise<void> {
    return this.#refreshing ?? Promise.resolve();
  }

  refresh(): void {
    this.#announcements++;
    this.#refreshing ??= this.#run();
  }

  async #run(): Promise<void> {
    await sleep(Math.max(0, this.#lastRefresh + PAUSE_MS - performance.now()));
    const seen = this.#announcements;
    await this.#fetch();
    this.#lastRefresh = performance.now();
    this.#refreshing = undefined;
    if (this.#announcements > seen) this.refresh();
  }
}
