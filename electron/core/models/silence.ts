// A provider that has taken a request and says nothing.
import { duration } from '#shared/text.ts';

/** The user is told after this long, or after a third of the time that the provider has, if that is less. */
const NOTICE_MS = 15_000;
/** A connection that is only kept alive gets this many times as long. */
const KEPT_ALIVE_FACTOR = 5;

/** Times one answer. Dispose of it when that has ended. */
export class SilenceWatch {
  readonly #abort = new AbortController();
  readonly #onSilence: (since: number | undefined) => void;
  readonly #untilNotice: NodeJS.Timeout;
  readonly #untilDead: NodeJS.Timeout | undefined;
  readonly #untilStalled: NodeJS.Timeout | undefined;
  #isNoticed = false;

  /** Without `timeoutMs` it only gives notice. `onSilence` gets no time when the silence is over. */
  constructor(timeoutMs: number | undefined, onSilence: (since: number | undefined) => void) {
    this.#onSilence = onSilence;
    const noticeMs = Math.min(NOTICE_MS, (timeoutMs ?? Infinity) / 3);
    this.#untilNotice = setTimeout(() => {
      this.#isNoticed = true;
      onSilence(Date.now() - noticeMs);
    }, noticeMs);
    // A longer timer would fire at once.
    const giveUp = (ms: number) =>
      setTimeout(() => this.#abort.abort(duration(ms)), Math.min(ms, 2 ** 31 - 1));
    if (timeoutMs === undefined) return;
    this.#untilDead = giveUp(timeoutMs);
    this.#untilStalled = giveUp(timeoutMs * KEPT_ALIVE_FACTOR);
  }

  /** Aborts when the time is up, with that time in words. */
  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  heard(what: 'answer' | 'keep-alive'): void {
    this.#untilDead?.refresh();
    if (what === 'keep-alive') return;
    this.#untilStalled?.refresh();
    this.#untilNotice.refresh();
    this.#endNotice();
  }

  [Symbol.dispose](): void {
    for (const timer of [this.#untilNotice, this.#untilDead, this.#untilStalled]) clearTimeout(timer);
    this.#endNotice();
  }

  #endNotice(): void {
    if (this.#isNoticed) this.#onSilence(undefined);
    this.#isNoticed = false;
  }
}
