import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { toProblem } from '#shared/failure.ts';
import { joinCommand } from '#shared/text.ts';
import { findServers } from './find.ts';

const RUNS = { seed: 1, numRuns: 2000 };
const textOf = (pieces, constraints) =>
  fc.array(fc.constantFrom(...pieces), constraints).map((chosen) => chosen.join(''));
const pasted = (text) => findServers({ in: 'text', text }).found;

test('any text gives named servers, or is refused with a cause', () => {
  const json = [
    '{',
    '}',
    '[',
    ']',
    ':',
    ',',
    '"',
    '"mcpServers":',
    '"a":',
    '"command":',
    '"url":',
    'null',
    '7',
  ];
  const toml = ['[mcp_servers.a]\n', 'command = ', '"x"', '='];
  const shell = [
    'claude mcp add ',
    'x mcp add-json ',
    'code --add-mcp ',
    '-e ',
    '-H ',
    '-- ',
    'cd ',
    '&& ',
    'A=1 ',
  ];
  const other = [
    'https://',
    'a.example/',
    '```\n',
    '\n',
    ' ',
    '\\',
    "'",
    '${',
    '\0',
    '\ud800',
    '__proto__',
    '//',
  ];
  fc.assert(
    fc.property(textOf([...json, ...toml, ...shell, ...other], { maxLength: 14 }), (text) => {
      let names;
      try {
        names = pasted(text).map(({ name }) => name);
      } catch (error) {
        return toProblem(error).code !== 'unexpected';
      }
      return names.length > 0 && names.every((name) => name.trim() !== '');
    }),
    { ...RUNS, numRuns: 10_000 },
  );
});

test('a server is the same however a README gives it', () => {
  const word = textOf(['a', '-y', ' ', '"', '/', '=', '{', '}', ',', '#', '读'], {
    minLength: 1,
    maxLength: 5,
  });
  const spellings = [
    (entry) => JSON.stringify({ mcpServers: { a: entry } }, null, 2),
    (entry) => `Add this:\n\`\`\`json\n${JSON.stringify({ servers: { a: entry } })}\n\`\`\`\nThen restart.`,
    (entry) => `"a": ${JSON.stringify(entry)},`,
    ({ command, args }) => `[mcp_servers.a]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}`,
    ({ command, args }) => `claude mcp add a -- ${joinCommand([command, ...args])}`,
    ({ command, args }) => `$ ${joinCommand([command, ...args])}`,
  ];
  fc.assert(
    fc.property(fc.array(word, { minLength: 1 }), fc.constantFrom(...spellings), (args, spell) => {
      const definitions = pasted(spell({ command: 'run', args })).map(({ definition }) => definition);
      expect(definitions).toEqual([{ transport: 'stdio', command: 'run', args }]);
    }),
    RUNS,
  );
});
