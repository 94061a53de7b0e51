import {
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import type { Kind } from '#shared/definition.ts';
import { Failure } from '#shared/failure.ts';
import type { Problem } from '#shared/problem.ts';
import { ignore, settlesWithin } from '../system/abort.ts';
import type { Fetch } from '../system/network.ts';
import { ChildTransport } from './child-transport.ts';
import { diagnoseChild, diagnoseRemote, WEB_PAGE } from './diagnosis.ts';
import type { LocalLaunch, RemoteLaunch } from './launch.ts';
import type { Ledger } from './orphans.ts';
import type { OutputLog } from './output-log.ts';
import { Tap } from './tap.ts';

const FAREWELL_MS = 1000;
const SNIFF_MS = 5000;

/** One transport, and the knowledge of why it failed. */
export interface Wire {
  readonly kind: Kind;
  readonly tap: Tap;
  readonly url?: URL;
  /** What a built-in source had to leave out. */
  readonly warnings?: readonly string[];
  /** The error that a built-in source threw, out of the protocol's error that carried it. */
  unwrap?(error: unknown): unknown;
  /** What a call to a built-in source would change. */
  preview?(tool: string, args: Record<string, unknown>): Promise<string[]> | undefined;
  /** The handshake is over. */
  opened(): Promise<void>;
  /** `phase` says whether the server had answered before. */
  diagnose(error: unknown, phase: 'starting' | 'running'): Promise<Problem>;
  close(): Promise<void>;
}

export function childWire(launch: LocalLaunch, output: OutputLog, ledger: Ledger): Wire {
  const child = new ChildTransport(launch, output, ledger);
  return {
    kind: 'stdio',
    // The SDK knows a stdio transport by these two names, and only then takes silence for an old server.
    tap: Object.assign(new Tap(child), { pid: null, stderr: null }),
    opened: () => child.recordTree(),
    async diagnose(error, phase) {
      await child.settle();
      return diagnoseChild(error, child.end, launch, phase);
    },
    close: () => child.close(),
  };
}

export function remoteWire(kind: 'http' | 'sse', { url, headers }: RemoteLaunch, fetch: Fetch): Wire {
  // The SSE transport reduces whatever goes wrong to a string.
  let lastError: unknown;
  const checkedFetch: Fetch = async (input, init) => {
    try {
      return await check(await fetch(input, init), kind, init?.method ?? 'GET');
    } catch (error) {
      lastError = error;
      throw error;
    }
  };

  const options = { fetch: checkedFetch, requestInit: { headers } };
  const http = kind === 'http' ? new StreamableHTTPClientTransport(url, options) : undefined;
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- servers in use still speak only SSE
  const tap = new Tap(http ?? new SSEClientTransport(url, options));
  return {
    kind,
    tap,
    url,
    opened: () => Promise.resolve(),
    diagnose: (error, phase) =>
      Promise.resolve(
        diagnoseRemote(kind === 'sse' && phase === 'starting' ? (lastError ?? error) : error, url, kind),
      ),
    async close() {
      if (http) await settlesWithin(http.terminateSession(), FAREWELL_MS);
      await tap.close();
    },
  };
}

/** What a GET finds at an address that has refused streamable HTTP. */
export async function sniff({ url, headers }: RemoteLaunch, fetch: Fetch, signal: AbortSignal) {
  const stop = new AbortController();
  try {
    const response = await fetch(url, {
      headers: { ...headers, accept: 'text/event-stream, text/html' },
      redirect: 'manual',
      signal: AbortSignal.any([signal, stop.signal, AbortSignal.timeout(SNIFF_MS)]),
    });
    if (response.ok && isHtml(response)) return 'page';
    let seen = '';
    for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      seen = seen.slice(-100) + text;
      if (/^event: ?endpoint/m.test(seen)) return 'sse';
    }
  } catch (error) {
    if (error instanceof Failure) throw error;
  } finally {
    stop.abort();
  }
  return undefined;
}

async function check(response: Response, kind: 'http' | 'sse', method: string): Promise<Response> {
  const { status, statusText } = response;
  const carriesMessages = method === (kind === 'sse' ? 'GET' : 'POST') && status === 200;
  if (carriesMessages && isHtml(response)) {
    await response.body?.cancel().catch(ignore);
    throw new Failure(WEB_PAGE);
  }
  if (kind === 'http' || status < 400) return response;
  const text = await response.text();
  throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `HTTP ${status}`, {
    status,
    statusText,
    text,
  });
}

function isHtml(response: Response): boolean {
  return response.headers.get('content-type')?.toLowerCase().includes('text/html') ?? false;
}
