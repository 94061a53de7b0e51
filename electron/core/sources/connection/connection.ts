import { type RequestOptions, SseError, type Tool as McpTool } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { ignore } from '#shared/abort.ts';
import type { Progress } from '#shared/chats/chat.ts';
import { Failure } from '#shared/failure.ts';
import type { JsonObject } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import type { Tool, ToolResult } from '#shared/protocol/tool.ts';
import { isLoopback } from '#shared/url.ts';
import type { Listing } from '../../storage/listing-store.ts';
import { TASK, taskIn, TASKS_EXTENSION } from '../edge/tasks.ts';
import { toolOf } from '../edge/tool-pages.ts';
import { callFailure } from './call-failure.ts';
import type { HostClient } from './client.ts';
import { httpErrorIn, isServerError, unwrapped } from './diagnosis.ts';
import type { Limits, Occasion } from './exchanges.ts';
import type { Greeted } from './handshake.ts';
import { type Outgoing, ProgressTokens } from './progress-tokens.ts';
import { onceReady } from './readiness.ts';
import { listSkills, SKILLS_EXTENSION } from './skills.ts';
import { followLists, followResource } from './subscriptions.ts';
import { afterVisits } from './visits.ts';
import type { Wire } from './wire.ts';

/** A remote server can vanish without a word, so an idle one is asked now and then. */
const HEARTBEAT_MS = { loopback: 5000, remote: 30_000 };
const CHECK_TIMEOUT_MS = 15_000;
/** A server that declares no tools may never answer for them. */
const UNDECLARED_TIMEOUT_MS = 2000;
const ANYTHING = z.looseObject({});

export interface ConnectionEvents {
  /** At most once, and never because of `close`. */
  readonly onLost: (connection: Connection, failure: Failure) => void;
  readonly onToolsChanged: () => void;
  /** Its resources or its prompts. */
  readonly onListsChanged: () => void;
  readonly onResourceChanged: (uri: string) => void;
}

interface Subscription {
  readonly ending: AbortController;
  readonly begun: Promise<void>;
  readonly watchers: Set<AbortSignal>;
}

/**
 * One session with a server. It is disposable: after any doubt, its source makes a new one. All that it gives of
 * the server's words has the source's secrets hidden.
 */
export class Connection {
  /** Why it was lost, if it was. */
  loss: Failure | undefined;
  readonly #client: HostClient;
  readonly #wire: Wire;
  readonly #era: Listing['era'];
  /** Ends what else has lasted as long as the wire. */
  readonly #release: () => Promise<unknown>;
  readonly #events: ConnectionEvents;
  /** Aborts once the connection takes no new work. */
  readonly #retired = new AbortController();
  readonly #heartbeat: NodeJS.Timeout | undefined;
  /** The server's own name for each tool, by the name that is shown. */
  #toolNames = new Map<string, string>();
  /** On the older revision, the server's names for the tools that are called as tasks. */
  #taskTools = new Set<string>();
  /** The tasks whose results have yet to be fetched. They may belong to the session, so it is left open for them. */
  readonly #openTasks = new Set<unknown>();
  readonly #progressTokens = new ProgressTokens((repair) => this.#repaired(repair));
  readonly #subscriptions = new Map<string, Subscription>();
  #hasListed = false;
  #checking: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  constructor({ client, wire, era }: Greeted, events: ConnectionEvents, release: () => Promise<unknown>) {
    this.#client = client;
    this.#wire = wire;
    this.#era = era;
    this.#release = release;
    this.#events = events;

    client.setNotificationHandler('notifications/tools/list_changed', events.onToolsChanged);
    client.setNotificationHandler('notifications/resources/list_changed', () => {
      events.onListsChanged();
      // A skill's files are resources, and skills are listed with the tools.
      if (this.capabilities.extensions?.[SKILLS_EXTENSION]) events.onToolsChanged();
    });
    client.setNotificationHandler('notifications/prompts/list_changed', events.onListsChanged);
    client.setNotificationHandler('notifications/resources/updated', ({ params }) =>
      events.onResourceChanged(params.uri),
    );
    client.onclose = () => void this.#loseTo(undefined);
    client.onerror = (error) => {
      // The event source would reconnect by itself, into a session that was never initialized.
      if (error instanceof SseError) void this.#loseTo(error).then(() => this.close());
      else if (error.message.includes('SSE stream')) void this.check();
    };
    if (wire.check ?? (wire.url && wire.kind !== 'api')) {
      const interval = HEARTBEAT_MS[!wire.url || isLoopback(wire.url) ? 'loopback' : 'remote'];
      this.#heartbeat = setInterval(() => void this.check(), interval);
    }
  }

  get kind() {
    return this.#wire.kind;
  }

  get server() {
    const { name = '', version = '' } = this.#client.getServerVersion() ?? {};
    return this.#masked({ name, version, revision: this.#client.getNegotiatedProtocolVersion() ?? '' });
  }

  get processes() {
    return this.#wire.processes;
  }

  get sessionId() {
    return this.#wire.tap.sessionId;
  }

  get capabilities() {
    return this.#client.getServerCapabilities() ?? {};
  }

  /** Asks for log messages, and to hear when a list changes. */
  async subscribe(): Promise<void> {
    this.#client.askForLogs().catch(ignore);
    const onResume = () => {
      this.#events.onToolsChanged();
      this.#events.onListsChanged();
    };
    await followLists(this.#client, { signal: this.#retired.signal, onBreak: () => this.check(), onResume });
  }

  /** All who watch one resource share a subscription, which ends with the last of them. */
  watch(uri: string, until: AbortSignal): Promise<void> {
    const subscribe = () => {
      const ending = new AbortController();
      const begun = followResource(this.#client, uri, {
        signal: AbortSignal.any([ending.signal, this.#retired.signal]),
        onBreak: () => this.check(),
        onResume: () => this.#events.onResourceChanged(uri),
      });
      return { ending, begun, watchers: new Set<AbortSignal>() };
    };
    const subscription = this.#subscriptions.get(uri) ?? subscribe();
    const { ending, begun, watchers } = subscription;
    const leave = () => {
      if (!watchers.delete(until) || watchers.size > 0) return;
      this.#subscriptions.delete(uri);
      ending.abort();
    };
    this.#subscriptions.set(uri, subscription);
    watchers.add(until);
    until.addEventListener('abort', leave, { signal: this.#retired.signal });
    return begun;
  }

  projectChanged(): void {
    this.#client.announceRoots().catch(ignore);
  }

  /** Settles when the requests that are now under way have ended. */
  settled(): Promise<void> {
    return this.#client.exchanges.settled();
  }

  /** Listings must not overlap. */
  async listTools(timeout: number, signal?: AbortSignal): Promise<Listing> {
    const { replies } = this.#wire.tap;
    const list = async (ms: number) =>
      (await this.#client.listTools(undefined, { cacheMode: 'bypass', timeout: ms, signal })).tools;
    try {
      const tools = await (replies.declaresTools
        ? this.#whenReady(() => list(timeout), signal)
        : this.#undeclared('tools', list));
      const [resources, prompts] = await Promise.all([this.#offers('resources'), this.#offers('prompts')]);
      const { warnings } = replies.pages;
      const ofSkills = this.capabilities.extensions?.[SKILLS_EXTENSION]
        ? await listSkills((params) =>
            this.#client.request({ method: 'skills/list', params }, ANYTHING, { timeout, signal }),
          )
        : undefined;
      this.#taskTools = new Set(
        tools.flatMap(({ name, execution }) =>
          /^(optional|required)$/.test(execution?.taskSupport ?? '') ? name : [],
        ),
      );
      this.#toolNames = new Map(tools.map(({ name }) => [this.#masked(name), name]));
      return this.#masked({
        tools: tools.map(toolOf),
        skills: ofSkills?.skills,
        offers: { resources, prompts },
        instructions: this.#client.getInstructions(),
        warnings: [...(this.#wire.warnings ?? []), ...warnings, ...(ofSkills?.warnings ?? [])],
        listedAt: Date.now(),
        era: this.#era,
      });
    } catch (cause) {
      signal?.throwIfAborted();
      throw cause instanceof Failure
        ? cause
        : new Failure(await this.#wire.diagnose(unwrapped(cause), 'starting'), { cause });
    }
  }

  #whenReady<Result>(send: () => Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
    if (this.#hasListed || !this.#wire.url || this.#client.getProtocolEra() === 'modern') return send();
    this.#hasListed = true;
    const onLate = () => {
      this.#repaired('It refused requests for a moment after the handshake, so they were sent again.');
      this.#client.askForLogs().catch(ignore);
    };
    return onceReady(send, onLate, signal);
  }

  /** A server that declares its tools is taken at its word for the rest. */
  async #offers(capability: 'resources' | 'prompts'): Promise<boolean> {
    if (this.capabilities[capability]) return true;
    if (this.#wire.tap.replies.declaresTools) return false;
    const list = async (timeout: number) =>
      (await this.#client.request({ method: `${capability}/list` }, ANYTHING, { timeout }))[
        capability
      ] as unknown[];
    return (await this.#undeclared(capability, list)).length > 0;
  }

  async #undeclared<Item>(capability: string, list: (timeoutMs: number) => Promise<Item[]>): Promise<Item[]> {
    const items = await list(UNDECLARED_TIMEOUT_MS).catch((error: unknown) => {
      if (error instanceof Failure && error.problem.remedy === 'sign_in') throw error;
      return [];
    });
    if (items.length > 0) this.#repaired(`It has ${capability}, but does not declare that capability.`);
    return items;
  }

  /** Whether a call of this tool may be answered with a task. */
  startsTasks({ name }: Tool): boolean {
    const { extensions, tasks } = this.capabilities;
    return this.#client.getProtocolEra() === 'modern'
      ? extensions?.[TASKS_EXTENSION] !== undefined
      : tasks?.requests?.tools?.call !== undefined && this.#taskTools.has(this.#toolNames.get(name) ?? name);
  }

  answer(method: string, params: JsonObject, occasion: Occasion): Promise<object> {
    return this.#client.answer(method, params, occasion);
  }

  async callTool(
    tool: Tool,
    args: Record<string, unknown>,
    limits: Limits,
    occasion: Occasion,
  ): Promise<ToolResult> {
    const name = this.#toolNames.get(tool.name) ?? tool.name;
    // The gate checks a result against the output schema, and the build leaves out the SDK's own validator.
    const toolDefinition = { name, inputSchema: tool.inputSchema as McpTool['inputSchema'] };
    const asksForTask = this.#client.getProtocolEra() !== 'modern' && this.startsTasks(tool);
    const params = { name, arguments: args, ...(asksForTask && { task: {} }) };
    const readOnly = tool.annotations?.readOnlyHint === true;
    const result = await this.#exchange(
      { method: 'tools/call', params, readOnly },
      limits,
      occasion,
      (options) =>
        // On the older revisions it would also refuse structured content that is not an object.
        this.#client.getProtocolEra() === 'modern'
          ? this.#client.callTool(params, { ...options, toolDefinition })
          : (this.#client.request(
              { method: 'tools/call', params },
              ANYTHING,
              options,
            ) as Promise<ToolResult>),
    );
    const task = taskIn(result);
    if (!task) return result;
    this.#openTasks.add(task.id);
    return { ...result, [TASK]: { ...task, sessionId: this.sessionId } };
  }

  /** A request that changes nothing. */
  async request(method: string, params: JsonObject, limits: Limits, occasion: Occasion): Promise<JsonObject> {
    const result = await this.#exchange({ method, params, readOnly: true }, limits, occasion, (options) =>
      this.#client.request({ method, params }, ANYTHING, options),
    );
    if (method === 'tasks/result' || method === 'tasks/cancel') this.#openTasks.delete(params.taskId);
    return result;
  }

  /** Throws `Dropped` if the connection failed under the request, and a plain failure for anything else. */
  async #exchange<Result>(
    request: Outgoing,
    limits: Limits,
    occasion: Occasion,
    send: (options: RequestOptions) => Promise<Result>,
  ): Promise<Result> {
    const onProgress = (progress: Progress) => occasion.onProgress?.(this.#masked(progress));
    const sendAsTaken = (options: RequestOptions) =>
      this.#client.getProtocolEra() === 'modern'
        ? send(options)
        : this.#progressTokens.send(request, options, send);
    try {
      const result = await this.#client.exchanges.run({ ...occasion, onProgress }, limits, (options) =>
        afterVisits(this.#client, () => sendAsTaken(options)),
      );
      return occasion.verbatim ? result : this.#masked(result);
    } catch (error) {
      occasion.signal.throwIfAborted();
      const { failure, lost } = await callFailure(unwrapped(error), request.readOnly, this.#wire, limits);
      if (lost) this.#lose(failure);
      if (!occasion.relay || !isServerError(error) || unwrapped(error) !== error) throw failure;
      const { code, message, data } = error;
      throw new Failure({ ...failure.problem, rpc: this.#masked({ code, message, data }) });
    }
  }

  preview(tool: string, args: Record<string, unknown>): Promise<string[]> | undefined {
    return this.#wire.preview?.(tool, args)?.catch(async (error: unknown) => {
      await this.check();
      throw error;
    });
  }

  /** Finds out whether a remote server or a folder is still there. A busy server is not disturbed. */
  check(): Promise<void> {
    if (this.#wire.check) return this.#wire.check().catch((error: unknown) => this.#loseTo(error));
    if (!this.#wire.url || this.#retired.signal.aborted || this.#client.exchanges.size > 0)
      return Promise.resolve();
    const options = { timeout: CHECK_TIMEOUT_MS };
    return (this.#checking ??= (
      this.#client.getProtocolEra() === 'modern' ? this.#client.discover(options) : this.#client.ping(options)
    )
      .then(ignore, (error: unknown) => {
        const answered = isServerError(error) || httpErrorIn(error)?.status === 429;
        return answered ? undefined : this.#loseTo(error);
      })
      .finally(() => (this.#checking = undefined)));
  }

  /** Closes once the calls in flight have their answers. */
  async drain(): Promise<void> {
    this.#retire();
    await this.settled();
    await this.close();
  }

  close(): Promise<void> {
    this.#retire();
    return (this.#closing ??= this.#wire
      .close(this.#openTasks.size > 0)
      .then(this.#release)
      .then(ignore));
  }

  #masked<Data>(message: Data): Data {
    return this.#client.offering.mask.inMessage(message);
  }

  #repaired(repair: string): void {
    this.#wire.tap.watcher?.repaired(repair);
  }

  #retire(): void {
    clearInterval(this.#heartbeat);
    this.#retired.abort();
  }

  async #loseTo(error: unknown): Promise<void> {
    if (this.#retired.signal.aborted) return;
    const problem: Problem = await this.#wire.diagnose(error, 'running');
    this.#lose(error instanceof Failure ? error : new Failure(problem));
  }

  #lose(failure: Failure): void {
    if (this.#retired.signal.aborted) return;
    this.#retire();
    this.loss = failure;
    this.#events.onLost(this, failure);
  }
}
