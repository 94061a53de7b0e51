import { ignore, unlessAborted } from '#shared/abort.ts';
import { causesOf, explain, Failure } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import type { Kind } from '#shared/sources/definition.ts';
import type { Status } from '#shared/sources/source.ts';
import { servingWords, transportOf } from '#shared/sources/status.ts';
import { log } from '../../platform/log.ts';
import { AuthRequired, isAuthProblem } from '../auth/auth-required.ts';
import type { Challenge } from '../auth/challenge.ts';
import { kindOfSource, type SourceSpec } from '../config/merge.ts';
import { Mask } from '../system/mask.ts';
import { nextSerial } from '../system/serial.ts';
import type { Access } from './access.ts';
import type { Answerer } from './connection/client.ts';
import type { Connection } from './connection/connection.ts';
import type { Limits, Occasion, Party } from './connection/exchanges.ts';
import { DEFAULT_STARTUP_TIMEOUT_MS, type SourceContext } from './context.ts';
import { closedHold, type Hold } from './hold.ts';
import type { LaunchNotes } from './launch/launch.ts';
import type { Library } from './library.ts';
import { OutputLog } from './output-log.ts';
import { ProjectBinding } from './project-binding.ts';
import { Refresher } from './refresher.ts';
import { retryDelay, STABLE_MS } from './retry.ts';
import { resolvesAlike } from './sharing.ts';
import { LateTools } from './sleep/late-tools.ts';
import { Sleeper } from './sleep/sleeper.ts';
import { ToolList } from './tool-list.ts';
import { Traffic } from './traffic.ts';

type State =
  | { readonly tag: 'idle' }
  /** Not running either, but its tools are known, and it starts only when it is needed. */
  | { readonly tag: 'asleep' }
  | { readonly tag: 'held'; readonly hold: Hold }
  /** A retry in the background goes on `showing` the last problem, so that the status does not flicker. */
  | {
      readonly tag: 'connecting';
      readonly abort: AbortController;
      readonly done: Promise<Connection>;
      readonly showing?: Problem;
    }
  | { readonly tag: 'connected'; readonly connection: Connection; readonly since: number }
  | {
      readonly tag: 'failed';
      readonly problem: Problem;
      readonly retry?: NodeJS.Timeout;
      readonly awaitsUser: boolean;
      readonly hasRested?: boolean;
    };

/** A workspace's source, as the server that it uses knows it. */
export interface Holder {
  readonly configured: SourceSpec;
  readonly context: SourceContext;
  /** Names all that the files say about how the server is started, and why it may not be. */
  readonly terms: { readonly fingerprint: string; readonly hold: Hold | undefined };
  readonly party: Party;
  readonly access: Access;
  readonly library: Library;
  readonly limits: Limits;
  /** How long the server may go unused. Without this, the holder wants it to run always. */
  readonly idleMs: number | undefined;
  /** It has a call, a task, an app or a subscription open. A server's question always belongs to one of those. */
  readonly isBusy: boolean;
  readonly announce: () => void;
  /** The server has turned out to depend on its project, and this holder's is another. */
  readonly moveOn: () => void;
}

/** A server, for as long as some workspace defines it so. Connections come and go under it. */
export class Server {
  notes: LaunchNotes = { unset: [], environment: [] };
  revision = nextSerial();
  /** What it last asked for when it turned a request away. */
  challenge: Challenge = {};
  readonly holders = new Set<Holder>();
  readonly mask = new Mask();
  readonly output = new OutputLog(this.mask, () => this.changed());
  readonly traffic = new Traffic(this.mask, () => this.changed());
  readonly tools: ToolList;
  readonly sleeper: Sleeper;

  /** Settles when the servers that this one replaces have let go of their ports and files. */
  readonly #after: () => Promise<unknown>;
  /** Connections and attempts that are on their way out. */
  readonly #leaving = new Map<Promise<unknown>, Connection | undefined>();
  readonly #toolRefresher = new Refresher(() => this.#relist());
  readonly #binding: ProjectBinding = new ProjectBinding(this);
  #keeper: Holder;
  #state: State;
  #setbacks = { worked: false, streak: 0 };

  constructor(first: Holder, after: () => Promise<unknown>) {
    const { context, configured, terms } = first;
    this.#keeper = first;
    this.#after = after;
    this.#state = terms.hold ? { tag: 'held', hold: terms.hold } : { tag: 'idle' };
    this.tools = new ToolList(context, configured, terms.fingerprint);
    this.sleeper = new Sleeper(this, () => this.#rest());
  }

  /** The holder whose environment and project count: the window's, or else the oldest. */
  get keeper(): Holder {
    return this.#keeper;
  }

  suits(holder: Holder): boolean {
    const { configured, context, terms } = this.#keeper;
    return (
      canonical(terms) === canonical(holder.terms) &&
      this.#binding.admits(holder) &&
      resolvesAlike(configured.definition, context, holder.context)
    );
  }

  join(holder: Holder): void {
    this.holders.add(holder);
    this.#chooseKeeper();
    this.reconsider();
  }

  leave(holder: Holder): void {
    this.holders.delete(holder);
    this.#chooseKeeper();
    this.reconsider();
  }

  /** Follows its holders' lifecycles. A server that is running goes on, and only its idle time changes. */
  reconsider(): void {
    const state = this.#state;
    if (this.holders.size === 0) return;
    if (state.tag === 'idle' || state.tag === 'asleep') {
      const tag = this.sleeper.whileStopped;
      if (tag === 'start') this.restart();
      else if (tag !== state.tag) this.#enter({ tag });
    }
    if (state.tag === 'connected') void this.sleeper.keepLists(state.connection);
    // Its retries may have ended with its idle time.
    if (state.tag === 'failed' && state.hasRested && this.sleeper.isKeptAwake) this.#attempt(state.problem);
    this.sleeper.setClock();
  }

  get status(): Status {
    if (this.#state.tag === 'held') return this.#state.hold.status;
    if (this.#state.tag === 'connected' || this.#state.tag === 'asleep') return this.#state.tag;
    const { problem } = this;
    return problem ? (isAuthProblem(problem) ? 'needs_auth' : 'unreachable') : 'connecting';
  }

  get problem(): Problem | undefined {
    const state = this.#state;
    if (state.tag === 'held') return state.hold.problem;
    if (state.tag === 'failed') return state.problem;
    return state.tag === 'connecting' ? state.showing : undefined;
  }

  /** Whether it may be started at all. */
  get usable(): boolean {
    return this.#state.tag !== 'held';
  }

  get connection(): Connection | undefined {
    return this.#state.tag === 'connected' ? this.#state.connection : undefined;
  }

  /** Whether it has failed, and will be tried again by itself. */
  get isRetrying(): boolean {
    return this.#state.tag === 'failed' && this.#state.retry !== undefined;
  }

  /** Settles once a change to the tools that it has announced is known. */
  get relisted(): Promise<void> {
    return this.#toolRefresher.refreshed;
  }

  get kind(): Kind {
    return this.connection?.kind ?? kindOfSource(this.#keeper.configured);
  }

  /** What is amiss with its definition, its list of tools or its messages, though it may work. */
  get warnings(): string[] {
    const unset = this.notes.unset.map(({ message }) => message);
    const { serving } = this.notes;
    const roots = serving ? [`${servingWords(serving)} To keep it to those, set "roots": false.`] : [];
    return [...unset, ...roots, ...(this.tools.listing?.warnings ?? []), ...this.traffic.repairs];
  }

  changed(): void {
    this.revision = nextSerial();
    for (const holder of this.holders) holder.announce();
  }

  /** The open connection, or a new one. The signal ends only the caller's wait. */
  async connect(asker: Holder, signal?: AbortSignal): Promise<Connection> {
    for (;;) {
      const state = this.#state;
      if (state.tag === 'held') throw new Failure(state.hold.problem);
      if (state.tag === 'connected') return state.connection;
      // The asker's PATH may have what the keeper's lacks.
      const starter = this.problem?.code === 'command_not_found' ? asker : undefined;
      const attempt = state.tag === 'connecting' ? state : this.#attempt(undefined, starter);
      try {
        return await unlessAborted(attempt.done, signal);
      } catch (error) {
        // An attempt that was called off has a successor, or the source is gone.
        if (!attempt.abort.signal.aborted || signal?.aborted) throw error;
      }
    }
  }

  /** Starts afresh. Calls in flight finish on the old connection. `showing` stays its problem meanwhile. */
  restart(showing?: Problem): void {
    if (!this.usable) return;
    this.#setbacks = { worked: false, streak: 0 };
    this.#attempt(showing);
  }

  /** For one that is asleep, whose lists may be those of another account. It is started when they are next wanted. */
  forgetCache(): void {
    this.tools.forget();
    this.reconsider();
  }

  /** After sleep or a change of network, makes the status true again. */
  recheck(): void {
    const state = this.#state;
    if (state.tag === 'connected') void state.connection.check();
    if (state.tag === 'failed' && (state.retry ?? state.awaitsUser)) this.#attempt(state.problem);
    // Its permissions may have been edited meanwhile.
    this.changed();
  }

  /** Makes sure that a connection from earlier still works, and that the tools are as the server has them now. */
  async verify(): Promise<void> {
    await this.connection?.check();
    if (this.connection) this.#toolRefresher.refresh();
  }

  /** Ends its connections and their process trees. */
  async close(): Promise<void> {
    this.#enter({ tag: 'held', hold: closedHold(this.#keeper.configured) });
    for (const connection of this.#leaving.values()) void connection?.close();
    await Promise.allSettled(this.#leaving.keys());
  }

  /** A server that has failed goes on showing why, but is not tried again until it is needed. */
  #rest(): void {
    const state = this.#state;
    if (state.tag === 'failed') {
      this.#enter({ ...state, retry: undefined, hasRested: true });
      return;
    }
    this.#setbacks = { worked: false, streak: 0 };
    this.#enter({ tag: 'asleep' });
  }

  #chooseKeeper(): void {
    const holders = [...this.holders];
    this.#keeper = holders.find(({ context }) => context.eager) ?? holders[0] ?? this.#keeper;
    this.#binding.followKeeper();
  }

  /** A question goes to the workspace whose request it is about. */
  #answerer(): Answerer {
    const of = (occasion: Occasion | undefined) => (occasion?.party ?? this.#keeper.party).answerer();
    return {
      elicit: async (request, occasion) => (await of(occasion)).elicit(request, occasion),
      sample: async (request, occasion) => (await of(occasion)).sample(request, occasion),
      finished: async (occasion) => (await of(occasion)).finished(occasion),
    };
  }

  /** The only place where the state changes. It releases whatever the old state owned. */
  #enter(next: State): void {
    const [last, status] = [this.#state, this.status];
    this.#state = next;
    if (this.status !== status)
      void log('info', `${this.#keeper.configured.id}: ${this.problem?.code ?? this.status}`);
    if (last.tag === 'failed') clearTimeout(last.retry);
    if (last.tag === 'connected') this.#track(last.connection.drain(), last.connection);
    if (last.tag === 'connecting' && (next.tag === 'connecting' || next.tag === 'held')) {
      last.abort.abort();
      this.#track(last.done);
    }
    this.sleeper.followState();
    this.changed();
  }

  #track(leaving: Promise<unknown>, connection?: Connection): void {
    this.#leaving.set(leaving, connection);
    void leaving.catch(ignore).then(() => this.#leaving.delete(leaving));
  }

  /** A second connection, in a session that an earlier one has begun. The caller closes it. */
  async rejoin(
    { configured, context }: Holder,
    sessionId: string,
    onLost: () => void,
    signal: AbortSignal,
  ): Promise<Connection> {
    const { output, traffic, mask } = this;
    return (await import('./open.ts')).rejoin(
      context,
      { ...configured, mask },
      {
        ...{ sessionId, onLost, signal, output, traffic },
        ...{ onToolsChanged: ignore, onListsChanged: ignore, onResourceChanged: ignore },
        answerer: this.#answerer(),
        project: this.#binding.tell,
        notes: { unset: [], environment: [] },
        era: 'legacy',
      },
    );
  }

  #attempt(showing?: Problem, starter?: Holder) {
    const abort = new AbortController();
    const done = Promise.resolve().then(() => this.#open(starter ?? this.#keeper, abort.signal));
    done.catch(ignore);
    this.#enter({ tag: 'connecting', abort, done, showing });
    return { abort, done };
  }

  async #open({ configured, context, access }: Holder, signal: AbortSignal): Promise<Connection> {
    const notes: LaunchNotes = { unset: [], environment: [] };
    const late = new LateTools();
    try {
      // Two copies of a local server would fight over its files and ports.
      const local = this.kind === 'stdio';
      const earlier = [...this.#leaving].flatMap(([leaving, connection]) =>
        local && connection ? [leaving] : [],
      );
      await unlessAborted(Promise.allSettled([context.ready, this.#after(), ...earlier]), signal);
      // An override is one project's, and the sign-in may serve again outside it.
      if (configured.overrides.length === 0) this.#track(access.endStale());
      const { openConnection } = await import('./open.ts');

      this.notes = notes;
      this.traffic.reconnecting();
      const opened = await openConnection(
        context,
        { ...configured, mask: this.mask },
        {
          output: this.output,
          traffic: this.traffic,
          answerer: this.#answerer(),
          project: this.#binding.tell,
          onListsChanged: () => {
            // Where lists are kept, a change is announced once it has turned out to be one.
            for (const { library } of this.holders) library.listsChanged(this.tools.lists !== undefined);
            this.sleeper.listsChanged();
          },
          onResourceChanged: (uri) => this.holders.forEach(({ library }) => library.resourceChanged(uri)),
          notes,
          era: this.tools.listing?.era,
          signal,
          onLost: (lost, failure) => {
            if (lost === this.connection) this.#lose(failure);
          },
          onToolsChanged: () => {
            late.announced();
            if (this.connection) this.#toolRefresher.refresh();
          },
        },
      );
      const { connection } = opened;
      try {
        const listing = await late.awaited(opened, this.sleeper.promised, this.#startupMs, signal);
        signal.throwIfAborted();
        await this.tools.remember(listing, this.mask);
        signal.throwIfAborted();
        await unlessAborted(this.sleeper.keepLists(connection), signal);
        if (connection.loss) throw connection.loss;
      } catch (error) {
        await connection.close();
        throw error;
      }
      this.#setbacks.worked = true;
      this.sleeper.released(true);
      this.#enter({ tag: 'connected', connection, since: performance.now() });
      // Its lifecycle may have changed while it was starting.
      this.reconsider();
      if (late.isDue) this.#toolRefresher.refresh();
      for (const { library } of this.holders) library.reconnected(this.tools.lists !== undefined);
      return connection;
    } catch (error) {
      throw signal.aborted ? error : new Failure(this.#fail(error));
    }
  }

  /** A server that would have slept anyway, and that nobody is using, is not started again only to wait. */
  #lose(error: unknown): void {
    const problem = this.mask.problem(error);
    if (!this.sleeper.isSpare || isAuthProblem(problem)) {
      this.#fail(error);
      return;
    }
    this.output.add(
      `It was lost while idle, and will be started when it is needed. ${explain(problem)}`,
      'warning',
    );
    this.#rest();
  }

  #fail(error: unknown): Problem {
    const challenge = causesOf(error).find((cause) => cause instanceof AuthRequired)?.challenge;
    if (challenge) this.challenge = challenge;
    if (this.#state.tag === 'connected' && performance.now() - this.#state.since > STABLE_MS)
      this.#setbacks.streak = 0;

    const problem = this.mask.problem(error);
    const delay = retryDelay({ ...this.#setbacks, problem, local: transportOf(this.kind) === 'stdio' });
    this.#setbacks.streak++;
    const retry = delay === undefined ? undefined : setTimeout(() => this.#attempt(problem), delay);
    // A command may supply what was missing. If only a call was turned away, connecting would prove nothing.
    const awaitsUser =
      this.#state.tag === 'connecting' &&
      (isAuthProblem(problem) || ['unset_variable', 'keychain_error'].includes(problem.code));
    this.#enter({ tag: 'failed', problem, retry, awaitsUser });
    return problem;
  }

  get #startupMs(): number {
    return this.#keeper.configured.definition.startup_timeout_ms ?? DEFAULT_STARTUP_TIMEOUT_MS;
  }

  async #relist(): Promise<void> {
    const { connection } = this;
    try {
      const listing = await connection?.listTools(this.#startupMs);
      if (listing && connection === this.connection) await this.tools.remember(listing, this.mask);
      this.changed();
    } catch (error) {
      if (connection === this.connection) this.#fail(error);
    }
  }
}
