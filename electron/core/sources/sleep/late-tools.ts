// Some servers add tools just after the handshake. If each wake took their first list for the whole, those tools would
// go and come back, and the call that woke the server might be for one of them.
import { settlesWithin, unlessAborted } from '#shared/abort.ts';
import type { Listing } from '../../storage/listing-store.ts';
import type { Connection } from '../connection/connection.ts';

const PATIENCE_MS = 1500;

/** The changes to its tools that a server announces while it starts. */
export class LateTools {
  /** One has been announced since the tools were last listed. */
  isDue = false;
  #heard = Promise.withResolvers<undefined>();

  announced(): void {
    this.isDue = true;
    this.#heard.resolve(undefined);
  }

  /** Waits only while a tool that was `known` is missing, and only for a server that announces changes. */
  async awaited(
    { connection, listing }: { connection: Connection; listing: Listing },
    known: Listing | undefined,
    timeoutMs: number,
    signal: AbortSignal,
  ): Promise<Listing> {
    if (!known || !connection.capabilities.tools?.listChanged) return listing;
    const deadline = performance.now() + PATIENCE_MS;
    let latest = listing;
    while (!namesIn(latest).isSupersetOf(namesIn(known))) {
      const left = deadline - performance.now();
      if (left <= 0 || !(await unlessAborted(settlesWithin(this.#heard.promise, left), signal))) break;
      this.isDue = false;
      this.#heard = Promise.withResolvers();
      latest = await connection.listTools(timeoutMs, signal);
    }
    return latest;
  }
}

function namesIn({ tools }: Listing): Set<string> {
  return new Set(tools.map(({ name }) => name));
}
