import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { redirectUrl } from '#shared/url.ts';

export interface Callback {
  readonly port: number;
  /** The query of the first request that carries the right `state`. */
  readonly answer: Promise<URLSearchParams>;
  close(): void;
}

/** Listens on loopback for the provider's redirect. Port 0 takes any free one. */
export async function listenForCallback(port: number, state: string): Promise<Callback> {
  const { promise: answer, resolve } = Promise.withResolvers<URLSearchParams>();
  const expected = new URL(redirectUrl(0));

  const server = createServer((request, response) => {
    const url = URL.parse(request.url ?? '', expected.href);
    const reply = (status: number, text: string, then?: () => void) => {
      const headers = {
        'content-type': 'text/plain; charset=utf-8',
        'cache-control': 'no-store',
        connection: 'close',
      };
      response.writeHead(status, headers).end(text, then);
    };
    if (url?.pathname !== expected.pathname) {
      reply(404, 'Not found.');
    } else if (url.searchParams.get('state') !== state) {
      // Any page can send a request here, so a wrong one must not end the sign-in either.
      reply(400, 'This answer does not belong to the sign-in that Tributary is waiting for.');
    } else {
      const outcome = url.searchParams.has('code') ? 'Done.' : 'The provider did not sign you in.';
      reply(200, `${outcome} You can close this page and return to Tributary.`, () => {
        resolve(url.searchParams);
      });
    }
  });
  await once(server.listen(port, expected.hostname), 'listening');

  return {
    port: (server.address() as AddressInfo).port,
    answer,
    close() {
      server.close().closeAllConnections();
    },
  };
}
