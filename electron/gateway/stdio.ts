// The gateway for a client that has started it. The SDK's own transport would round a long number.
import { once } from 'node:events';
import { Socket } from 'node:net';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { ignore } from '#shared/abort.ts';
import { isObject, parsedOr } from '#shared/json.ts';
import { readDirectly } from '../platform/direct-reads.ts';
import { readLines } from '../platform/lines.ts';
import { listenedTo, MAX_REQUEST_MB, NOT_JSON, TOO_LARGE } from './messages.ts';
import { createServer, type Gateway, keepInformed } from './server.ts';

/** Resolves when the client has closed its end, or the signal aborts. */
export async function overStdio(gateway: Gateway, signal: AbortSignal): Promise<void> {
  const [stdin, stdout] = [openInput(), process.stdout];
  const write = (message: unknown) => void stdout.write(`${JSON.stringify(message)}\n`);
  const watch = (id: unknown, uris: string[]) => void gateway.line.watch(id, uris).catch(ignore);

  function receive(message: unknown): void {
    if (!isObject(message)) {
      write(NOT_JSON);
      return;
    }
    if (listenedTo(message).length > 0) watch(message.id, listenedTo(message));
    if (message.method === 'notifications/cancelled' && isObject(message.params))
      watch(message.params.requestId, []);
    transport.onmessage?.(message as JSONRPCMessage);
  }

  const transport: Transport = {
    start() {
      // Revision 2025-03-26 has batches.
      const onLine = (line: string) => line.trim() && [parsedOr(line, undefined)].flat().forEach(receive);
      readLines(stdin, MAX_REQUEST_MB * 1e6, onLine, () => write(TOO_LARGE));
      return Promise.resolve();
    },
    send(message) {
      write(message);
      return Promise.resolve();
    },
    close: () => Promise.resolve(),
  };
  const served = serveStdio(({ era }) => keepInformed(createServer(gateway, era), gateway, era), {
    transport,
  });
  await once(stdin, 'end', { signal }).catch(ignore);
  await served.close();
}

/** A client gives a pipe or a socket. A person who tries it by hand gives a terminal or a file. */
function openInput() {
  const { stdin } = process;
  if (stdin.isTTY || !(stdin instanceof Socket)) return stdin;
  return readDirectly((onread) => new Socket({ fd: 0, readable: true, writable: false, onread }));
}
