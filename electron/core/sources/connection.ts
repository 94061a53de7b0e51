import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, SdkErrorCode, SseError, type Tool as McpTool } from '@modelcontextprotocol/client';
import { Failure } from '#shared/failure.ts';
import type { Problem } from '#shared/problem.ts';
import type { McpSettings } from '#shared/settings.ts';
import { type Tool, type ToolResult, toolSchema } from '#shared/tool.ts';
import { isLoopback } from '#shared/url.ts';
import type { Tokens } from '../auth/tokens.ts';
import type { Listing } from '../storage/listing-store.ts';
import { ignore, settlesWithin } from '../system/abort.ts';
import { callFailure, tooLong } from './call-failure.ts';
import { hasSdkCode, httpErrorIn, isServerError } from './diagnosis.ts';
import type { Greeted } from './handshake.ts';
import type { Wire } from './wire.ts';

/** A remote server can vanish without a word, so an idle one is asked now and then. */
const HEARTBEAT_MS = { loopback: 5000, remote: 30_000 };
const CHECK_TIMEOUT_MS = 15_000;
const SUBSCRIBE_WAIT_MS = 2000;

export interface ConnectionEvents {
  /** At most once, and never because of `close`. */
  readonly onLost: (connection: Connection, failure: Failure) => void;
  readonly onToolsChanged: () => void;
}

/** One session with a server. It is disposable: after any doubt, its source makes a new one. */
export class Connection {
  /** Why it was lost, if it was. */
  loss: Failure | undefined;
  readonly #client: Client;
  readonly #wire: Wire;
  readonly #era: Listing['era'];
  readonly #tokens: Tokens | undefined;
  readonly #events: ConnectionEvents;
  readonly #calls = new Set<Promise<unknown>>();
  /** Aborts once the connection takes no new work. */
  readonly #retired = new AbortController();
  readonly #heartbeat: NodeJS.Timeout | undefined;
  #checking: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  constructor({ client, wire, era }: Greeted, tokens: Tokens | undefined, events: ConnectionEvents) {
    this.#client = client;
    this.#wire = wire;
    this.#era = era;
    this.#tokens = tokens;
    this.#events = events;

    client.setNotificationHandler('notifications/tools/list_changed', events.onToolsChanged);
    client.onclose = () => void this.#loseTo(undefined);
    client.onerror = (error) => {
      // The event source would reconnect by itself, into a session that was never initialized.
      if (error instanceof SseError) void this.#loseTo(error).then(() => this.close());
      else if (error.message.includes('SSE stream')) void this.check();
    };
    if (wire.url && wire.kind !== 'api') {
      const interval = HEARTBEAT_MS[isLoopback(wire.url) ? 'loopback' : 'remote'];
      this.#heartbeat = setInterval(() => void this.check(), interval);
    }
  }

  get kind() {
    return this.#wire.kind;
  }

  get server() {
    const { name = '', version = '' } = this.#client.getServerVersion() ?? {};
    return { name, version, revision: this.#client.getNegotiatedProtocolVersion() ?? '' };
  }

  /** On the new revision, changes to the tools are sent only to those who ask. */
  async subscribe(): Promise<void> {
    if (
      this.#client.getProtocolEra() !== 'modern' ||
      !this.#client.getServerCapabilities()?.tools?.listChanged
    )
      return;
    const { signal } = this.#retired;
    const listen = () => this.#client.listen({ toolsListChanged: true }, { signal });
    const keepListening = async (first: ReturnType<typeof listen>) => {
      for (let subscription = await first; (await subscription.closed) !== 'local';) {
        await this.check();
        await sleep(1000, undefined, { signal });
        subscription = await listen();
        this.#events.onToolsChanged();
      }
    };
    const first = listen();
    keepListening(first).catch(ignore);
    await settlesWithin(first, SUBSCRIBE_WAIT_MS);
  }

  /** Listings must not overlap. */
  async listTools(timeout: number, signal?: AbortSignal): Promise<Listing> {
    const declared = this.#client.getServerCapabilities()?.tools !== undefined;
    try {
      const { tools } = declared
        ? await this.#client.listTools(undefined, { cacheMode: 'bypass', timeout, signal })
        : { tools: [] };
      const { warnings } = this.#wire.tap.pages;
      return {
        tools: tools.map((tool) => toolSchema.parse(tool)),
        instructions: this.#client.getInstructions(),
        warnings: [...(this.#wire.warnings ?? []), ...warnings],
        listedAt: Date.now(),
        era: this.#era,
      };
    } catch (cause) {
      signal?.throwIfAborted();
      throw cause instanceof Failure
        ? cause
        : new Failure(await this.#wire.diagnose(cause, 'starting'), { cause });
    }
  }

  /** Throws `Dropped` if the connection failed under the call, and a plain failure for anything else. */
  async callTool(
    tool: Tool,
    args: Record<string, unknown>,
    limits: McpSettings,
    signal: AbortSignal,
  ): Promise<ToolResult> {
    const overtime = new AbortController();
    const timer = setTimeout(() => {
      overtime.abort();
    }, limits.maxCallMs);
    const call = this.#client.callTool(
      { name: tool.name, arguments: args },
      {
        // Given the output schema, the SDK would throw away a result that does not match it.
        toolDefinition: { name: tool.name, inputSchema: tool.inputSchema as McpTool['inputSchema'] },
        signal: AbortSignal.any([signal, overtime.signal]),
        timeout: limits.callTimeoutMs,
        resetTimeoutOnProgress: true,
        onprogress: ignore,
      },
    );
    this.#calls.add(call);
    try {
      return await call;
    } catch (error) {
      signal.throwIfAborted();
      if (overtime.signal.aborted) throw tooLong(tool, limits);
      const { failure, lost } = await callFailure(
        this.#wire.unwrap?.(error) ?? error,
        tool,
        this.#wire,
        limits,
      );
      if (lost) this.#lose(failure);
      throw failure;
    } finally {
      clearTimeout(timer);
      this.#calls.delete(call);
    }
  }

  preview(tool: string, args: Record<string, unknown>): Promise<string[]> | undefined {
    return this.#wire.preview?.(tool, args);
  }

  /** Finds out whether a remote server is still there. A busy one is not disturbed. */
  check(): Promise<void> {
    if (!this.#wire.url || this.#retired.signal.aborted || this.#calls.size > 0) return Promise.resolve();
    const options = { timeout: CHECK_TIMEOUT_MS };
    return (this.#checking ??= (
      this.#client.getProtocolEra() === 'modern' ? this.#client.discover(options) : this.#client.ping(options)
    )
      .then(ignore, (error: unknown) => {
        const answered =
          isServerError(error) ||
          hasSdkCode(error, SdkErrorCode.InvalidResult) ||
          httpErrorIn(error)?.status === 429;
        return answered ? undefined : this.#loseTo(error);
      })
      .finally(() => (this.#checking = undefined)));
  }

  /** Closes once the calls in flight have their answers. */
  async drain(): Promise<void> {
    this.#retire();
    await Promise.allSettled(this.#calls);
    await this.close();
  }

  close(): Promise<void> {
    this.#retire();
    return (this.#closing ??= this.#wire.close().then(() => this.#tokens?.settled()));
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
