// The requests that one connection has under way: their clocks, and which of them a server's question is about.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { RequestOptions } from '@modelcontextprotocol/client';
import type { Payload } from '#shared/api/contract.ts';
import type { RelayedQuestion } from '#shared/api/gateway.ts';
import type { Progress } from '#shared/chats/chat.ts';
import type { JsonObject } from '#shared/json.ts';
import type { McpSettings } from '#shared/settings.ts';
import type { Answerer } from './client.ts';

/** The clock here decides, so the SDK's is set as far off as a timer goes. */
const NEVER_MS = 2 ** 31 - 1;

/** The workspace on whose behalf a request is made. One server may work for several. */
export interface Party {
  readonly project: string | undefined;
  readonly answerer: () => Promise<Answerer>;
}

/** The way back to another MCP client, in the course of one of its requests. */
export interface Relay {
  readonly takes: ReadonlySet<'form' | 'url' | 'sampling' | 'roots' | 'apps'>;
  /** Nobody else could answer what it does not take. */
  readonly isOnlyWay: boolean;
  /** Gives the client's response, or nothing if it has failed to give one. */
  readonly ask: (
    question: Pick<RelayedQuestion, 'method'> & { readonly params: object; readonly key?: string },
    signal: AbortSignal,
  ) => Promise<JsonObject | undefined>;
  readonly progress: (progress: Progress) => void;
  readonly log: (entry: Payload<'relayed'>['log']) => void;
}

/** Why a request is made. */
export interface Occasion {
  readonly signal: AbortSignal;
  readonly chatId?: string;
  /** Of a server's question: the other chats that it may be about. */
  readonly otherChats?: string[];
  readonly party?: Party;
  readonly relay?: Relay;
  /** Of a server's question: its own name for that. */
  readonly key?: string;
  /** The result is for the user's own terminal, so no secret is hidden in it. */
  readonly verbatim?: boolean;
  /** The user did not ask for it, so they are asked nothing about it either. */
  readonly background?: boolean;
  readonly onProgress?: (progress: Progress) => void;
}

export interface Limits extends Pick<McpSettings, 'callTimeoutMs' | 'maxCallMs'> {
  /** `callTimeoutMs` is the source's own. */
  readonly isOwn: boolean;
}

export function limitsOf({ callTimeoutMs, maxCallMs }: McpSettings, own: number | undefined): Limits {
  // A source that may be silent for long may also take that long.
  return {
    callTimeoutMs: own ?? callTimeoutMs,
    maxCallMs: Math.max(maxCallMs, own ?? 0),
    isOwn: own !== undefined,
  };
}

export class OutOfTime extends Error {
  readonly limit: 'callTimeoutMs' | 'maxCallMs';

  constructor(limit: OutOfTime['limit']) {
    super('The request timed out.');
    this.limit = limit;
  }
}

/** One request. It may be silent for so long, and take so long in all. Time spent on a question counts for neither. */
class Exchange {
  readonly occasion: Occasion;
  readonly #abort = new AbortController();
  /** Aborts when its caller gives up, or its time is out. */
  readonly signal = this.#abort.signal;
  readonly over = Promise.withResolvers<undefined>();
  questions = 0;
  readonly #limits: Limits;
  #deadline: number;
  #pause = { depth: 0, since: 0 };
  #timer: NodeJS.Timeout | undefined;

  constructor(occasion: Occasion, limits: Limits) {
    this.occasion = occasion;
    this.#limits = limits;
    this.#deadline = performance.now() + limits.maxCallMs;
    this.heard();
    if (occasion.signal.aborted) this.#giveUp();
    else occasion.signal.addEventListener('abort', this.#giveUp);
  }

  heard(): void {
    clearTimeout(this.#timer);
    if (this.#pause.depth > 0) return;
    const left = this.#deadline - performance.now();
    const limit = left < this.#limits.callTimeoutMs ? 'maxCallMs' : 'callTimeoutMs';
    this.#timer = setTimeout(
      () => this.#stop(new OutOfTime(limit)),
      Math.min(left, this.#limits.callTimeoutMs),
    );
  }

  pause(): void {
    if (this.#pause.depth++ === 0) this.#pause.since = performance.now();
    clearTimeout(this.#timer);
  }

  resume(): void {
    if (--this.#pause.depth === 0) this.#deadline += performance.now() - this.#pause.since;
    this.heard();
  }

  end(): void {
    this.pause();
    this.over.resolve(undefined);
    this.occasion.signal.removeEventListener('abort', this.#giveUp);
  }

  readonly #giveUp = () => this.#stop(this.occasion.signal.reason);

  /** Its questions close at once, since it may be waiting for one of them. */
  #stop(reason: unknown): void {
    this.end();
    this.#abort.abort(reason);
  }
}

export class Exchanges {
  readonly #open = new Map<AbortSignal | undefined, Exchange>();
  readonly #current = new AsyncLocalStorage<AbortSignal | undefined>();

  get size(): number {
    return this.#open.size;
  }

  /** Whose request the server is working on, where that is certain. */
  get party(): Party | undefined {
    return sole(this.#candidates().map(({ occasion }) => occasion.party));
  }

  /** The way to the client whose request that is, if it is a client's. */
  get relay(): Relay | undefined {
    return this.party && this.#candidates().find(({ occasion }) => occasion.relay)?.occasion.relay;
  }

  /** That of the request which is being sent. */
  get ownRelay(): Relay | undefined {
    return this.#open.get(this.#current.getStore())?.occasion.relay;
  }

  async settled(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ over }) => over.promise));
  }

  /** Throws `OutOfTime` if a limit passes, and the server is then told to cancel. */
  async run<Result>(occasion: Occasion, limits: Limits, send: (options: RequestOptions) => Promise<Result>) {
    const exchange = new Exchange(occasion, limits);
    const { signal } = exchange;
    const onprogress = ({ progress, total, message }: Progress) => {
      exchange.heard();
      // The SDK reports its own rounds of questions as progress.
      if (!message?.startsWith('Fulfilling input required'))
        occasion.onProgress?.({ progress, total, message });
    };
    this.#open.set(signal, exchange);
    try {
      return await this.within(signal, () => send({ signal, timeout: NEVER_MS, onprogress }));
    } catch (error) {
      signal.throwIfAborted();
      throw error;
    } finally {
      exchange.end();
      this.#open.delete(signal);
    }
  }

  /** Marks work as part of the request that has this signal. */
  within<Result>(signal: AbortSignal | undefined, work: () => Result): Result {
    return this.#current.run(signal, work);
  }

  /**
   * Stops the clocks while a server's question is answered. A question that came in a request's own response
   * belongs to it. Over stdio and SSE nothing says which one is meant, so it may be about any that has no
   * question yet, and stays open while one of them does. With no request, there is no occasion.
   */
  async asking<Answer>(answer: (occasion: Occasion | undefined) => Promise<Answer>): Promise<Answer> {
    const candidates = this.#candidates().filter(({ occasion }) => !occasion.background);
    const unasked = candidates.filter(({ questions }) => questions === 0);
    const likely = unasked.length > 0 ? unasked : candidates;
    if (likely.length === 0) return answer(undefined);
    const certain = sole(likely);

    const moot = new AbortController();
    void Promise.all(candidates.map(({ over }) => over.promise)).then(() => moot.abort());
    // It may be the question of the one that was stopped.
    for (const { occasion } of candidates)
      occasion.signal.addEventListener('abort', () => moot.abort(), { signal: moot.signal });
    if (certain) certain.questions++;
    for (const exchange of candidates) exchange.pause();
    try {
      const [chatId, ...otherChats] = new Set(likely.map(({ occasion }) => occasion.chatId));
      const party = sole(likely.map(({ occasion }) => occasion.party));
      return await answer({
        chatId,
        otherChats: otherChats.filter((id) => id !== undefined),
        party,
        // A client is never shown what may be another's question.
        relay: sole(candidates.map(({ occasion }) => occasion.party)) && likely[0]?.occasion.relay,
        signal: moot.signal,
      });
    } finally {
      moot.abort();
      if (certain) certain.questions--;
      for (const exchange of candidates) exchange.resume();
    }
  }

  /** The requests that a message from the server may be about. */
  #candidates(): Exchange[] {
    const known = this.#open.get(this.#current.getStore());
    return known ? [known] : [...this.#open.values()];
  }
}

/** The one that they all are, if they are. */
function sole<Item>(items: readonly Item[]): Item | undefined {
  return new Set(items).size === 1 ? items[0] : undefined;
}
