import { Failure } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import type { Lists } from '#shared/protocol/resource.ts';
import type { Tool } from '#shared/protocol/tool.ts';
import { isPinned, type SourceSpec } from '../config/merge.ts';
import type { Listing } from '../storage/listing-store.ts';
import { asPin } from '../storage/pin-store.ts';
import type { Mask } from '../system/mask.ts';
import type { SourceContext } from './context.ts';

/** What one source is known to offer: from the cache at first, and then as its server last said. */
export class ToolList {
  listing: Listing | undefined;
  /** Its resources and prompts, which are kept only for a server that may sleep. */
  lists: Lists | undefined;
  readonly #context: SourceContext;
  readonly #source: SourceSpec;
  readonly #fingerprint: string;

  constructor(context: SourceContext, source: SourceSpec, fingerprint: string) {
    this.#context = context;
    this.#source = source;
    this.#fingerprint = fingerprint;
    const cached = context.listings.get(source.id, fingerprint);
    if (!cached) return;
    const { lists, ...listing } = cached;
    this.listing = listing;
    this.lists = lists;
  }

  /** Throws if a first listing cannot be pinned, since nothing could then be checked against it. */
  async remember(listing: Listing, mask: Mask): Promise<void> {
    const { pins } = this.#context;
    const { id } = this.#source;
    // Older pins may hold what has become a secret since.
    if (isPinned(this.#source))
      await pins.update(
        id,
        (pinned) => mask.inMessage(pinned) ?? [...listing.tools, ...(listing.skills ?? []).map(asPin)],
      );
    // What has been worked out from the tools, such as the index for search, holds while they are the same objects.
    const known = this.listing?.tools;
    this.listing =
      known && canonical(known) === canonical(listing.tools) ? { ...listing, tools: known } : listing;
    this.#store();
  }

  forget(): void {
    this.listing = this.lists = undefined;
    this.#context.listings.delete(this.#source.id);
  }

  keep(lists: Lists | undefined): void {
    if (lists === this.lists) return;
    this.lists = lists;
    this.#store();
  }

  /** A call is allowed on the strength of a definition, which may have come from the cache. */
  checkUnchanged(tool: Tool): void {
    const current = this.listing?.tools.find(({ name }) => name === tool.name);
    if (!current)
      throw new Failure({
        code: 'unknown_tool',
        message: `${this.#source.name} no longer has the tool "${tool.name}".`,
      });
    if (current !== tool && canonical(current) !== canonical(tool)) {
      throw new Failure({
        code: 'tool_changed',
        message: `"${tool.name}" has just changed, so it was not run. Call it again.`,
      });
    }
  }

  #store(): void {
    const { listing, lists } = this;
    if (listing) this.#context.listings.put(this.#source.id, this.#fingerprint, { ...listing, lists });
  }
}
