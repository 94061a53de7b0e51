import { EventEmitter, once } from 'node:events';
import type { Problem } from '#shared/problem.ts';
import { type Holder, Server } from './server.ts';

/** The servers of all workspaces. Those that would start the same one share it, and it ends with the last of them. */
export class Pool {
  /** By the id of their source. */
  readonly #servers = new Map<string, Server[]>();
  readonly #closing = new Map<Promise<void>, string>();
  readonly #left = new Set<Server>();
  /** Emits a source's id when it has been given new credentials. */
  readonly #credentials = new EventEmitter().setMaxListeners(0);

  get all(): Server[] {
    return [...this.#servers.values()].flat();
  }

  has(id: string): boolean {
    return this.#servers.has(id);
  }

  /** The holder has yet to join it. */
  serverFor(holder: Holder): Server {
    const { id } = holder.configured;
    const known = this.#servers.get(id) ?? [];
    const running = known.find((server) => server.suits(holder));
    if (running) return running;
    const server = new Server(holder, () => this.retired(id));
    this.#servers.set(id, [...known, server]);
    return server;
  }

  /** A server that is left with no holder is closed a moment later, so that a new workspace can take it over. */
  leave(server: Server, holder: Holder): void {
    server.leave(holder);
    if (this.#left.size === 0) queueMicrotask(() => this.#sweep());
    this.#left.add(server);
  }

  /** Settles once every server that has been left so far has ended, or those of one source. */
  async retired(id?: string): Promise<void> {
    this.#sweep();
    await Promise.all(
      [...this.#closing].flatMap(([closing, of]) => (id === undefined || of === id ? closing : [])),
    );
  }

  /** Restarts the source's servers that are in use, and has one that sleeps list afresh. `showing` stays their problem meanwhile. */
  restart(id: string, showing?: Problem): void {
    for (const server of this.#servers.get(id) ?? [])
      if (server.keeper.context.eager || server.connection) server.restart(showing);
      else if (server.status === 'asleep') server.forgetCache();
  }

  credentialsChanged(id: string, showing?: Problem): void {
    this.restart(id, showing);
    this.#credentials.emit(id);
  }

  async whenCredentialsChange(id: string, signal: AbortSignal): Promise<void> {
    await once(this.#credentials, id, { signal });
  }

  #sweep(): void {
    const unused = [...this.#left].filter(({ holders }) => holders.size === 0);
    this.#left.clear();
    for (const server of unused) {
      const { id } = server.keeper.configured;
      const others = this.#servers.get(id)?.filter((each) => each !== server) ?? [];
      if (others.length > 0) this.#servers.set(id, others);
      else this.#servers.delete(id);
      const closing = server.close().finally(() => this.#closing.delete(closing));
      this.#closing.set(closing, id);
    }
  }
}
