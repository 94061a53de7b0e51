import { expect, test } from 'vitest';
import { inlineSecrets, separateSecrets } from './secrets.ts';

const GITHUB = `ghp_${'a'.repeat(36)}`;

test.for([
  [{ env: { BRAVE_API_KEY: 'abc123' } }, { env: { BRAVE_API_KEY: '${secret:BRAVE_API_KEY}' } }],
  [
    { env: { PGPASSWORD: '1234', accessToken: 'x/y' } },
    { env: { PGPASSWORD: '${secret:PGPASSWORD}', accessToken: '${secret:ACCESSTOKEN}' } },
  ],
  [{ env: { GH: GITHUB } }, { env: { GH: '${secret:TOKEN}' } }],
  [{ env: { DB: 'postgres://me:p@ss@db/app' } }, { env: { DB: 'postgres://me:${secret:PASSWORD}@db/app' } }],
  [
    { env: { HEADERS: '{"Authorization": "Bearer ntn_1234"}' } },
    { env: { HEADERS: '{"Authorization": "Bearer ${secret:TOKEN}"}' } },
  ],
  [
    { headers: { authorization: 'Basic abc', 'X-Api-Key': 'def' } },
    { headers: { authorization: 'Basic ${secret:TOKEN}', 'X-Api-Key': '${secret:X_API_KEY}' } },
  ],
  [
    { url: 'https://x.example/mcp?team=a&apiKey=k%2B1' },
    { url: 'https://x.example/mcp?team=a&apiKey=${secret:APIKEY}' },
  ],
  [
    { oauth: { client_id: 'id', client_secret: 's3' } },
    { oauth: { client_id: 'id', client_secret: '${secret:CLIENT_SECRET}' } },
  ],
  [
    { args: ['--api-key', 'abc', '--token=a b', '-e', 'MY_SECRET=x'] },
    {
      args: [
        '--api-key',
        '${secret:API_KEY}',
        '--token=${secret:TOKEN}',
        '-e',
        'MY_SECRET=${secret:MY_SECRET}',
      ],
    },
  ],
  [
    { args: ['--header', 'Authorization: Bearer abc'] },
    { args: ['--header', 'Authorization: Bearer ${secret:TOKEN}'] },
  ],
  [
    { args: ['--config', '{"apiKey":"abc","team":"a"}'] },
    { args: ['--config', '{"apiKey":"${secret:APIKEY}","team":"a"}'] },
  ],
  [{ command: 'server --verbose --token abc' }, { command: 'server --verbose --token ${secret:TOKEN}' }],
  [
    { headers: { Authorization: 'Bearer one', Other: '${secret:TOKEN}' } },
    { headers: { Authorization: 'Bearer ${secret:TOKEN_2}', Other: '${secret:TOKEN}' } },
  ],
])('takes the secrets out of %j, and can put them back', ([given, expected]) => {
  const { definition, secrets } = separateSecrets(given);
  expect(definition).toEqual(expected);
  expect(inlineSecrets(definition, secrets)).toEqual(given);
});

test('leaves settings and references alone', () => {
  const definition = {
    args: [
      '--auth',
      'none',
      '--max-tokens',
      '4096',
      '--token',
      '--verbose',
      'https://x.example:8080/a@b',
      'auth:login',
    ],
    env: {
      AUTHOR: 'me',
      MAX_TOKENS: '4096',
      USE_AUTH: 'true',
      TOKEN_FILE: 't.json',
      SSH_KEY: '~/.ssh/id',
      KEY: '${KEY}',
      KEYBOARD: 'us',
      PATH: '/bin',
    },
    headers: { Authorization: 'Bearer ${TOKEN}' },
  };
  expect(separateSecrets(definition)).toEqual({ definition, secrets: new Map() });
});

test('a value that the user marked is a secret, whatever it holds', () => {
  const { definition, secrets } = separateSecrets({ env: { PLAIN: 'a${b}c' } }, { env: ['PLAIN'] });
  expect([definition, secrets]).toEqual([
    { env: { PLAIN: '${secret:PLAIN}' } },
    new Map([['PLAIN', 'a${b}c']]),
  ]);
});
