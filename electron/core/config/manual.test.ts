import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ajv } from 'ajv';
import { parse } from 'jsonc-parser';
import { expect } from 'vitest';
import { definitionSchema } from '#shared/sources/definition.ts';
import { test } from '#fixtures/test.ts';
import { repo } from '#fixtures/world.ts';
import { parseRules } from '../permissions/rules.ts';
import { Config } from './config.ts';
import { jsonSchemas } from './json-schema.ts';

const doc = (path) => readFileSync(join(repo, 'docs', path), 'utf8');
const validator = (name) =>
  new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(doc(`schema/${name}.schema.json`)));

/** Each example in the manual starts with a comment that names its file. */
const examples = globSync('*.md', { cwd: join(repo, 'docs') }).flatMap((page) =>
  [...doc(page).matchAll(/```jsonc\n(\/\/ (\w+)\.json\n.*?)```/gs)].map(([, text, name]) => ({
    page,
    name,
    text,
  })),
);

test('every example in the manual is checked', () => {
  const fences = globSync('*.md', { cwd: join(repo, 'docs') }).flatMap(
    (page) => doc(page).match(/```jsonc/g) ?? [],
  );
  expect(examples).toHaveLength(fences.length);
  expect(examples.filter(({ page }) => page === 'configuration.md').length).toBeGreaterThan(2);
});

test('the example of permissions.json loads', () => {
  const [{ text }] = examples.filter(({ name }) => name === 'permissions');
  const rules = parseRules(text, 'permissions.json', 'linear');
  expect([
    rules.find('allowedMcpPatterns', 'get_issue').comment,
    rules.find('blockedTools', 'delete_x').pattern,
  ]).toEqual(['Only reads', 'delete_*']);
});

test.for(examples.filter(({ name }) => name !== 'permissions'))(
  'the example of $name in $page loads cleanly, and fits the JSON Schema',
  ({ name, text }, { world }) => {
    world.sources({ tracker: { url: 'https://tracker.example.com/mcp' } });
    world.write(`.tributary/${name}.json`, text);
    const { sources, warnings, brokenFiles } = new Config({ home: world.home, watch: false }).current;
    expect([...warnings, ...brokenFiles, ...sources.flatMap(({ problem }) => problem ?? [])]).toEqual([]);
    expect(sources.length).toBeGreaterThan(0);
    expect(validator(name)(parse(text))).toBe(true);
  },
);

test('the JSON Schemas are current, and reject a wrong field', () => {
  for (const [name, text] of Object.entries(jsonSchemas()))
    expect(doc(`schema/${name}`), 'Run: npm run schema').toBe(text);
  expect(validator('mcp')({ mcpServers: { a: { command: 'x', args: 'y' } } })).toBe(false);
  expect(validator('settings')({ mcp: { callTimeoutMs: 'soon' } })).toBe(false);
});

test('the reference names every field of a source', () => {
  expect(
    Object.keys(definitionSchema.shape).filter((field) => !doc('configuration.md').includes(`\`${field}\``)),
  ).toEqual([]);
});

test('every link in the manual leads to a file, and to a heading that it has', () => {
  const prose = (path) => doc(path).replace(/^```.*?^```/gms, '');
  const anchorsOf = (path) =>
    [...prose(path).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const pages = [...globSync('*.md', { cwd: join(repo, 'docs') }), '../README.md', '../CONTRIBUTING.md'];
  const broken = pages.flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      const isThere =
        existsSync(join(repo, 'docs', target)) && (!anchor || anchorsOf(target).includes(anchor));
      return isThere ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
