import { expect } from 'playwright/test';
import { DEFAULT_REDIRECT_PORT, redirectUrl } from '#shared/url.ts';
import { quoteResult, startModel } from './fixtures/model.ts';
import { protectedLab } from './fixtures/oauth.ts';
import { oidcLab } from './fixtures/oidc.ts';
import { launch, logIn, test, watchBrowser } from './fixtures/window.ts';

test('a sign-in to a real provider is refreshed, widened in a chat, and revoked, and no token gets out', async ({
  world,
}) => {
  const model = await startModel(world);
  const wiki = await oidcLab(world);
  world.sources({ Wiki: { url: wiki.lab.url } });
  const ui = await launch(world);
  const panel = ui.page.getByRole('region', { name: 'Authentication' });
  await ui.page.evaluate(() => {
    window.heard = [];
    for (const topic of ['workspace', 'chatEvents'])
      window.tributary.subscribe(topic, (payload) => window.heard.push(payload));
  });

  await test.step('the popup is cut off from the app', async () => {
    const popup = await ui.popup(() => ui.button('Sign in', ui.row('Wiki')).click());
    await popup.provider.locator('[name=login]').waitFor();
    for (const page of [popup.bar, popup.provider]) {
      expect(
        await page.evaluate(() => [typeof window.tributary, typeof window.require, window.opener]),
      ).toEqual(['undefined', 'undefined', null]);
    }
    expect(await ui.app.evaluate(({ session }) => session.defaultSession.cookies.get({}))).toEqual([]);
    await logIn(popup);
  });

  await test.step('the page shows how it is signed in', async () => {
    await ui.openSource('Wiki');
    await expect(panel).toContainText(`Signed in with OAuth at ${wiki.origin}`);
    await expect(panel).toContainText(
      'Scopes: notes:read · The token expires in 60 minutes, and is renewed by itself',
    );
    await ui.button('New chat').click();
  });

  await test.step('each rotated refresh token is the one used next', async () => {
    for (const round of [1, 2]) {
      await wiki.expireAccessTokens();
      model.script({ calls: [{ name: 'mcp__wiki__read', args: { round } }] }, quoteResult);
      await ui.send('Read.');
      await expect(ui.log).toContainText(`read got {"round":${round}}`);
      await expect(ui.button('Send')).toBeVisible();
    }
    expect([wiki.issued.refresh.length, await wiki.liveRefreshTokens()]).toEqual([3, 1]);
  });

  await test.step('a call that needs more scope shows a card, and then goes on', async () => {
    model.script({ calls: [{ name: 'mcp__wiki__write' }] }, quoteResult);
    await ui.send('Write.');
    await ui.button('Allow once').click();
    await expect(ui.log).toContainText('Wiki: This needs more access: notes:write.');
    await logIn(await ui.popup(() => ui.button('Sign in', ui.log).click()));
    await expect(ui.log).toContainText('The tool said: write got {}');
    expect(wiki.lab.calls()).toEqual(['read', 'read', 'write']);
  });

  await test.step('signing out revokes', async () => {
    await ui.openSource('Wiki');
    const detail = await ui.page.evaluate(() => window.tributary.request('sources.detail', { slug: 'wiki' }));
    ui.logs.push(JSON.stringify(detail));
    const live = await wiki.liveRefreshTokens();
    await ui.button('Sign out').click();
    await expect(ui.row('Wiki')).toContainText('needs auth');
    expect(await wiki.liveRefreshTokens()).toBe(live - 1);
  });

  const tokens = [...wiki.issued.access, ...wiki.issued.refresh];
  const seen = JSON.stringify([await ui.page.evaluate(() => window.heard), model.requests]);
  await ui.app.close();
  expect(tokens).toHaveLength(8);
  expect(tokens.filter((token) => (seen + ui.logs.join('')).includes(token))).toEqual([]);
  expect(world.filesHolding(tokens)).toEqual([]);
});

test("one click moves a sign-in to the user's browser, and that can be the default", async ({ world }) => {
  test.skip(process.platform !== 'linux', 'The browser is observed through xdg-open.');
  const opened = watchBrowser(world);
  const { lab, provider } = await protectedLab(world);
  const refusing = await world.serve((request, response) => {
    if (request.headers['user-agent'].includes('Electron'))
      response.writeHead(403).end('This browser may not be secure');
    else response.writeHead(302, { location: provider.origin + request.url }).end();
  });
  provider.metadata.authorization_endpoint = `${refusing.origin}/authorize`;
  world.sources({ Lab: { url: lab.url } });
  const ui = await launch(world);

  const popup = await ui.popup(() => ui.button('Sign in', ui.row('Lab')).click());
  await expect(popup.provider.locator('body')).toContainText('may not be secure');
  await ui
    .button('Open in browser', popup.bar)
    .click({ noWaitAfter: true })
    .catch(() => undefined);
  await expect.poll(opened).toHaveLength(1);
  expect(await (await fetch(opened()[0])).text()).toContain('You can close this page');
  await expect(ui.row('Lab')).toContainText('connected');

  await ui.button('Settings').click();
  await ui.page.getByRole('radio', { name: 'My browser' }).click();
  await ui.openSource('Lab');
  await ui.button('Sign out').click();
  await ui.button('Sign in', ui.row('Lab')).click();
  await expect.poll(opened).toHaveLength(2);
  expect(ui.app.windows()).toHaveLength(1);
  await ui.button('Cancel', ui.row('Lab')).click();
  await expect(ui.button('Sign in', ui.row('Lab'))).toBeVisible();
});

test('where the provider registers nobody, the form asks for a client id and shows the redirect URL', async ({
  world,
}) => {
  const redirect = redirectUrl(DEFAULT_REDIRECT_PORT);
  const clients = [{ client_id: 'mine', client_secret: 'my-client-secret', redirect_uris: [redirect] }];
  const { lab } = await protectedLab(world, { clients, metadata: { registration_endpoint: undefined } });
  const ui = await launch(world);

  await ui.fillSource({ name: 'Lab', URL: lab.url });
  await expect(ui.dialog.getByRole('alert')).toContainText(`Register one with the redirect URL ${redirect}`);
  await ui.dialog.getByLabel('Client id').fill('mine');
  await ui.dialog.getByLabel('Client secret').fill('my-client-secret');
  await ui.button('Test connection').click();
  await ui.button('Save and sign in').click();
  await expect(ui.row('Lab')).toContainText('connected');
  expect(world.savedSources().Lab.oauth).toEqual({
    client_id: 'mine',
    client_secret: '${secret:CLIENT_SECRET}',
  });
});

test("a provider's error is shown in its own words, as text, with the step", async ({ world }) => {
  const { lab } = await protectedLab(world, {
    deny: { error: 'access_denied', error_description: '<b>Ask</b> your admin' },
  });
  world.sources({ Lab: { url: lab.url } });
  const ui = await launch(world);
  await ui.button('Sign in', ui.row('Lab')).click();
  await expect(ui.main).toContainText(
    'Sign-in failed while asking for your approval.The provider said: <b>Ask</b> your admin',
  );
  await expect.poll(() => ui.app.windows().length).toBe(1);
});
