// What a server answers over HTTP, put into the one form that the SDK's transports take.
import { setTimeout as sleep } from 'node:timers/promises';
import { METHOD_NOT_FOUND, type RequestId, SdkErrorCode, SdkHttpError } from '@modelcontextprotocol/client';
import type { EventSourceMessage } from 'eventsource-parser';
import { ignore } from '#shared/abort.ts';
import { Failure } from '#shared/failure.ts';
import { isObject } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import { clip, oneLine } from '#shared/text.ts';
import { slashRedirect } from '#shared/url.ts';
import type { Fetch } from '../../system/network.ts';
import { bodyOf, typeOf } from './bodies.ts';
import { rewritingEvents } from './event-stream.ts';
import { messagesIn, TOO_LARGE, type Written } from './json-text.ts';
import { PROBE } from './pending.ts';
import { Garbled, Unreadable } from './replies.ts';
import type { Tap } from './tap.ts';
import { wordsIn } from './words.ts';

export const WEB_PAGE: Problem = {
  code: 'not_mcp',
  message: 'This address is a web page, not an MCP server.',
  detail: "Look up the server's MCP address in its documentation. It often ends in /mcp.",
  remedy: 'edit_source',
};

/** The words in which the SDKs and their examples turn a request away before it runs. */
export const SESSION_UNKNOWN =
  /(no valid|invalid|unknown|missing)( or missing)? session[ _-]?id|session not found|server not initialized/i;

/** Under these a server may send an ordinary error of its own. The others say something of the connection. */
const OWN_ERRORS = [400, 405, 409, 422, 500, 501];
const NO_SUCH_PATH = [404, 405];
/** In the handshake the status says which way to try next, and for a call whether it may have run. */
const GO_BY_STATUS = [PROBE, 'initialize', 'tools/call'];
/** A stream for the server's own messages that ends sooner is opened less and less often. */
const LISTENING = { steadyMs: 5000, longestPauseMs: 60_000 };

interface Posted {
  readonly id?: RequestId;
  readonly method?: string;
}

export class HttpEdge {
  readonly #kind: 'http' | 'sse';
  readonly #url: URL;
  readonly #fetch: Fetch;
  readonly #tap: Tap;
  /** What a proxy puts before the paths that an SSE server names. */
  #prefix = '';
  #listening = { since: -Infinity, pauseMs: 0 };

  constructor(kind: 'http' | 'sse', url: URL, fetch: Fetch, tap: Tap) {
    this.#kind = kind;
    this.#url = url;
    this.#fetch = fetch;
    this.#tap = tap;
  }

  readonly fetch: Fetch = async (url, init = {}) => {
    const { method = 'GET', body } = init;
    if (method === 'GET' && this.#kind === 'http' && !new Headers(init.headers).has('last-event-id'))
      await this.#paceListening(init.signal);
    const isMessage = method === 'POST' && this.#kind === 'sse';
    const response = await (isMessage ? this.#post(new URL(url), init) : this.#send(url, init));
    if (response.status >= 300 && response.status < 400) return response;
    if (method === 'GET') return this.#listen(response);
    if (method !== 'POST') return response;

    const posted = JSON.parse(body as string) as Posted;
    if (!response.ok) return this.#refused(response, posted);
    if (posted.id !== undefined && posted.method !== undefined)
      return this.#answered(response, posted.id, posted.method);
    await response.body?.cancel().catch(ignore);
    return accepted(response);
  };

  async #send(url: string | URL, given: RequestInit): Promise<Response> {
    const init = { ...given, headers: uncompressed(given.headers) };
    const response = await this.#fetch(url, init);
    const twin = slashRedirect(response, new URL(url));
    if (!twin) return response;
    await response.body?.cancel().catch(ignore);
    this.#repaired('It redirects for the slash at the end of its path, which was changed.');
    return this.#fetch(twin, init);
  }

  /** A server behind a proxy may not know the path that it is served under. The first message finds that out. */
  async #post({ origin, pathname, search }: URL, init: RequestInit): Promise<Response> {
    const under = (prefix: string) => this.#send(origin + prefix + pathname + search, init);
    const response = await under(this.#prefix);
    if (!NO_SUCH_PATH.includes(response.status)) return response;
    if ((JSON.parse(init.body as string) as Posted).method !== 'initialize') return response;

    for (const prefix of parentsOf(this.#url.pathname)) {
      const other = await under(prefix);
      await (other.ok ? response : other).body?.cancel().catch(ignore);
      if (!other.ok) continue;
      this.#prefix = prefix;
      this.#repaired('Its address for messages lacks the path that it is served under, which was added.');
      return other;
    }
    return response;
  }

  async #paceListening(signal: AbortSignal | null | undefined): Promise<void> {
    const { since, pauseMs: last } = this.#listening;
    const wasBrief = performance.now() - since < LISTENING.steadyMs;
    const pauseMs = wasBrief ? Math.min(last * 2 + 1000, LISTENING.longestPauseMs) : 0;
    // One break is no habit.
    if (last > 0) await sleep(pauseMs, undefined, { signal: signal ?? undefined });
    this.#listening = { since: performance.now(), pauseMs };
  }

  async #listen(response: Response): Promise<Response> {
    if (!response.ok) return this.#failed(response, (await bodyOf(response)) as string);
    const body = await bodyOf(response);
    if (typeof body !== 'string') return this.#events(response, body, undefined);
    if (this.#kind === 'sse') throw notMcp(response, body);
    // It has no stream for messages of its own, which it should have said like this.
    return new Response(null, { status: 405 });
  }

  async #answered(response: Response, id: RequestId, method: string): Promise<Response> {
    const body = await bodyOf(response);
    if (this.#kind === 'sse') {
      if (typeof body === 'string') this.#takeFromPost(body, id);
      else await body.cancel();
      return accepted(response);
    }
    if (typeof body !== 'string') return this.#events(response, body, id);

    const messages = messagesIn(body);
    if (!messages.some((each) => this.#tap.replies.isReply(each))) {
      // The reply will come on the stream for the server's own messages.
      if (response.status === 202) return accepted(response);
      if (method === PROBE || method === 'initialize') throw notMcp(response, body);
      // It has spoken MCP before, so this is a crash's output or a gateway's page.
      const message = `The server answered ${clip(method, 100)} with something other than MCP.`;
      throw new Failure({
        code: 'not_mcp',
        message,
        detail: wordsIn(body.slice(0, 5000).replace(/<[^<>]*>/g, ' ')),
        remedy: 'retry',
      });
    }
    if (typeOf(response) !== 'application/json') this.#mislabelled(response, 'JSON');
    return json(
      response,
      messages.map((each) => this.#tap.carrierOf(each, id)),
    );
  }

  /** Over SSE a reply belongs on the stream. */
  #takeFromPost(body: string, id: RequestId): boolean {
    const reply = messagesIn(body).find(({ value }) => value?.error != null || value?.result != null);
    // Some acknowledge the request with a reply to no request.
    if (!reply || String(reply.value?.id) !== String(id)) return false;
    this.#tap.receive(reply, id);
    return true;
  }

  async #refused(response: Response, { id, method }: Posted): Promise<Response> {
    const { status } = response;
    const text = (await bodyOf(response)) as string;
    const isOwn = OWN_ERRORS.includes(status) && !SESSION_UNKNOWN.test(text);
    if (isOwn && method !== undefined && id === undefined) {
      this.#repaired(`It answered ${clip(method, 100)} with HTTP ${status}, which was ignored.`);
      return accepted(response);
    }
    const isAsking = id !== undefined && method !== undefined && !GO_BY_STATUS.includes(method);
    // Revision 2026-07-28 answers a method that the server lacks with 404, which is then no sign that it has gone.
    const lacksMethod =
      status === 404 && this.#tap.sessionId === undefined && messagesIn(text).some(isNoSuchMethod);
    return (isOwn || lacksMethod) && isAsking && this.#takeFromPost(text, id)
      ? accepted(response)
      : this.#failed(response, text);
  }

  #failed({ status, statusText, headers }: Response, text: string): Response {
    if (this.#kind === 'http') return new Response(text, { status, statusText, headers });
    throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `HTTP ${status}`, {
      status,
      statusText,
      text,
    });
  }

  #events(response: Response, body: ReadableStream<string>, to: RequestId | undefined): Response {
    if (typeOf(response) !== 'text/event-stream') this.#mislabelled(response, 'an event stream');
    const rewrite = ({ event, data }: EventSourceMessage) => {
      if (event === 'endpoint' && this.#kind === 'sse') return [{ event, data: this.#endpoint(data) }];
      const messages = messagesIn(data);
      if (event === 'error' && messages.length === 0 && to !== undefined)
        this.#tap.refuse(
          new Garbled({
            code: 'server_error',
            message: 'The server sent an error event.',
            detail: wordsIn(data),
          }),
          to,
        );
      return messages.map((each) => ({ data: JSON.stringify(this.#tap.carrierOf(each, to)) }));
    };
    const events = rewritingEvents({
      rewrite,
      repaired: (repair) => this.#repaired(repair),
      onOverflow: () => this.#tap.refuse(new Unreadable(TOO_LARGE), to),
    });
    const headers = labelled(response, 'text/event-stream');
    return new Response(body.pipeThrough(events).pipeThrough(new TextEncoderStream()), { headers });
  }

  /** A server behind a proxy names its inner address. Messages never go to another origin than the source's. */
  #endpoint(given: string): string {
    const url = URL.parse(given.trim().replace(/^"(.*)"$/, '$1'), this.#url.href) ?? this.#url;
    if (url.origin !== this.#url.origin)
      this.#repaired(
        `It named an address at ${clip(url.origin, 100)} for messages, which go to its own origin instead.`,
      );
    return `${this.#url.origin}${url.pathname.replace(/^\/?/, '/')}${url.search}`;
  }

  #mislabelled(response: Response, what: string): void {
    const type = typeOf(response);
    this.#repaired(
      `It sent ${what} with ${type ? `the Content-Type ${clip(type, 60)}` : 'no Content-Type'}.`,
    );
  }

  #repaired(repair: string): void {
    this.#tap.watcher?.repaired(repair);
  }
}

/** Compression in front of a server holds its events back, or leaves the wrong length on an answer. */
export function uncompressed(given: RequestInit['headers']): Headers {
  const headers = new Headers(given);
  if (!headers.has('accept-encoding')) headers.set('accept-encoding', 'identity');
  return headers;
}

/** `/a/b` and `/a` for `/a/b/sse`. */
function parentsOf(path: string): string[] {
  return [...path.matchAll(/(?<=.)\/(?=.)/g)].map(({ index }) => path.slice(0, index)).reverse();
}

function accepted({ headers }: Response): Response {
  return new Response(null, { status: 202, headers });
}

function json(response: Response, messages: unknown): Response {
  return new Response(JSON.stringify(messages), { headers: labelled(response, 'application/json') });
}

function labelled(response: Response, type: string): Headers {
  const headers = new Headers(response.headers);
  headers.set('content-type', type);
  return headers;
}

function notMcp(response: Response, body: string): Failure {
  if (typeOf(response) === 'text/html' || /^\s*<(!doctype )?html/i.test(body)) return new Failure(WEB_PAGE);
  const start = clip(oneLine(body.slice(0, 1000)), 200);
  return new Failure({
    code: 'not_mcp',
    message: 'What the server answered is not valid MCP.',
    detail: start ? `It began: ${start}` : 'The answer was empty.',
    remedy: 'edit_source',
  });
}

function isNoSuchMethod({ value }: Written): boolean {
  return isObject(value?.error) && value.error.code === METHOD_NOT_FOUND;
}
