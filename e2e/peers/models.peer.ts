// A real Ollama and a real llama-server, with a model that is too small to choose a tool. Where a chat needs a
// call, a scripted model makes it.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { MANY_TOOLS } from '#fixtures/catalog.ts';
import { openHost } from '#fixtures/host.ts';
import { callFound, startModel } from '#fixtures/model.ts';
import { remoteLabs } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { createWorld } from '#fixtures/world.ts';
import { peer, startPeer } from './programs.ts';

const TICKET = 'mcp__north__get_ticket';
const SEARCH = { calls: [{ name: 'search_tools', args: { query: 'read a ticket of the north office' } }] };

/** It begins the answer, since the model may otherwise start a call that it cannot finish, which Ollama holds back. */
const GO_TEMPLATE = `{{ if .Tools }}<|im_start|>system
Tools:{{ range .Tools }}
{{ .Function }}{{ end }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
In plain words, the`;
const JINJA_TEMPLATE = `{% if tools %}{{ '<|im_start|>system\\nTools:' }}{% for tool in tools %}{{ '\\n' + (tool | tojson) }}{% endfor %}{{ '<|im_end|>\\n' }}{% endif %}
{%- for message in messages %}{{ '<|im_start|>' + message.role + '\\n' + (message.content or '') }}
{%- for call in message.tool_calls or [] %}{{ '<tool_call>{"name": "' + call.function.name + '", "arguments": ' + (call.function.arguments | tojson) + '}</tool_call>' }}{% endfor %}
{{- '<|im_end|>\\n' }}{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}`;

const servers = createWorld();
const urls = {};
let ollama;
let create;

beforeAll(async () => {
  for (const name of ['ollama', 'llama']) urls[name] = `http://127.0.0.1:${await servers.freePort()}`;
  const program = peer('ollama/bin/ollama');
  const env = { HOME: servers.userHome, OLLAMA_HOST: urls.ollama, OLLAMA_NO_CLOUD: '1', OLLAMA_DEBUG: '1' };
  const run = async (...args) => (await promisify(execFile)(program, args, { env })).stdout;
  ollama = await startPeer(servers, [program, 'serve'], { env, url: urls.ollama });
  create = (name, ...lines) => run('create', name, '-f', servers.write('Modelfile', lines.join('\n')));
  await create('plain', `FROM ${peer('model')}`, 'PARAMETER num_predict 24', 'PARAMETER temperature 0');
  await create('handy', 'FROM plain', `TEMPLATE """${GO_TEMPLATE}"""`);

  // Ollama has made a GGUF file of the model, which serves llama.cpp too.
  const [, file] = /^FROM (.+)$/m.exec(await run('show', 'plain', '--modelfile'));
  const template = servers.write('tools.jinja', JINJA_TEMPLATE);
  const args = [
    '-m',
    file,
    '-c',
    '6144',
    '-np',
    '1',
    '-n',
    '24',
    '--temp',
    '0',
    '--chat-template-file',
    template,
  ];
  await startPeer(servers, [peer('llama/bin/llama-server'), ...args, '--port', new URL(urls.llama).port], {
    url: `${urls.llama}/health`,
  });
});
afterAll(() => servers.end());

const modelAt = (server, id) => ({ provider: 'openai-compatible', baseUrl: `${urls[server]}/v1`, id });
const complete = async (server, body) =>
  (
    await fetch(`${urls[server]}/v1/chat/completions`, {
      method: 'POST',
      body: JSON.stringify({ ...body, stream: false, stream_options: undefined }),
    })
  ).json();

/** A chat in which a search and a call have been made. `before` sees each of the scripted model's requests. */
async function chatWithResult(world, before = () => undefined) {
  const scripted = await startModel(world);
  world.sources((await remoteLabs(world, { north: MANY_TOOLS.north, south: MANY_TOOLS.south })).definitions);
  const answers = [() => SEARCH, callFound(TICKET, { id: 'T1' }), () => ({ text: 'I have read it.' })];
  scripted.script(...answers.map((answer) => async (request) => (await before(request), answer(request))));
  const host = openHost(world);
  const { chatId, done } = await host.say('Read the ticket T1 of the north office.');
  expect(await done).toEqual({ tag: 'done' });
  const goOn = async (model, text = 'What did the tool return?') => {
    const chat = await host.say(text, { chatId, model });
    const ending = await chat.done;
    const counts = (await host.chats.open(chatId)).events.findLast(({ type }) => type === 'counted').spent;
    const { limit } = await host.chats.usage({ chatId, mode: 'execute' });
    const { entries } = chat.transcript();
    return {
      ending,
      counts,
      limit,
      entries,
      by: entries.findLast(({ kind }) => kind === 'step').model,
      answer: chat.answer(),
    };
  };
  return { goOn };
}

describe('Ollama', () => {
  const cuts = () => ollama.log().match(/truncating input/g)?.length ?? 0;

  test('answers a chat that holds a tool result, within the context that it really gives', async ({
    world,
  }) => {
    const { goOn } = await chatWithResult(world);
    const first = await goOn(modelAt('ollama', 'handy'));
    expect(first).toMatchObject({
      ending: { tag: 'done' },
      by: 'openai-compatible/handy',
      limit: 4096,
      answer: expect.stringMatching(/\w/),
    });
    expect(first.counts.input).toBeGreaterThan(1000);

    await create('handy', 'FROM handy', 'PARAMETER num_ctx 6144');
    expect(await goOn(modelAt('ollama', 'handy'))).toMatchObject({ ending: { tag: 'done' }, limit: 6144 });
    await create('handy', 'FROM handy', 'PARAMETER num_ctx 4096');
  });

  test('goes on without tools where the model has none', async ({ world }) => {
    const { ending, entries, by } = await (await chatWithResult(world)).goOn(modelAt('ollama', 'plain'));
    expect([ending, by]).toEqual([{ tag: 'done' }, 'openai-compatible/plain']);
    expect(entries).toContainEqual({ kind: 'notice', text: expect.stringContaining('does not take tools') });
  });

  test('cuts a long prompt without a word, but never one of ours', async ({ world }) => {
    // Our estimate gives three digits a token, and this model gives each its own.
    const digits = (count) => '1234567890'.repeat(count / 10);
    const { goOn } = await chatWithResult(world);
    // Both have the same weights, so Ollama goes on listing this one alone.
    await complete('ollama', { model: 'plain', messages: [{ role: 'user', content: 'Hello' }] });
    const endings = [];
    for (const count of [1200, 1200, 1200, 4500])
      endings.push(await goOn(modelAt('ollama', 'handy'), digits(count)));
    expect(endings.map(({ ending }) => ending.problem?.code ?? ending.tag)).toEqual([
      'done',
      'done',
      'done',
      'context_overflow',
    ]);
    expect(endings[2].entries.some(({ kind }) => kind === 'compacted')).toBe(true);
    expect([endings[0].limit, cuts()]).toEqual([4096, 0]);

    const messages = [digits(4500), 'Noted.', 'Hello'].map((content, n) => ({
      role: n === 1 ? 'assistant' : 'user',
      content,
    }));
    expect((await complete('ollama', { model: 'handy', messages })).usage.prompt_tokens).toBeLessThan(100);
    await expect.poll(cuts).toBeGreaterThan(0);
  });
});

describe('llama-server', () => {
  test('answers a chat that holds a tool result, and has the next turn in its cache', async ({ world }) => {
    const { goOn } = await chatWithResult(world);
    const first = await goOn(modelAt('llama', 'small'));
    expect(first).toMatchObject({
      ending: { tag: 'done' },
      by: 'openai-compatible/small',
      limit: 6144,
      answer: expect.stringMatching(/\w/),
    });
    const { counts } = await goOn(modelAt('llama', 'small'), 'Thank you.');
    expect(counts.cachedInput / first.counts.input).toBeGreaterThanOrEqual(0.9);
  });

  test('reuses at least 90% of the previous prompt in the step after a search', async ({ world }) => {
    const counts = [];
    await chatWithResult(world, async ({ body }) =>
      counts.push((await complete('llama', { ...body, max_tokens: 1 })).timings),
    );
    const [before, after] = counts;
    const [prompt, reused] = [before.cache_n + before.prompt_n, after.cache_n];
    console.log(
      `The step after the search reused ${reused} of the previous prompt's ${prompt} tokens, and read ${after.prompt_n} more.`,
    );
    expect(reused / prompt).toBeGreaterThanOrEqual(0.9);
  });
});
