import { expect, test } from 'vitest';
import { grammarOf } from './grammar.ts';

const object = (properties, ...required) => ({ type: 'object', properties, required });
const text = { type: 'string' };

test('a call must give what is required, may give the rest, and can make nothing up', () => {
  const { oneOf } = grammarOf(object({ from: text, path: text, to: text }, 'path'));
  expect(oneOf.map(({ properties }) => Object.keys(properties).join()).sort()).toEqual([
    'from,path',
    'from,path,to',
    'path',
    'path,to',
  ]);
  expect(oneOf.some(({ additionalProperties }) => additionalProperties)).toBe(false);
});

test('many optional properties, and those of an inner object, are left open', () => {
  const many = Object.fromEntries([...'abcdefgh'].map((key) => [key, text]));
  const open = { type: 'object', properties: { a: text }, additionalProperties: true };
  expect(grammarOf(object(many, 'a'))).toEqual(open);
  const [{ properties }] = grammarOf(object({ inner: object({ a: text, b: text }, 'a') }, 'inner')).oneOf;
  expect(properties.inner).toEqual(open);
});

test('a value of no stated type can be anything, which the library would take for null', () => {
  const [{ properties }] = grammarOf(object({ value: {} }, 'value')).oneOf;
  expect(properties.value.oneOf.map(({ type }) => type).flat()).toContain('object');
});
