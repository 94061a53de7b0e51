import { createServer, request as httpRequest } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { expect } from 'vitest';
import { makeCertificate } from '#fixtures/certificate.ts';
import { openHost } from '#fixtures/host.ts';
import { startModel } from '#fixtures/model.ts';
import { protectedLab } from '#fixtures/oauth.ts';
import { localLab, remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';

/** A proxy that sends every host to the same port on loopback, so the reserved names below never resolve. */
async function startProxy(world) {
  const hosts = [];
  const server = createServer().on('connect', (request, socket) => {
    hosts.push(request.url.split(':')[0]);
    const upstream = connect(Number(request.url.split(':')[1]), '127.0.0.1', () =>
      socket.write('HTTP/1.1 200 OK\r\n\r\n'),
    );
    socket
      .on('error', () => upstream.destroy())
      .pipe(upstream)
      .on('error', () => socket.destroy())
      .pipe(socket);
  });
  const { origin } = await world.serve((request, response) => {
    const { hostname, port, pathname } = new URL(request.url);
    hosts.push(hostname);
    const options = {
      host: '127.0.0.1',
      port,
      path: pathname,
      method: request.method,
      headers: request.headers,
    };
    const forward = httpRequest(options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(forward).on('error', () => response.destroy());
  }, server);
  return { origin, hosts };
}

test.for(['variables', 'the system'])(
  'a proxy and a private authority from %s hold for servers and children',
  async (from, { world }) => {
    const proxy = await startProxy(world);
    const certificate = makeCertificate(world, 'DNS:lab.test');
    const secure = await remoteLab(world, {}, createTlsServer(certificate));
    const near = await remoteLab(world);
    world.env.NODE_EXTRA_CA_CERTS = certificate.file;
    if (from === 'variables') world.env.HTTPS_PROXY = proxy.origin;
    world.sources({
      far: { url: `https://lab.test:${secure.port}/mcp` },
      near: { url: near.url },
      child: localLab(world).definition,
    });
    const host = openHost(world, from === 'variables' ? {} : { systemProxy: async () => proxy.origin });

    expect([await host.use('far', 'read'), await host.use('near', 'read')]).toEqual([
      'read got {}',
      'read got {}',
    ]);
    expect(new Set(proxy.hosts)).toEqual(new Set(['lab.test']));
    expect(JSON.parse(await host.use('child', 'about')).env).toMatchObject({
      HTTPS_PROXY: proxy.origin,
      NO_PROXY: 'localhost,127.0.0.1,::1',
      NODE_EXTRA_CA_CERTS: certificate.file,
    });
  },
);

test('models and OAuth go through the proxy too', async ({ world }) => {
  const proxy = await startProxy(world);
  const model = await startModel(world);
  const { lab, provider } = await protectedLab(world, {
    issuer: () => `http://provider.test:${provider.port}`,
  });
  world.env.http_proxy = proxy.origin;
  world.settings({ model: { ...model.settings, baseUrl: `http://model.test:${model.port}/v1` } });
  world.sources({ lab: { url: lab.url } });
  const host = openHost(world);

  model.script({ text: 'Hello' });
  expect(await (await host.say('Hi')).done).toEqual({ tag: 'done' });
  await expect(host.signIn('lab')).rejects.toThrow("looking up the server's provider");
  expect(new Set(proxy.hosts)).toEqual(new Set(['model.test', 'provider.test']));
});
