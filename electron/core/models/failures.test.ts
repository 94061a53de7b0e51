import { describe, expect } from 'vitest';
import { toMarkdown } from '#shared/chats/markdown.ts';
import { REMOTE_PROVIDER_IDS } from '#shared/models/providers.ts';
import { openHost } from '#fixtures/host.ts';
import { startModel } from '#fixtures/model.ts';
import { test } from '#fixtures/test.ts';
import { modelFailure } from './failures.ts';
import { Refusal } from './refusal.ts';

const ENDPOINT = { provider: 'openai-compatible', baseUrl: 'https://models.example/v1', key: 'a-key' };
const said = (message, more) => ({ error: { message, ...more } });
const QUOTA = 'You exceeded your current quota, please check your plan and billing details.';
const retryInfo = (retryDelay, quotaId) => ({
  details: [
    { violations: [{ quotaId }] },
    { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay },
  ],
});
const shorter = (tokens) => ['context_overflow', { kind: 'shorter', tokens }];

test.for([
  [
    400,
    said('The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).'),
    ...shorter(1_048_576),
  ],
  [
    400,
    said(
      'input length and `max_tokens` exceed context limit: 173298 + 32000 > 200000, decrease input length',
    ),
    ...shorter(200_000),
  ],
  [
    400,
    said('request (9214 tokens) exceeds the available context size (8192 tokens), try increasing it'),
    ...shorter(8192),
  ],
  [
    400,
    {
      object: 'error',
      message:
        'Prompt contains 40000 tokens and 0 draft tokens, too large for model with 32768 maximum context length',
    },
    ...shorter(32_768),
  ],
  [
    400,
    {
      code: 'invalid-argument',
      error: "This model's maximum prompt length is 131072 but the request contains 191343 tokens.",
    },
    ...shorter(131_072),
  ],
  [
    400,
    {
      error:
        'Trying to keep the first 5000 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens',
    },
    ...shorter(4096),
  ],
  [400, said('Your input exceeds the context window of this model.'), ...shorter(undefined)],
  [
    413,
    said(
      'Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 12089, please reduce your message size',
    ),
    ...shorter(6000),
  ],
  [
    429,
    said(QUOTA, retryInfo('57s', 'GenerateRequestsPerMinutePerProjectPerModel')),
    'rate_limited',
    { kind: 'wait', ms: 57_000 },
  ],
  [
    429,
    [said(QUOTA, retryInfo('57s', 'GenerateRequestsPerDayPerProjectPerModel'))],
    'rate_limited',
    undefined,
  ],
  [
    429,
    said(`${QUOTA} Quota exceeded, limit: 0, model: m. Please retry in 5.2s.`),
    'rate_limited',
    undefined,
  ],
  [429, said(QUOTA, { code: 'insufficient_quota' }), 'rate_limited', undefined],
  [
    429,
    said(
      'Rate limit reached for llama-3.2-90b-vision. Please try again in 1m3.5s. Upgrade at /settings/billing',
    ),
    'rate_limited',
    { kind: 'wait', ms: 63_500 },
  ],
  [429, said('Rate limit reached. Please try again in 200ms.'), 'rate_limited', { kind: 'wait', ms: 200 }],
  [402, said('Insufficient Balance'), 'model_error', undefined],
  [400, said('Your credit balance is too low to access the Anthropic API.'), 'model_error', undefined],
  [
    403,
    said('m requires moderation. Your input was flagged for "violence".', {
      metadata: { flagged_input: 'my api key' },
    }),
    'model_error',
    undefined,
  ],
  [403, said('Country, region, or territory not supported'), 'model_error', undefined],
  [400, said('API key not valid. Please pass a valid API key.'), 'model_auth', undefined],
  [404, said('No endpoints found that support tool use.'), 'model_error', { kind: 'no_tools' }],
  [404, said('No endpoints found that support image input'), 'model_error', { kind: 'no_images' }],
  [500, said('tools param requires --jinja flag'), 'model_error', { kind: 'no_tools' }],
  [404, said('The model `llava-vision` does not exist'), 'model_not_found', undefined],
  [503, said('Loading model'), 'model_unavailable', { kind: 'wait', ms: undefined }],
  [
    400,
    said('Provider returned error', {
      metadata: { raw: JSON.stringify(said('prompt is too long: 210000 tokens > 200000 maximum')) },
    }),
    ...shorter(200_000),
  ],
])('%i with %j', ([status, body, code, cure]) => {
  const failure = modelFailure(new Refusal(body, status), ENDPOINT);
  expect([failure.problem.code, failure.cure]).toEqual([code, cure]);
  expect(failure.problem.detail).toMatch(/^It said: [A-Za-z][^{]*$/);
});

describe.for(REMOTE_PROVIDER_IDS)('%s', (provider) => {
  async function setUp(world, settings) {
    const model = await startModel(world, { provider });
    world.settings({ model: { ...model.settings, ...settings } });
    return { model, host: openHost(world) };
  }

  test.for([
    ['before it answers', { respond: () => undefined }],
    ['in its answer', { text: 'The total is 41', ending: 'hang' }],
  ])('that goes silent %s is noticed, and then given up on', async ([, answer], { world }) => {
    const { model, host } = await setUp(world, { idleTimeoutMs: 1500 });
    model.script(answer, { text: 'The total is 4100.' });
    const { chatId, done } = await host.say('Go');
    expect((await done).problem).toMatchObject({
      code: 'model_timeout',
      message: expect.stringContaining('1.5 s'),
      remedy: 'retry',
    });
    expect((await host.chats.open(chatId)).events.map(({ type }) => type)).toContain('silent');

    // A busy computer can take longer than that over a good answer.
    world.settings({ model: model.settings });
    host.config.reload();
    expect(await host.retry(chatId)).toEqual({ tag: 'done' });
    expect(toMarkdown('Sum', host.chats.transcript(chatId), []).match(/total is \d+/g)).toEqual([
      'total is 4100',
    ]);
  });

  test.for([
    ['as a 200', { status: 200, body: said('No credits left') }],
    [
      'in a stream',
      {
        events: [
          provider === 'anthropic' || provider === 'openai'
            ? {
                type: 'error',
                sequence_number: 1,
                ...said('No credits left', { type: 'billing_error', code: 'x' }),
              }
            : said('No credits left'),
        ],
      },
    ],
  ])('has its own words shown for an error that comes %s', async ([, answer], { world }) => {
    const { model, host } = await setUp(world);
    model.script(answer);
    expect((await (await host.say('Go')).done).problem).toMatchObject({
      code: 'model_error',
      detail: 'It said: No credits left',
    });
  });
});

test('Gemini is waited for as long as its body says', async ({ world }) => {
  const model = await startModel(world, { provider: 'google' });
  model.script({ status: 429, body: said(QUOTA, retryInfo('100s', 'PerMinute')) });
  const chat = await openHost(world).say('Go');
  await expect.poll(() => chat.transcript().delay?.type).toBe('retrying');
  expect(chat.transcript().delay.at).toBeGreaterThan(Date.now() + 30_000);
});
