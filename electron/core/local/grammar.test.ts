import { expect, test } from 'vitest';
import { grammarOf } from './grammar.ts';

test('a call must give what is required, and may give the rest', () => {
  const properties = { mode: { type: 'string', enum: ['a', 'b'] }, limit: { type: ['integer', 'null'] } };
  expect(grammarOf({ type: 'object', properties, required: ['mode'] })).toEqual({
    type: 'object',
    properties: { mode: { enum: ['a', 'b'] } },
    additionalProperties: true,
  });
  expect(grammarOf({ type: 'object', properties, required: ['mode', 'limit'] })).toMatchObject({
    properties: { limit: { oneOf: [{ type: 'integer' }, { type: 'null' }] } },
    additionalProperties: false,
  });
});

test('a value of no stated type can be anything, which the library would take for null', () => {
  expect(grammarOf({ type: 'array', items: {} }).items.oneOf).toHaveLength(3);
});
