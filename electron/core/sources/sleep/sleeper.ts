import { settlesWithin } from '#shared/abort.ts';
import type { Listing } from '../../storage/listing-store.ts';
import type { Connection } from '../connection/connection.ts';
import type { Holder, Server } from '../server.ts';
import { IdleClock } from './idle-clock.ts';
import { longestOf } from './lifecycle.ts';
import { ListKeeper } from './list-keeper.ts';

/** A start waits this long for the lists that are to be kept. Slower ones arrive beside the first call. */
const LISTS_WAIT_MS = 1000;

type Subject = Pick<
  Server,
  'holders' | 'keeper' | 'tools' | 'mask' | 'connection' | 'isRetrying' | 'changed'
>;

/** Decides, from the lifecycles of a server's holders, when it rests, and keeps what they need of it meanwhile. */
export class Sleeper {
  readonly #server: Subject;
  readonly #clock: IdleClock;
  readonly #listKeeper: ListKeeper;

  constructor(server: Subject, onRest: () => void) {
    this.#server = server;
    this.#clock = new IdleClock(() => this.#isBusy, onRest);
    this.#listKeeper = new ListKeeper({
      tools: server.tools,
      mask: server.mask,
      limits: () => server.keeper.limits,
      onKept: (isFirst) => {
        if (!isFirst) for (const { library } of server.holders) library.listsChanged();
        this.setClock();
        server.changed();
      },
    });
  }

  /** Whether a holder wants the server to run always. */
  get isKeptAwake(): boolean {
    return this.#idleMs === undefined;
  }

  /** Whether the server would sleep anyway, and nobody is using it. */
  get isSpare(): boolean {
    return !this.isKeptAwake && !this.#isBusy;
  }

  /** What has been listed from the cache, and so is expected of the server when it wakes. */
  get promised(): Listing | undefined {
    return this.#maySleep ? this.#server.tools.listing : undefined;
  }

  /** What becomes of a server that is not running. */
  get whileStopped(): 'start' | 'asleep' | 'idle' {
    const { holders, tools } = this.#server;
    // A listing of an early release does not say whether there are resources and prompts.
    const canWait = ({ idleMs }: Holder) => idleMs !== undefined && tools.listing?.offers !== undefined;
    if (holders.values().some((holder) => holder.context.eager && !canWait(holder))) return 'start';
    return holders.values().some(canWait) ? 'asleep' : 'idle';
  }

  /** For each change of the server's state. */
  followState(): void {
    if (!this.#server.connection) this.#listKeeper.stop();
    this.setClock();
  }

  /** The clock runs while there is something to end: a connection whose lists are kept, or retries. */
  setClock(): void {
    const { tools, connection, isRetrying } = this.#server;
    const canRest = connection ? tools.lists : isRetrying;
    this.#clock.limit(canRest && tools.listing ? this.#idleMs : undefined);
  }

  /** Something that a holder had open has ended. */
  released(wasUse: boolean): void {
    this.#clock.released(wasUse);
  }

  async keepLists(connection: Connection): Promise<void> {
    if (this.#maySleep) {
      await settlesWithin(this.#listKeeper.follow(connection), LISTS_WAIT_MS);
      return;
    }
    this.#listKeeper.stop();
    this.#server.tools.keep(undefined);
  }

  listsChanged(): void {
    this.#listKeeper.refresh();
  }

  get #idleMs(): number | undefined {
    return longestOf([...this.#server.holders].map(({ idleMs }) => idleMs));
  }

  get #isBusy(): boolean {
    return this.#server.holders.values().some(({ isBusy }) => isBusy);
  }

  get #maySleep(): boolean {
    return this.#server.holders.values().some(({ idleMs }) => idleMs !== undefined);
  }
}
