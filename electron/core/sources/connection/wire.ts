import { SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { settlesWithin } from '#shared/abort.ts';
import { Failure } from '#shared/failure.ts';
import type { Problem } from '#shared/problem.ts';
import type { Kind } from '#shared/sources/definition.ts';
import type { Fetch } from '../../system/network.ts';
import type { ProcessInfo } from '../../system/processes.ts';
import { streamOf, typeOf } from '../edge/bodies.ts';
import { keepingCookies } from '../edge/cookies.ts';
import { HttpEdge, uncompressed } from '../edge/http.ts';
import { Tap } from '../edge/tap.ts';
import type { LocalLaunch, RemoteLaunch } from '../launch/launch.ts';
import type { Ledger } from '../launch/orphans.ts';
import type { OutputLog } from '../output-log.ts';
import { ChildTransport } from './child-transport.ts';
import { diagnoseChild, diagnoseRemote } from './diagnosis.ts';
import type { Framing } from './framing.ts';

const FAREWELL_MS = 1000;
const SNIFF_MS = 5000;
/** The only one that has both tasks and sessions. */
const REVISION_WITH_TASKS = '2025-11-25';

/** One transport, and the knowledge of why it failed. */
export interface Wire {
  readonly kind: Kind;
  readonly tap: Tap;
  readonly url?: URL;
  readonly framing?: Framing;
  /** What a built-in source had to leave out. */
  readonly warnings?: readonly string[];
  /** What a call to a built-in source would change. */
  preview?(tool: string, args: Record<string, unknown>): Promise<string[]> | undefined;
  /** Throws if what a built-in source serves is gone. */
  readonly check?: () => Promise<void>;
  /** Those of a local server. */
  readonly processes?: () => Promise<ProcessInfo[]>;
  /** The handshake is over. */
  opened(): Promise<void>;
  /** `phase` says whether the server had answered before. */
  diagnose(error: unknown, phase: 'starting' | 'running'): Promise<Problem>;
  /** With `leavesSession`, a remote server is not told to end its session. */
  close(leavesSession?: boolean): Promise<void>;
}

/** After a silence of `patienceMs`, the other framing is tried. */
export function childWire(launch: LocalLaunch, output: OutputLog, ledger: Ledger, patienceMs: number): Wire {
  const tap = new Tap();
  const child = new ChildTransport(launch, output, ledger, patienceMs, (written) => tap.receive(written));
  return {
    kind: 'stdio',
    // The SDK knows a stdio transport by these two names, and only then takes silence for an old server.
    tap: Object.assign(tap.attach(child), { pid: null, stderr: null }),
    framing: child.framing,
    processes: () => child.processes(),
    opened: () => child.recordTree(),
    async diagnose(error, phase) {
      await child.settle();
      return diagnoseChild(error, child.end, launch, phase);
    },
    close: () => child.close(),
  };
}

/** With `sessionId`, it goes on in a session that an earlier wire has begun. */
export function remoteWire(
  kind: 'http' | 'sse',
  { url, headers }: RemoteLaunch,
  fetch: Fetch,
  sessionId?: string,
): Wire {
  // The SSE transport reduces whatever goes wrong to a string.
  let lastError: unknown;
  const tap = new Tap();
  const edge = new HttpEdge(kind, url, keepingCookies(fetch), tap);
  const noting: Fetch = (input, init) =>
    edge.fetch(input, init).catch((error: unknown) => {
      lastError = error;
      throw error;
    });

  const options = { fetch: noting, requestInit: { headers } };
  const earlier = sessionId === undefined ? {} : { sessionId, protocolVersion: REVISION_WITH_TASKS };
  const http =
    kind === 'http' ? new StreamableHTTPClientTransport(url, { ...options, ...earlier }) : undefined;
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- servers in use still speak only SSE
  tap.attach(http ?? new SSEClientTransport(url, options));
  return {
    kind,
    tap,
    url,
    opened: () => Promise.resolve(),
    diagnose: (error, phase) =>
      Promise.resolve(
        diagnoseRemote(
          kind === 'sse' && phase === 'starting' ? (lastError ?? error) : error,
          url,
          kind,
          phase === 'running',
        ),
      ),
    async close(leavesSession) {
      if (http && !leavesSession && sessionId === undefined)
        await settlesWithin(http.terminateSession(), FAREWELL_MS);
      await tap.close();
    },
  };
}

/** What a GET finds at an address that has refused streamable HTTP. */
export async function sniff({ url, headers }: RemoteLaunch, fetch: Fetch, signal: AbortSignal) {
  const stop = new AbortController();
  try {
    const response = await fetch(url, {
      headers: uncompressed({ ...headers, accept: 'text/event-stream, text/html' }),
      redirect: 'manual',
      signal: AbortSignal.any([signal, stop.signal, AbortSignal.timeout(SNIFF_MS)]),
    });
    if (response.ok && typeOf(response) === 'text/html') return 'page';
    let seen = '';
    for await (const text of streamOf(response)) {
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
