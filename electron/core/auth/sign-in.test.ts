import { describe, expect } from 'vitest';
import { DEFAULT_REDIRECT_PORT, redirectUrl } from '#shared/url.ts';
import { followRedirects, openHost } from '#fixtures/host.ts';
import { protectedLab, startProvider } from '#fixtures/oauth.ts';
import { remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { sendJson } from '#fixtures/world.ts';
import { createServer } from 'node:http';
import { once } from 'node:events';

async function setUp(world, options = {}, fields = {}, ports = {}) {
  const { lab, provider } = await protectedLab(world, options);
  world.sources({ lab: { url: lab.url, ...fields } });
  return { lab, provider, host: openHost(world, ports) };
}

async function signedIn(world, ...settings) {
  const parts = await setUp(world, ...settings);
  await parts.host.signIn('lab');
  expect(await parts.host.settled('lab')).toMatchObject({ status: 'connected' });
  return parts;
}

const failureOf = (host) =>
  host.signIn('lab').then(
    () => 'signed in',
    (error) => error.problem,
  );

async function occupy(world, port) {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  world.defer(() => server.close());
}

describe('getting a client', () => {
  test('registers, signs in with PKCE, and is still signed in after a restart', async ({ world }) => {
    const { host, provider } = await setUp(world);
    expect(await host.settled('lab')).toMatchObject({ status: 'needs_auth', problem: { remedy: 'sign_in' } });
    await host.signIn('lab');
    await host.close();

    const restarted = openHost(world);
    expect(await restarted.use('lab', 'read')).toBe('read got {}');
    expect((await restarted.detail('lab')).auth).toMatchObject({
      kind: 'oauth',
      issuer: provider.origin,
      scopes: ['read'],
      renews: true,
    });
    expect(provider.authorizations).toMatchObject([{ code_challenge_method: 'S256', scope: 'read' }]);
  });

  test('signs in to an SSE server', async ({ world }) => {
    const { lab } = await protectedLab(world);
    world.sources({ lab: { url: lab.sseUrl, transport: 'sse' } });
    const host = openHost(world);
    expect(await host.settled('lab')).toMatchObject({ status: 'needs_auth' });
    await host.signIn('lab');
    expect(await host.use('lab', 'read')).toBe('read got {}');
  });

  test("keeps a registration's secret and port, and registers again if the port is taken", async ({
    world,
  }) => {
    const { host, provider } = await signedIn(world, { confidential: true });
    provider.access.clear();
    expect(await host.use('lab', 'read')).toBe('read got {}');

    await host.sources.signOut(host.sources.find('lab'));
    await host.signIn('lab');
    expect(provider.registrations).toHaveLength(1);

    await occupy(world, Number(new URL(provider.authorizations[0].redirect_uri).port));
    await host.signIn('lab');
    expect(provider.registrations).toHaveLength(2);
    expect(await host.use('lab', 'read')).toBe('read got {}');
  });

  test('a client that the provider has forgotten is a dead end only once', async ({ world }) => {
    const showSignIn = async ({ url }) =>
      void ((await fetch(url)).ok && (await new Promise(() => undefined)));
    const { host, provider } = await signedIn(world, {}, {}, { showSignIn });
    provider.clients.clear();
    expect(await failureOf(host)).toMatchObject({ code: 'sign_in_cancelled' });
    expect(await failureOf(host)).toBe('signed in');
  });

  test("uses the user's own client, with its secret from the keychain and its port", async ({ world }) => {
    const port = await world.freePort();
    const clients = [{ client_id: 'mine', client_secret: 'my-secret', redirect_uris: [redirectUrl(port)] }];
    const oauth = { client_id: 'mine', client_secret: '${secret:CS}', redirect_port: port, scope: 'a b' };
    const { host, provider } = await setUp(world, { clients }, { oauth });
    expect(await failureOf(host)).toMatchObject({ code: 'unset_variable' });
    await host.editor.setSecret('lab', 'CS', 'my-secret');
    expect(await failureOf(host)).toBe('signed in');
    expect(provider).toMatchObject({
      registrations: [],
      authorizations: [{ client_id: 'mine', scope: 'a b' }],
    });

    await occupy(world, port);
    expect(await failureOf(host)).toMatchObject({
      code: 'port_in_use',
      message: expect.stringContaining(String(port)),
    });
  });

  test("never gives the user's client secret to another provider", async ({ world }) => {
    const [port, other] = [await world.freePort(), await startProvider(world)];
    const options = {
      clients: [{ client_id: 'mine', client_secret: 'my-secret', redirect_uris: [redirectUrl(port)] }],
    };
    const { host } = await signedIn(world, options, {
      oauth: { client_id: 'mine', client_secret: 'my-secret', redirect_port: port },
    });
    options.issuer = () => other.origin;
    expect(await failureOf(host)).toMatchObject({ code: 'issuer_changed' });
    expect(other.authorizations).toEqual([]);
  });

  test('with no way to register, asks for a client id and gives the redirect URL', async ({ world }) => {
    const { host } = await setUp(world, { metadata: { registration_endpoint: undefined } });
    const detail = expect.stringContaining(redirectUrl(DEFAULT_REDIRECT_PORT));
    expect(await failureOf(host)).toMatchObject({
      code: 'needs_client_id',
      remedy: 'enter_client_id',
      detail,
    });
  });

  test('a server with no OAuth at all is asked for a token instead', async ({ world }) => {
    const lab = await remoteLab(world, {
      intercept: ({ url }, response) => (sendJson(response, url === '/mcp' ? 401 : 404, {}), true),
    });
    world.sources({ lab: { url: lab.url } });
    expect(await failureOf(openHost(world))).toMatchObject({ code: 'no_oauth', remedy: 'enter_token' });
  });
});

describe('discovery', () => {
  test.for([
    ['no path', (lab) => lab.origin],
    ['only a slash', (lab) => `${lab.origin}/`],
    ['the whole URL', (lab) => lab.url],
  ])('a resource with %s is sent exactly as published', async ([, resource], { world }) => {
    const { host, lab, provider } = await signedIn(world, { resource });
    provider.access.clear();
    await host.use('lab', 'read');
    expect(
      [...provider.authorizations, ...provider.tokenRequests].map((request) => request.resource),
    ).toEqual(Array(3).fill(resource(lab)));
  });

  test('a resource that is a parent of the URL is sent exactly as published', async ({ world }) => {
    const { host, lab, provider } = await setUp(world, { resource: ({ origin }) => `${origin}/team` });
    world.sources({ lab: { url: `${lab.origin}/team/mcp` } });
    host.config.reload();
    await host.signIn('lab');
    expect([...provider.authorizations, ...provider.tokenRequests].map(({ resource }) => resource)).toEqual(
      Array(2).fill(`${lab.origin}/team`),
    );
  });

  test.for([
    ['its own metadata', ['/.well-known/oauth-authorization-server', '/authorize', '/token', '/register']],
    ['only the default paths', ['/authorize', '/token', '/register']],
  ])('an older server with %s is its own provider', async ([kind, paths], { world }) => {
    const provider = await startProvider(world);
    const lab = await remoteLab(world);
    const front = await world.serve(async (request, response) => {
      const { pathname } = new URL(request.url, front.origin);
      if (!paths.includes(pathname)) return response.writeHead(pathname === '/mcp' ? 401 : 404).end();
      const body = request.method === 'POST' ? request : undefined;
      const headers = { 'content-type': request.headers['content-type'] ?? '' };
      const answer = await fetch(provider.origin + request.url, {
        method: request.method,
        headers,
        body,
        duplex: 'half',
        redirect: 'manual',
      });
      const own = (text) => text.replaceAll(String(provider.port), String(front.port));
      return response
        .writeHead(answer.status, {
          'content-type': 'application/json',
          location: own(answer.headers.get('location') ?? ''),
        })
        .end(own(await answer.text()));
    });
    world.sources({ lab: { url: `${front.origin}/mcp` } });
    expect([kind, await failureOf(openHost(world)), provider.access.size, lab.requests]).toEqual([
      kind,
      'signed in',
      1,
      [],
    ]);
  });

  test.for([
    ['a resource that is not the server', { resource: () => 'https://other.example' }, /not its own address/],
    [
      'an issuer that is not the one asked',
      { metadata: { issuer: 'https://other.example' } },
      /identity did not check out/,
    ],
    [
      'a file: authorization URL',
      { metadata: { authorization_endpoint: 'file:///etc/passwd' } },
      /\(file:\) was refused/,
    ],
    ['a custom scheme', { metadata: { authorization_endpoint: 'app://go' } }, /was refused/],
    [
      'plain http elsewhere',
      { metadata: { authorization_endpoint: 'http://other.example/a' } },
      /was refused/,
    ],
  ])('%s is refused before any page opens', async ([, options, words], { world }) => {
    const shown = [];
    const { host } = await setUp(world, options, {}, { showSignIn: async ({ url }) => void shown.push(url) });
    expect((await failureOf(host)).detail).toMatch(words);
    expect(shown).toEqual([]);
  });
});

describe('the answer', () => {
  test('with the wrong state is turned away, and the sign-in goes on', async ({ world }) => {
    const statuses = [];
    const showSignIn = async (page) => {
      statuses.push(
        (await fetch(`${page.url.searchParams.get('redirect_uri')}?code=forged&state=wrong`)).status,
      );
      await followRedirects(page);
    };
    const { provider } = await signedIn(world, {}, {}, { showSignIn });
    expect(statuses).toEqual([400]);
    expect(provider.tokenRequests.map(({ code }) => code)).not.toContain('forged');
  });

  test("that is an error is given in the provider's words, with the step", async ({ world }) => {
    const { host } = await setUp(world, {
      deny: { error: 'access_denied', error_description: 'Ask <your> admin' },
    });
    const problem = {
      message: 'Sign-in failed while asking for your approval.',
      detail: 'The provider said: Ask <your> admin (access_denied)',
    };
    expect(await failureOf(host)).toMatchObject(problem);
    expect((await host.detail('lab')).signInProblem).toMatchObject(problem);
  });

  test('that cannot be exchanged names that step', async ({ world }) => {
    const { host, provider } = await setUp(world);
    provider.onToken = (response) => (response.writeHead(502).end('Bad gateway'), true);
    expect(await failureOf(host)).toMatchObject({
      message: 'Sign-in failed while exchanging the code for a token.',
      detail: 'The provider said: HTTP 502: Bad gateway',
    });
  });

  test('is no longer waited for after a cancel, which is no error', async ({ world }) => {
    const pages = [];
    const { host } = await setUp(
      world,
      {},
      {},
      { showSignIn: (page) => new Promise(() => pages.push(page)) },
    );
    const outcomes = Promise.all([failureOf(host), failureOf(host)]);
    await expect.poll(() => pages.length).toBe(1);
    await host.sources.find('lab').access.cancel();

    expect(await outcomes).toMatchObject([{ code: 'sign_in_cancelled' }, { code: 'sign_in_cancelled' }]);
    expect(pages.map(({ signal }) => signal.aborted)).toEqual([true]);
    await expect(fetch(pages[0].url.searchParams.get('redirect_uri'))).rejects.toThrow();
    expect([host.summary('lab').signingIn, (await host.detail('lab')).signInProblem]).toEqual([
      false,
      undefined,
    ]);
  });
});

describe('a sign-in', () => {
  test('is never sent to an edited URL', async ({ world }) => {
    const { host } = await signedIn(world);
    const other = await remoteLab(world);
    world.sources({ lab: { url: other.url } });
    host.config.reload();
    await host.use('lab', 'read');
    expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test("is not inherited by a project's source of the same name and URL", async ({ world }) => {
    const { host, lab } = await signedIn(world);
    world.write('project/.mcp.json', { lab: { url: lab.url } });
    await host.openProject(`${world.userHome}/project`);
    host.config.trust();
    expect(await host.settled('lab')).toMatchObject({ status: 'needs_auth' });
  });

  test('is revoked and forgotten on sign-out', async ({ world }) => {
    const { host, provider } = await signedIn(world, { confidential: true });
    expect(await host.sources.signOut(host.sources.find('lab'))).toEqual({ wasSignedIn: true });
    expect([provider.access.size, provider.refresh.size]).toEqual([0, 0]);
    expect(await host.settled('lab')).toMatchObject({ status: 'needs_auth' });
  });

  test('is forgotten even if the provider cannot be reached, with a warning', async ({ world }) => {
    const { host, provider } = await signedIn(world);
    await provider.stop();
    expect((await host.sources.signOut(host.sources.find('lab'))).warning).toMatch(/could not be revoked/);
    expect(await host.settled('lab')).toMatchObject({ status: 'needs_auth' });
  });

  test('is used and refreshed under disableOAuth, but never begun', async ({ world }) => {
    const { host, provider } = await signedIn(world);
    world.settings({ mcp: { disableOAuth: true } });
    host.config.reload();
    provider.access.clear();
    expect(await host.use('lab', 'read')).toBe('read got {}');
    expect(await failureOf(host)).toMatchObject({ code: 'oauth_disabled' });
    expect(provider.authorizations).toHaveLength(1);
  });
});
