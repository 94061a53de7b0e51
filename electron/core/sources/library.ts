import { z } from 'zod';
import { ignore } from '#shared/abort.ts';
import { Failure } from '#shared/failure.ts';
import type { JsonObject } from '#shared/json.ts';
import type { Completion, Lists, Message, PromptList, ResourceList } from '#shared/protocol/resource.ts';
import { type Content, contentSchema, resourceContentsSchema } from '#shared/protocol/tool.ts';
import { throttle } from '../../platform/throttle.ts';
import type { Mask } from '../system/mask.ts';
import type { Connection } from './connection/connection.ts';
import type { Occasion } from './connection/exchanges.ts';
import { type Ask, promptsOf, readAnswer, resourcesOf } from './lists.ts';

const MAX_COMPLETIONS = 100;
/** However often a server announces changes, whoever shows them hears of them no faster than this. */
const CHANGE_MS = 500;
const BACKGROUND: Occasion = { signal: new AbortController().signal, background: true };

const readSchema = z.object({ contents: z.array(resourceContentsSchema) });
const filledSchema = z.object({
  messages: z.array(z.object({ role: z.enum(['user', 'assistant']), content: contentSchema })),
});
const suggestionsSchema = z.object({ completion: z.object({ values: z.array(z.string()) }) });

interface Owner {
  readonly mask: () => Mask;
  readonly connect: () => Promise<Connection>;
  readonly offers: (capability: 'resources' | 'prompts') => boolean;
  readonly request: (method: string, params: JsonObject, occasion: Occasion) => Promise<JsonObject>;
  /** The lists to give while there is no connection. */
  readonly kept: () => Lists | undefined;
  readonly changed: () => void;
  readonly unfollowed: () => void;
}

type Loading<Kinds extends keyof Lists> = { [Kind in Kinds]?: Promise<Lists[Kind]> };

/** One source's resources and prompts. A list is fetched when it is first wanted, and kept until it changes. */
export class Library {
  /** They grow when a list, or the watched resource, has changed. */
  readonly revisions = { lists: 0, watched: 0 };
  readonly #owner: Owner;
  #lists: Loading<keyof Lists> = {};
  readonly #followed = new Map<string, AbortController>();
  /** Until its server turns out to have no subscriptions. */
  #canFollow = true;
  #onUpdate: (uri: string) => void = ignore;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  readonly #announce = (what: keyof Library['revisions']) =>
    throttle(CHANGE_MS, () => {
      this.revisions[what]++;
      this.#owner.changed();
    });
  readonly #announceLists = this.#announce('lists');
  readonly #announceWatched = this.#announce('watched');

  /** Whether it is subscribed to a resource. */
  get isFollowing(): boolean {
    return this.#followed.size > 0 && this.#canFollow;
  }

  /** With `quietly`, they only may have, and whoever finds out will say so. */
  listsChanged(quietly = false): void {
    this.#lists = {};
    if (!quietly) this.#announceLists();
  }

  resourceChanged(uri: string): void {
    if (this.#followed.size > 0) this.#onUpdate(uri);
  }

  /** A new connection knows nothing of what the last one was asked. */
  reconnected(quietly = false): void {
    if (this.#lists.resources ?? this.#lists.prompts) this.listsChanged(quietly);
    for (const [uri, { signal }] of this.#followed)
      this.#subscribe(uri, signal).then(() => this.resourceChanged(uri), ignore);
  }

  resources(): Promise<ResourceList> {
    return this.#list('resources', resourcesOf);
  }

  prompts(): Promise<PromptList> {
    return this.#list('prompts', promptsOf);
  }

  async read(uri: string, occasion: Occasion): Promise<Content[]> {
    const { contents } = await this.#fetch('resources/read', { uri }, readSchema, occasion);
    return contents.map((resource) => ({ type: 'resource', resource }));
  }

  async fill(name: string, values: Readonly<Record<string, string>>, occasion: Occasion): Promise<Message[]> {
    const { messages } = await this.#fetch(
      'prompts/get',
      { name, arguments: values },
      filledSchema,
      occasion,
    );
    return messages.map(({ role, content }) => ({ role, content: [content] }));
  }

  async complete({ ref, argument, values }: Completion): Promise<string[]> {
    const { capabilities, server } = await this.#owner.connect();
    // The first revision had completions, but no way to declare them.
    if (!capabilities.completions && server.revision > '2024-11-05') return [];
    const { [argument]: value = '', ...others } = values;
    const params = { ref, argument: { name: argument, value }, context: { arguments: others } };
    const { completion } = await this.#fetch('completion/complete', params, suggestionsSchema, BACKGROUND);
    return completion.values.slice(0, MAX_COMPLETIONS);
  }

  /** Subscribes to one resource, in place of the last. */
  watch(uri: string | undefined): Promise<void> {
    return this.follow(uri === undefined ? [] : [uri], this.#announceWatched);
  }

  /** Subscribes to these, in place of all others. `onUpdate` may also hear of one that another workspace follows. */
  async follow(uris: readonly string[], onUpdate: (uri: string) => void): Promise<void> {
    this.#onUpdate = onUpdate;
    for (const [uri, abort] of this.#followed) {
      if (uris.includes(uri)) continue;
      this.#followed.delete(uri);
      abort.abort();
      this.#owner.unfollowed();
    }
    const added = [...new Set(uris)].filter((uri) => !this.#followed.has(uri));
    await Promise.all(
      added.map((uri) => {
        const abort = new AbortController();
        this.#followed.set(uri, abort);
        return this.#subscribe(uri, abort.signal);
      }),
    );
  }

  async #subscribe(uri: string, until: AbortSignal): Promise<void> {
    const connection = await this.#owner.connect();
    this.#canFollow = connection.capabilities.resources?.subscribe === true;
    if (!this.#canFollow) this.#owner.unfollowed();
    if (!until.aborted) await connection.watch(uri, until);
  }

  /** A server that sleeps is not woken for a list that was kept. */
  #list<Kind extends keyof Lists>(
    kind: Kind,
    load: (ask: Ask | undefined) => Promise<Lists[Kind]>,
  ): Promise<Lists[Kind]> {
    const { kept, connect, offers } = this.#owner;
    const known = kept()?.[kind];
    if (known) return Promise.resolve(known);
    const lists: Loading<Kind> = this.#lists;
    return (lists[kind] ??= connect()
      .then(() => load(offers(kind) ? (method, params) => this.#ask(method, params, BACKGROUND) : undefined))
      .catch((error: unknown) => {
        this.#lists = {};
        throw error;
      }));
  }

  async #fetch<Result>(
    method: string,
    params: JsonObject,
    schema: z.ZodType<Result>,
    occasion: Occasion,
  ): Promise<Result> {
    return readAnswer(method, await this.#ask(method, params, occasion), schema);
  }

  #ask(method: string, params: JsonObject, occasion: Occasion): Promise<JsonObject> {
    return this.#owner.request(method, params, occasion).catch((error: unknown) => {
      occasion.signal.throwIfAborted();
      throw new Failure(this.#owner.mask().problem(error));
    });
  }
}
