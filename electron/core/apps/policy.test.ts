import { expect, test } from 'vitest';
import { declaredSchema, policyOf } from './policy.ts';

test('what an app declares cannot widen its policy beyond those origins', () => {
  const odd = [
    '*',
    'https:',
    'https://*',
    'https://*.com',
    'https://a.example; script-src *',
    "'self'",
    'file:///',
    'a.example b.example',
  ];
  const connectDomains = ['wss://live.example:444', '*.cdn.example', ...odd];
  const { header, reaches, ignored } = policyOf(declaredSchema.parse({ connectDomains }));
  expect([reaches, ignored]).toEqual([['wss://live.example:444', 'https://*.cdn.example'], odd]);
  expect(header).toMatch(
    /^default-src 'none'; .* connect-src data: blob: wss:\S+ https:\S+; frame-src 'none'; base-uri 'none'; form-action 'none'$/,
  );
});
