import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinCommand } from '#shared/text.ts';
import { expand, parseTemplate, splitWords } from './variables.ts';

const RUNS = { seed: 1, numRuns: 2000 };
const VALUES = new Map([
  ['variable A', 'a'],
  ['variable EMPTY', ''],
  ['variable LOOP', '${A}'],
  ['secret my-key', 's'],
]);
const lookup = async ({ kind, name }) => VALUES.get(`${kind} ${name}`);
const awkward = fc
  .array(fc.constantFrom('$', '{', '}', '${', 'A', ':-', 'env:', ' ', '"', "'", '\\', '~'))
  .map((pieces) => pieces.join(''));

test.for([
  ['x${A}y${env:A}', 'xaya'],
  ['${secret:my-key}/${input:my-key}', 's/s'],
  ['${EMPTY}', ''],
  ['${EMPTY:-d}', 'd'],
  ['${NO:-}', ''],
  ['${NO:-${NEITHER:-${A}!}}', 'a!'],
  ['${A:-${NO}}', 'a'],
  ['${NO:-{"json":{}}}', '{"json":{}}'],
  ['${LOOP}', '${A}'],
  ['$A ${} ${1%.*} ${A', '$A ${} ${1%.*} ${A'],
  ['~/x', '/home/x'],
  ['${NO:-~/x}', '/home/x'],
  ['~other/~', '~other/~'],
])('%s is %j', async ([text, value]) => {
  expect(await expand(text, lookup, '/home')).toEqual({ value });
});

test('the reference that is unset is named, even inside a default', async () => {
  expect(await expand('${A}${NO:-${secret:GONE}}', lookup)).toMatchObject({
    unset: { kind: 'secret', name: 'GONE' },
  });
});

test('parsing loses no character', async () => {
  await fc.assert(
    fc.property(
      awkward,
      (text) =>
        parseTemplate(text)
          .map((piece) => piece.text ?? piece)
          .join('') === text,
    ),
    RUNS,
  );
});

test('any words survive being joined into a command line and split again', async () => {
  await fc.assert(
    fc.property(fc.array(fc.oneof(fc.string(), awkward)), (words) => {
      expect(splitWords(joinCommand(words))).toEqual(words);
    }),
    RUNS,
  );
});
