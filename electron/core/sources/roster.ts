import { ignore } from '#shared/abort.ts';
import { isLeftOut } from '#shared/chats/left-out.ts';
import { Failure } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import { slugOf } from '#shared/sources/slug.ts';
import type { SignedOut } from '../auth/sign-out.ts';
import { unknownSource } from '../config/edit.ts';
import { DOCS, type SourceSpec } from '../config/merge.ts';
import type { SourceContext } from './context.ts';
import { holdOf } from './hold.ts';
import { fingerprintOf } from './sharing.ts';
import { Source, type SourceOptions } from './source.ts';

/** One workspace's sources: one for each definition in its config, and for each that its scripts have registered. */
export class Roster {
  readonly #context: SourceContext;
  readonly #options: SourceOptions;
  readonly #leaving = new Set<Promise<unknown>>();
  readonly #lastWords = new Set<Promise<unknown>>();
  #members = new Map<string, Source>();
  #registered: readonly SourceSpec[];
  #isClosed = false;

  constructor(context: SourceContext, options: SourceOptions, registered: readonly SourceSpec[] = []) {
    this.#context = context;
    this.#options = options;
    this.#registered = registered;
  }

  get all(): Source[] {
    return [...this.#members.values()];
  }

  get registered(): readonly SourceSpec[] {
    return this.#registered;
  }

  /** Those that may be started, less the ones that a chat has left out. */
  reachable(excluded: readonly string[]): Source[] {
    return this.all.filter(({ usable, configured }) => usable && !isLeftOut(excluded, configured));
  }

  /** By its slug or, as people type it, by its name. */
  find(slug: string): Source {
    const found = [slug, slugOf(slug)]
      .map((each) => this.all.find(({ configured }) => configured.slug === each))
      .find(Boolean);
    if (!found)
      throw unknownSource(
        slug,
        this.all.map(({ configured }) => configured.slug),
      );
    return found;
  }

  /** The source that has this id now, which after an edit is a new one. */
  current(source: Source): Source {
    return this.#members.get(source.configured.id) ?? source;
  }

  /** Follows the config. Only a source whose launch has changed is restarted. */
  reconcile(): void {
    if (this.#isClosed) return;
    const { current, root } = this.#context.config;
    // All that could throw comes first, so that no running source is ever left without an owner.
    const registered = this.#registered.filter(
      ({ slug }) => !current.sources.some((own) => own.slug === slug),
    );
    const wanted = [...current.sources, ...registered, DOCS].map((configured) => ({
      configured,
      terms: { fingerprint: fingerprintOf(configured, root), hold: holdOf(configured, current.mcp) },
    }));
    const before = this.#members;
    this.#members = new Map();
    for (const { configured, terms } of wanted) {
      const old = before.get(configured.id);
      const kept = canonical(old?.terms) === canonical(terms) ? old : undefined;
      if (kept) before.delete(configured.id);
      const source = kept ?? new Source(this.#context, configured, terms, this.#options);
      source.configured = configured;
      this.#members.set(configured.id, source);
      source.server.reconsider();
      source.changed();
    }
    for (const source of before.values()) this.#retire(source);
    this.#options.onChange();
  }

  /** Adds a source that is in no file. If the config comes to use its slug, that one counts. */
  register(source: SourceSpec): void {
    this.#registered = [...this.#registered, source];
    this.reconcile();
  }

  unregister(matches: (source: SourceSpec) => boolean): void {
    this.#registered = this.#registered.filter((source) => !matches(source));
    this.reconcile();
  }

  /** Tries every source that is neither connected nor asleep, in parallel, and waits for them all. */
  async connectAll(): Promise<void> {
    const awake = this.all.filter(({ status }) => status !== 'asleep');
    await Promise.allSettled(awake.map((source) => source.connect().then(() => source.relisted)));
  }

  /** After sleep, a change of network or a spell away, makes every status true again. */
  recheck(): void {
    for (const { server } of this.all) server.recheck();
  }

  /** Whether the user has a way to supply the credentials that this problem calls for. */
  canAuthorize({ remedy }: Problem): boolean {
    return remedy !== 'sign_in' || !this.#context.config.current.mcp.disableOAuth;
  }

  async signIn(source: Source): Promise<void> {
    if (!source.usable && source.problem) throw new Failure(source.problem);
    // The server's 401 says where its provider is, and which scope it wants.
    if (source.status === 'connecting' || source.status === 'asleep') await source.connect().catch(ignore);
    await source.access.signIn(source.configured.name, source.server.challenge);
    this.credentialsChanged(source);
  }

  async signOut({ access, configured }: Source): Promise<SignedOut> {
    const outcome = await access.signOut();
    this.#options.pool.restart(configured.id);
    return outcome;
  }

  /** Every workspace that has this source hears of it. */
  credentialsChanged({ configured }: Source, showing?: Problem): void {
    this.#options.pool.credentialsChanged(configured.id, showing);
  }

  whenCredentialsChange({ configured }: Source, signal: AbortSignal): Promise<void> {
    return this.#options.pool.whenCredentialsChange(configured.id, signal);
  }

  /** Settles once every source that has been retired so far has ended, and its server too if nobody else uses that. */
  async retired(): Promise<void> {
    await Promise.all(this.#leaving);
  }

  /** Keeps the sources open for a short request, such as one that cancels a task as its caller leaves. */
  finishFirst<Value>(work: Promise<Value>): Promise<Value> {
    this.#lastWords.add(work);
    return work.finally(() => this.#lastWords.delete(work));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    if (this.#lastWords.size > 0) await Promise.allSettled(this.#lastWords);
    for (const source of this.all) this.#retire(source);
    this.#members.clear();
    return this.retired();
  }

  #retire(source: Source): void {
    const leaving = source
      .close()
      .then(() => this.#options.pool.retired(source.configured.id))
      .finally(() => this.#leaving.delete(leaving));
    this.#leaving.add(leaving);
  }
}
