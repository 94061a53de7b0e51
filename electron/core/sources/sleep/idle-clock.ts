/** Says when a server has gone unused for long enough. A use only notes the time, and one timer looks at that. */
export class IdleClock {
  readonly #isBusy: () => boolean;
  readonly #onIdle: () => void;
  #usedAt = performance.now();
  #limitMs: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** `onIdle` is only ever called by the timer, so never in the middle of other work. */
  constructor(isBusy: () => boolean, onIdle: () => void) {
    this.#isBusy = isBusy;
    this.#onIdle = onIdle;
  }

  /** The time counts from the last use. Without a limit, there is no timer. */
  limit(ms: number | undefined): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#limitMs = ms;
    this.#wind();
  }

  /** Something has ended. Unless that was a use, the time goes on from where it was. */
  released(wasUse: boolean): void {
    if (wasUse) this.#usedAt = performance.now();
    this.#wind();
  }

  get #leftMs(): number {
    return this.#usedAt + (this.#limitMs ?? Infinity) - performance.now();
  }

  #wind(): void {
    if (this.#limitMs === undefined) return;
    this.#timer ??= setTimeout(this.#ring, Math.max(0, this.#leftMs));
  }

  readonly #ring = (): void => {
    this.#timer = undefined;
    // What is open winds it again as it ends.
    if (this.#isBusy()) return;
    if (this.#leftMs > 0) this.#wind();
    else this.#onIdle();
  };
}
