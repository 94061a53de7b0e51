import { explain } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import type { Mask } from '../../system/mask.ts';
import type { Connection } from '../connection/connection.ts';
import type { Limits } from '../connection/exchanges.ts';
import { type Ask, promptsOf, resourcesOf } from '../lists.ts';
import { Refresher } from '../refresher.ts';
import type { ToolList } from '../tool-list.ts';

interface Owner {
  readonly tools: ToolList;
  readonly mask: Mask;
  readonly limits: () => Limits;
  /** The lists are not as they were kept. With `isFirst`, none were. */
  readonly onKept: (isFirst: boolean) => void;
}

/** Keeps the resources and prompts of a server that may sleep in the cache, so that they can be listed without it. */
export class ListKeeper {
  readonly #owner: Owner;
  readonly #refresher = new Refresher(() => this.#fetch());
  #followed: { readonly connection: Connection; readonly abort: AbortController } | undefined;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  /** Settles once this connection's lists are kept. It is asked directly, so nothing here wakes a server or counts as use. */
  follow(connection: Connection): Promise<void> {
    if (this.#followed?.connection !== connection) {
      this.stop();
      this.#followed = { connection, abort: new AbortController() };
      this.refresh();
    }
    return this.#refresher.refreshed;
  }

  refresh(): void {
    if (this.#followed) this.#refresher.refresh();
  }

  stop(): void {
    this.#followed?.abort.abort();
    this.#followed = undefined;
  }

  async #fetch(): Promise<void> {
    if (!this.#followed) return;
    const { tools, mask, limits, onKept } = this.#owner;
    const { connection, abort } = this.#followed;
    const { signal } = abort;
    const ask: Ask = (method, params) =>
      connection.request(method, params, limits(), { signal, background: true });
    const before = tools.lists;
    const offers = tools.listing?.offers;
    // A list that cannot be had is kept as such, or every look at it would wake the server.
    const because = (error: unknown) => [`They could not be listed: ${explain(mask.problem(error))}`];
    const [resources, prompts] = await Promise.all([
      resourcesOf(offers?.resources ? ask : undefined).catch(
        (error: unknown) => before?.resources ?? { resources: [], templates: [], warnings: because(error) },
      ),
      promptsOf(offers?.prompts ? ask : undefined).catch(
        (error: unknown) => before?.prompts ?? { prompts: [], warnings: because(error) },
      ),
    ]);
    if (signal.aborted || canonical(before) === canonical({ resources, prompts })) return;
    tools.keep({ resources, prompts });
    onKept(!before);
  }
}
