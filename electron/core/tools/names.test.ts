import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { qualifyNames } from './names.ts';

const namesOf = (...pairs) => [...qualifyNames(pairs.map(([slug, name]) => ({ slug, name }))).values()];

test('a legal name is left as it is', () => {
  expect(namesOf(['fal-ai', 'get-model_schema'], ['a__b', 'c'])).toEqual([
    'mcp__fal-ai__get-model_schema',
    'mcp__a__b__c',
  ]);
});

test('an illegal name keeps its hash from release to release', () => {
  expect(namesOf(['files', 'read.text'])).toMatchInlineSnapshot(`
    [
      "mcp__files__read_text_9cdl4q",
    ]
  `);
});

test('every tool gets a legal name of its own, whatever the order', async () => {
  const pieces = (...from) =>
    fc.array(fc.constantFrom(...from), { minLength: 1, maxLength: 4 }).map((chosen) => chosen.join(''));
  const tool = fc.record({
    slug: pieces('a', '_', '__', 'b'.repeat(30)),
    name: pieces('a', '_', '__', '.', '/', '读', 'c'.repeat(40)),
  });
  await fc.assert(
    fc.property(
      fc.uniqueArray(tool, { selector: ({ slug, name }) => `${slug}/${name}`, size: 'large', maxLength: 60 }),
      (tools) => {
        const names = qualifyNames(tools);
        expect(new Set(names.values()).size).toBe(tools.length);
        for (const name of names.values()) expect(name).toMatch(/^mcp__[\w-]{1,58}$/);
        const reversed = qualifyNames(tools.toReversed());
        expect(tools.map((each) => reversed.get(each))).toEqual(tools.map((each) => names.get(each)));
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
