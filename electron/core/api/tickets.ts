import { interruption } from '#shared/chats/transcript.ts';
import { Failure } from '#shared/failure.ts';

export type Tickets = ReturnType<typeof createTickets>;

/** The requests of one session that it can cancel, by the names that it gave them. */
export function createTickets(session: AbortSignal) {
  const open = new Map<AbortController, string | undefined>();
  session.addEventListener('abort', () => open.forEach((_ticket, abort) => abort.abort(session.reason)));
  return {
    follow: async <Value>(
      ticket: string | undefined,
      work: (signal: AbortSignal) => Promise<Value>,
    ): Promise<Value> => {
      const abort = new AbortController();
      if (session.aborted) abort.abort(session.reason);
      open.set(abort, ticket);
      try {
        return await work(abort.signal);
      } finally {
        open.delete(abort);
      }
    },

    cancel(ticket: string): void {
      for (const [abort, each] of open) if (each === ticket) abort.abort(new Failure(interruption(true)));
    },
  };
}
