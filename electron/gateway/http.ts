// The gateway for clients that take only an address. It listens on loopback, and only for one who has its token.
import { createHash, randomBytes, randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isInitializeRequest,
  isJSONRPCRequest,
  isLegacyRequest,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  originValidationResponse,
  readRequestBody,
  WebStandardStreamableHTTPServerTransport as SessionTransport,
} from '@modelcontextprotocol/server';
import { ignore } from '#shared/abort.ts';
import { Failure, messageOf } from '#shared/failure.ts';
import { isObject, parsedOr } from '#shared/json.ts';
import { listenedTo, MAX_REQUEST_MB, NOT_JSON, TOO_LARGE } from './messages.ts';
import { createServer, type Gateway, keepInformed } from './server.ts';

const PATH = '/mcp';
/** Few clients end their sessions, so the one that has been unused for longest gives way. */
const MAX_SESSIONS = 100;

interface Options {
  readonly port: number | undefined;
  /** Empty for a random one. */
  readonly token: string;
  readonly onListening: (url: string, token: string) => void;
  readonly signal: AbortSignal;
}

/** Resolves when the signal aborts. */
export async function overHttp(gateway: Gateway, { port = 0, onListening, signal, ...given }: Options) {
  const token = given.token || randomBytes(24).toString('base64url');
  const { answer, close } = createAnswerer(gateway);
  const handle = toNodeHandler({ fetch: answer }, { maxRequestBodySize: MAX_REQUEST_MB * 1e6 });
  const server = createHttpServer((request, response) => {
    const refusal = refusalOf(request, token);
    void (refusal ? refuse(refusal, response) : handle(request, response));
  });
  // Only the client closes an idle connection. A busy one would miss our closing it, and lose its next call.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    const message = `The gateway cannot listen on port ${port}.`;
    throw new Failure({ code: 'port_in_use', message, detail: `The system said: ${messageOf(error)}` });
  });
  onListening(`http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`, token);
  if (!signal.aborted) await once(signal, 'abort');
  await close();
  server.close().closeAllConnections();
}

/** Before any of its body is read. */
function refusalOf(
  { url = '', headers: { host = '', origin, authorization } }: IncomingMessage,
  token: string,
) {
  const head = new Request('http://localhost', {
    headers: { host, ...(origin !== undefined && { origin }) },
  });
  const foreign =
    hostHeaderValidationResponse(head, localhostAllowedHostnames()) ??
    originValidationResponse(head, localhostAllowedOrigins());
  if (foreign) return foreign;

  const address = URL.parse(url, 'http://localhost');
  const shown = /^Bearer +(.+)$/i.exec(authorization ?? '')?.[1] ?? address?.searchParams.get('token') ?? '';
  const digest = (text: string) => createHash('sha256').update(text).digest();
  if (!timingSafeEqual(digest(shown), digest(token)))
    return failure(401, 'Send the token that tributary serve has printed.', { 'www-authenticate': 'Bearer' });
  return address?.pathname === PATH ? undefined : failure(404, `The gateway is at ${PATH}.`);
}

async function refuse(refusal: Response, response: ServerResponse): Promise<void> {
  response.writeHead(refusal.status, Object.fromEntries(refusal.headers)).end(await refusal.text());
}

function failure(status: number, message: string, headers = {}): Response {
  return Response.json({ jsonrpc: '2.0', id: null, error: { code: -32_000, message } }, { status, headers });
}

/** No stream can be resumed, so nobody waits for the requests of a client that has hung up. */
function cancel(transport: SessionTransport, body: unknown): void {
  for (const { id: requestId } of [body].flat().filter(isJSONRPCRequest))
    transport.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
}

/** The SDK never answers a request that its client has cancelled, so that request's stream would stay open for good. */
function endCancelled(transport: SessionTransport, body: unknown): void {
  for (const message of [body].flat()) {
    if (!isObject(message) || message.method !== 'notifications/cancelled') continue;
    const id = isObject(message.params) ? message.params.requestId : undefined;
    if (typeof id !== 'string' && typeof id !== 'number') continue;
    const error = { code: -32800, message: 'The request was cancelled.' };
    transport.send({ jsonrpc: '2.0', id, error }).catch(ignore);
  }
}

function createAnswerer(gateway: Gateway) {
  const { line } = gateway;
  const sessions = new Map<string, SessionTransport>();
  const modern = createMcpHandler(() => createServer(gateway, 'modern'), { legacy: 'reject' });
  line.news.on('listChanged', (list) => modern.notify[`${list}Changed`]());
  line.news.on('resourceUpdated', (uri) => modern.notify.resourceUpdated(uri));

  async function begin(): Promise<SessionTransport> {
    const id = randomUUID();
    const transport = new SessionTransport({
      sessionIdGenerator: () => id,
      onsessionclosed: () => void sessions.delete(id),
    });
    sessions.set(id, transport);
    for (const [oldest, unused] of [...sessions].slice(0, -MAX_SESSIONS)) {
      sessions.delete(oldest);
      void unused.close();
    }
    await keepInformed(createServer(gateway, 'legacy'), gateway, 'legacy').connect(transport);
    return transport;
  }

  async function inSession(request: Request, parsedBody: unknown): Promise<Response> {
    const id = request.headers.get('mcp-session-id');
    if (isInitializeRequest(parsedBody)) return (await begin()).handleRequest(request, { parsedBody });
    if (id === null) return failure(400, 'The request names no session. Begin with initialize.');
    const transport = sessions.get(id);
    if (!transport) return failure(404, 'Session not found.');
    sessions.delete(id);
    sessions.set(id, transport);
    request.signal.addEventListener('abort', () => cancel(transport, parsedBody));
    const response = await transport.handleRequest(request, { parsedBody });
    endCancelled(transport, parsedBody);
    return response;
  }

  async function answer(request: Request): Promise<Response> {
    if (request.method !== 'POST') return inSession(request, undefined);
    const body = await readRequestBody(request, MAX_REQUEST_MB * 1e6);
    if (body.tooLarge) return Response.json(TOO_LARGE, { status: 413 });
    // The SDK's own reading would round a long number.
    const parsedBody = parsedOr(body.text, undefined);
    if (parsedBody === undefined) return Response.json(NOT_JSON, { status: 400 });
    if (await isLegacyRequest(request, parsedBody)) return inSession(request, parsedBody);

    request.signal.addEventListener('abort', () => void line.watch(request, []).catch(ignore));
    await line.watch(request, listenedTo(parsedBody)).catch(ignore);
    return modern.fetch(request, { parsedBody });
  }

  return { answer, close: () => Promise.all([modern, ...sessions.values()].map((each) => each.close())) };
}
