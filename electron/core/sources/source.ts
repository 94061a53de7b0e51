import { Failure } from '#shared/failure.ts';
import type { JsonObject } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import type { Lists } from '#shared/protocol/resource.ts';
import type { Tool, ToolResult } from '#shared/protocol/tool.ts';
import type { Status } from '#shared/sources/source.ts';
import { AuthRequired } from '../auth/auth-required.ts';
import type { SourceSpec } from '../config/merge.ts';
import { Access } from './access.ts';
import type { Answerer } from './connection/client.ts';
import type { Connection } from './connection/connection.ts';
import { Dropped, outcomeUnknown } from './connection/dropped.ts';
import { type Limits, limitsOf, type Occasion, type Party } from './connection/exchanges.ts';
import type { SourceContext } from './context.ts';
import { EarlierSessions } from './earlier-sessions.ts';
import type { TaskName } from './edge/tasks.ts';
import { closedHold, type Hold } from './hold.ts';
import { Library } from './library.ts';
import type { Pool } from './pool.ts';
import type { Holder, Server } from './server.ts';
import { idleTimeOf } from './sleep/lifecycle.ts';

interface AllowedCall {
  readonly tool: Tool;
  readonly args: Record<string, unknown>;
  readonly repeatable: boolean;
  /** Throws if, now that it can be sent, it no longer may be. */
  readonly confirm: () => void;
}

export interface SourceOptions {
  readonly pool: Pool;
  readonly answererFor: (source: Source) => Promise<Answerer>;
  readonly onChange: () => void;
}

/** One workspace's definition of a server, and its way to that server, which other workspaces may use too. */
export class Source implements Holder {
  /** Its name, its place in the files and what only the gate reads can change without a restart. */
  configured: SourceSpec;
  readonly context: SourceContext;
  readonly terms: Holder['terms'];
  readonly party: Party;
  readonly access: Access;
  readonly library: Library;
  readonly announce: () => void;
  readonly #pool: Pool;
  readonly #closing = new AbortController();
  readonly #earlier = new EarlierSessions((sessionId, onLost) =>
    this.#server.rejoin(this, sessionId, onLost, this.whileOpen),
  );
  #server: Server;
  #closed: Hold | undefined;
  /** Its calls, requests, tasks and apps. */
  #open = 0;
  readonly #endOfUse = this.#ending(true);
  readonly #endOfLook = this.#ending(false);

  constructor(
    context: SourceContext,
    configured: SourceSpec,
    terms: Holder['terms'],
    options: SourceOptions,
  ) {
    const mask = () => this.mask;
    const subject = {
      ...configured,
      get mask() {
        return mask();
      },
    };
    this.configured = configured;
    this.context = context;
    this.terms = terms;
    this.party = { project: context.config.root, answerer: () => options.answererFor(this) };
    this.announce = options.onChange;
    this.access = new Access(context, subject, this.changed);
    this.library = new Library({
      mask,
      changed: this.changed,
      unfollowed: () => this.#server.sleeper.released(true),
      connect: () => this.connect(),
      kept: () => (this.#server.connection ? undefined : this.keptLists),
      offers: (capability) => this.listing?.offers?.[capability] === true,
      request: (method, params, occasion) =>
        this.#send(
          () => true,
          occasion,
          (connection, limits, own) => connection.request(method, params, limits, own),
          // A server whose lists keep changing would otherwise be kept awake by whoever shows them.
          !method.endsWith('/list'),
        ),
    });
    this.#pool = options.pool;
    this.#server = this.#pool.serverFor(this);
    this.#server.join(this);
  }

  get server(): Server {
    return this.#server;
  }

  get status(): Status {
    const status = this.#closed?.status ?? this.#server.status;
    // It sleeps on another workspace's terms. This one starts it as if it had never run.
    return status === 'asleep' && this.idleMs === undefined ? 'connecting' : status;
  }

  get idleMs(): number | undefined {
    return idleTimeOf(this.configured, this.context.config.current.mcp);
  }

  get isBusy(): boolean {
    return this.#open > 0 || this.library.isFollowing;
  }

  get limits(): Limits {
    return limitsOf(this.context.config.current.mcp, this.configured.definition.call_timeout_ms);
  }

  /** Its resources and prompts, if they can be listed without its server. Not once that turns the user away. */
  get keptLists(): Lists | undefined {
    const mayList = this.idleMs !== undefined && this.usable && this.status !== 'needs_auth';
    return mayList ? this.#server.tools.lists : undefined;
  }

  get problem(): Problem | undefined {
    return this.#closed?.problem ?? this.#server.problem;
  }

  /** Whether it may be started at all. */
  get usable(): boolean {
    return !this.#closed && this.#server.usable;
  }

  /** Aborts once it has been changed, disabled or removed. */
  get whileOpen(): AbortSignal {
    return this.#closing.signal;
  }

  get kind() {
    return this.#server.kind;
  }

  get mask() {
    return this.#server.mask;
  }

  get output() {
    return this.#server.output;
  }

  /** The last known tools, which may be from an earlier run. */
  get listing() {
    return this.#server.tools.listing;
  }

  /** Settles once a change to the tools that the server has announced is known. */
  get relisted(): Promise<void> {
    return this.#server.relisted;
  }

  readonly changed = (): void => this.#server.changed();

  readonly moveOn = (): void => {
    this.#pool.leave(this.#server, this);
    this.#server = this.#pool.serverFor(this);
    this.#server.join(this);
    this.library.reconnected();
  };

  /** Keeps its server from falling asleep, but does not wake it. The idle time begins anew after a use. */
  keepAwake(isUse = true): Disposable {
    this.#open++;
    return isUse ? this.#endOfUse : this.#endOfLook;
  }

  #ending(wasUse: boolean): Disposable {
    return {
      [Symbol.dispose]: () => {
        this.#open--;
        this.#server.sleeper.released(wasUse);
      },
    };
  }

  /** The open connection, or a new one. The signal ends only the caller's wait. */
  async connect(signal?: AbortSignal): Promise<Connection> {
    for (let connection, server; ; connection = await server.connect(this, signal)) {
      if (this.#closed) throw new Failure(this.#closed.problem);
      if (connection && server === this.#server) return connection;
      server = this.#server;
    }
  }

  /** The result may stand for a task, which is never started twice, whatever its tool. */
  call({ tool, args, repeatable, confirm }: AllowedCall, occasion: Occasion): Promise<ToolResult> {
    return this.#send(
      (connection) => repeatable && !connection.startsTasks(tool),
      occasion,
      (connection, limits, own) => {
        this.#server.tools.checkUnchanged(tool);
        confirm();
        return connection.callTool(tool, args, limits, own);
      },
    );
  }

  /** A request about a task, which does no harm if it arrives twice. */
  askAfter(
    { id, sessionId }: TaskName,
    method: string,
    more: JsonObject,
    occasion: Occasion,
  ): Promise<JsonObject> {
    return this.#send(
      () => true,
      occasion,
      (current, limits, own) =>
        this.#earlier.within(sessionId, current, (connection) =>
          connection.request(method, { taskId: id, ...more }, limits, own),
        ),
    );
  }

  /** What a call would do to a file. Only a folder can say. */
  async preview(
    tool: string,
    args: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<string[] | undefined> {
    return this.kind === 'folder' ? (await this.connect(signal)).preview(tool, args) : undefined;
  }

  /** Lets go of its server, and ends any sign-in. */
  async close(): Promise<void> {
    this.#closed = closedHold(this.configured);
    this.#closing.abort(new Failure(this.#closed.problem));
    this.#pool.leave(this.#server, this);
    await Promise.allSettled([this.library.watch(undefined), this.access.cancel(), this.#earlier.close()]);
  }

  /** Sends a request again, once, only if that cannot do anything twice. */
  async #send<Result>(
    isRepeatable: (connection: Connection) => boolean,
    occasion: Occasion,
    send: (connection: Connection, limits: Limits, occasion: Occasion) => Promise<Result>,
    isUse = true,
  ): Promise<Result> {
    // Either the server is already on its way out, and this waits for the next, or it stays until this has ended.
    using _awake = this.keepAwake(isUse);
    for (let tries = 1; ; tries++) {
      const connection = await this.connect(occasion.signal);
      const repeatable = isRepeatable(connection);
      try {
        return await send(connection, this.limits, { ...occasion, party: this.party });
      } catch (error) {
        if (error instanceof AuthRequired) this.#server.challenge = error.challenge;
        if (!(error instanceof Dropped)) throw error;
        if (error.sent && !repeatable) throw outcomeUnknown(error);
        if (tries > 1) throw error;
      }
    }
  }
}
