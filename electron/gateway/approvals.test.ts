// Who decides on a client's call.
import { afterEach, describe, expect, vi } from 'vitest';
import { startAppCore } from '#fixtures/app-core.ts';
import { loginByCli } from '#fixtures/cli.ts';
import { ERAS, startClient, textOf } from '#fixtures/gateway.ts';
import { protectedLab } from '#fixtures/oauth.ts';
import { remoteLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';

afterEach(() => vi.useRealTimers());

describe('with no app running', () => {
  test.for(ERAS)('a %s client that takes questions is asked', async (era, { world }) => {
    const lab = await remoteLab(world);
    world.sources({ Lab: { url: lab.url } });
    const asked = [];
    const replies = [
      { action: 'decline' },
      { action: 'accept', content: { allow: false } },
      { action: 'accept', content: {} },
    ];
    const elicitation = ({ message }) => replies[asked.push(message) - 1];
    const { use } = await startClient(world, undefined, { era, answers: { elicitation } });
    const write = () => use('lab__write', { text: 'a\u202eb' });
    expect([await write(), await write(), lab.calls()]).toEqual(['denied', 'denied', []]);
    expect([await write(), lab.calls()]).toEqual([expect.stringContaining('write got'), ['write']]);
    expect(asked[0]).toMatch(/^Allow Lab to run write\?[^\u202e]*"text"[^\u202e]*$/);
  });

  test('any other is refused at once, and told how to allow it', async ({ world }) => {
    const lab = await remoteLab(world);
    world.sources({ lab: { url: lab.url } });
    const result = await (await startClient(world)).call('lab__write');
    expect([result.isError, result._meta, lab.calls()]).toEqual([
      true,
      { 'tributary/code': 'needs_approval' },
      [],
    ]);
    expect(textOf(result)).toMatch(
      /open the Tributary app.*"write" to "alwaysAllow" in .*lab.permissions\.json.*"codex": \{ "mode": "execute" \}/,
    );
  });

  test('a source that wants a sign-in says so, and its tools come once it has one', async ({ world }) => {
    const { lab, provider } = await protectedLab(world);
    world.sources({ lab: { url: lab.url } });
    const { names, call, use, told } = await startClient(world, ['--source', 'lab']);
    expect(await names()).toEqual([]);
    const refusal = await call('read');
    expect([refusal._meta['tributary/code'], textOf(refusal)]).toEqual([
      'needs_auth',
      expect.stringContaining('tributary login lab'),
    ]);
    expect((await loginByCli(world, 'lab')).code).toBe(0);
    await expect.poll(() => told('tools/list_changed')).toHaveLength(1);
    const [token] = provider.access.keys();
    expect(await use('read', { token })).toBe('read got {"token":"[hidden]"}');
  });
});

describe('while the app runs', () => {
  async function setUp(world, options) {
    const lab = await remoteLab(world);
    world.sources({ lab: { url: lab.url } });
    const app = await startAppCore(world);
    const codex = await startClient(world, undefined, options);
    await codex.names();
    const inbox = () => app.request('inbox.list');
    const next = () => new Promise((resolve) => app.subscribe('inbox', resolve));
    const answer = async (verdict) => app.request('inbox.answer', { id: (await inbox())[0].id, verdict });

    /** The core's own clock is moved on. The client's, in this same process, allows for that. */
    async function outwait(client, tool, args) {
      vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
      const posted = next();
      const result = client.call(tool, args);
      await posted;
      vi.advanceTimersByTime(45_000);
      return result.finally(() => vi.useRealTimers());
    }
    return { lab, app, codex, inbox, next, answer, outwait };
  }

  test("only the window is asked, under the client's name, and Activity has the call", async ({ world }) => {
    const elicitation = vi.fn(() => ({ action: 'accept', content: {} }));
    const { lab, app, codex, inbox, answer } = await setUp(world, { answers: { elicitation } });
    const result = codex.use('lab__write');
    await expect.poll(inbox).toMatchObject([{ requester: { name: 'codex' }, question: { tool: 'write' } }]);
    expect(lab.calls()).toEqual([]);
    await answer('once');
    expect([await result, elicitation.mock.calls]).toEqual(['write got {}', []]);
    await expect
      .poll(async () => (await app.request('activity.page', { client: 'codex' })).calls)
      .toMatchObject([
        { frontEnd: 'client', client: 'codex', tool: 'write', warrant: 'approved', outcome: 'ok' },
      ]);
  });

  test("a client's session can neither answer for the user nor change a setting", async ({ world }) => {
    const { app } = await setUp(world);
    const { request } = await app.core.connect({ role: 'client', name: 'codex', attended: true });
    for (const method of [
      'inbox.answer',
      'clients.set',
      'tools.call',
      'sources.add',
      'project.trust',
      'rules.add',
    ])
      await expect(request(method, {})).rejects.toMatchObject({ problem: { code: 'forbidden' } });
  });

  test('a call that is cancelled, or whose client leaves, takes its approval along', async ({ world }) => {
    const { lab, codex, inbox } = await setUp(world);
    const stop = new AbortController();
    for (const end of [() => stop.abort(), () => codex.client.close()]) {
      codex.call('lab__write', {}, stop.signal.aborted ? {} : { signal: stop.signal }).catch(String);
      await expect.poll(inbox).toHaveLength(1);
      await end();
      await expect.poll(inbox).toEqual([]);
    }
    expect(lab.calls()).toEqual([]);
  });

  test('after 45 s the call returns, and allowing it then covers that one call, once', async ({ world }) => {
    const { lab, codex, inbox, answer, outwait } = await setUp(world);
    const other = await startClient(world, ['--client', 'gemini']);
    const late = await outwait(codex, 'lab__write', { text: 'a' });
    expect([late._meta['tributary/code'], textOf(late)]).toEqual([
      'needs_approval',
      expect.stringContaining('still waiting'),
    ]);
    await answer('once');
    expect([lab.calls(), await inbox()]).toEqual([[], []]);

    const asksAgain = async (client, args) => {
      const result = client.use('lab__write', args);
      await expect.poll(inbox).toHaveLength(1);
      await answer('deny');
      expect(await result).toBe('denied');
    };
    await asksAgain(other, { text: 'a' });
    await asksAgain(codex, { text: 'b' });
    expect(await codex.use('lab__write', { text: 'a' })).toBe('write got {"text":"a"}');
    await asksAgain(codex, { text: 'a' });
    expect(lab.calls()).toEqual(['write']);
  });

  test('a call that is made again takes up the approval that waits', async ({ world }) => {
    const { lab, codex, inbox, answer, outwait } = await setUp(world);
    await outwait(codex, 'lab__write');
    const before = await inbox();
    const again = codex.use('lab__write');
    await codex.use('lab__read');
    expect(await inbox()).toEqual(before);
    await answer('once');
    expect([await again, lab.calls()]).toEqual(['write got {}', ['read', 'write']]);
  });

  test('a late approval ends with ten minutes or a changed tool, and "Always" holds', async ({ world }) => {
    const { lab, codex, inbox, answer, outwait } = await setUp(world);
    const isStillAsked = async () => {
      expect(textOf(await outwait(codex, 'lab__write'))).toContain('still waiting');
    };
    await isStillAsked();
    await answer('once');
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + 600_001);
    world.defer(() => clock.mockRestore());
    await isStillAsked();
    await answer('always');
    await expect.poll(() => world.read('.tributary/sources/lab/permissions.json')).toContain('write');
    expect(await codex.use('lab__write')).toBe('write got {}');

    await outwait(codex, 'lab__put');
    await answer('once');
    await codex.use('lab__read', {
      tools: [{ name: 'put', description: 'Other.', inputSchema: { type: 'object' } }],
    });
    await expect.poll(codex.names).toEqual(['lab__put']);
    await outwait(codex, 'lab__put');
    expect([(await inbox())[0].question.reason, lab.calls()]).toEqual(['changed', ['write', 'read']]);
  });

  test('a source that wants a sign-in says so at once, and the window offers it once', async ({ world }) => {
    const { lab } = await protectedLab(world, { open: true });
    world.sources({ lab: { url: lab.url } });
    const app = await startAppCore(world);
    app.subscribe('signInPages', (pages) => pages.forEach(({ url }) => fetch(url)));
    const { use } = await startClient(world);
    expect([await use('lab__read'), await use('lab__read')]).toEqual(['needs_auth', 'needs_auth']);
    expect(await app.request('inbox.list')).toMatchObject([{ question: { kind: 'sign_in' } }]);
    await app.request('sources.signIn', { slug: 'lab' });
    expect([await use('lab__read'), await app.request('inbox.list')]).toEqual(['read got {}', []]);
  });
});
