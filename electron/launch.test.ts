import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { repo } from '#fixtures/world.ts';

/** The packages that are loaded with a file, by its static imports and theirs. */
function packagesOf(entry) {
  const files = new Set([join(repo, entry)]);
  const packages = new Set();
  for (const file of files) {
    for (const [, name] of readFileSync(file, 'utf8').matchAll(/^import (?!type )[^;]*'([^'?]+)';$/gm)) {
      if (name.startsWith('.')) files.add(join(dirname(file), name));
      else if (name.startsWith('#')) files.add(join(repo, name.slice(1)));
      else if (!name.startsWith('node:')) packages.add(name);
    }
  }
  return [...packages];
}

test('the window opens before any library has loaded', () => {
  expect(packagesOf('electron/main.ts')).toEqual(['electron']);
});

test('the window shows before any schema but that of its preferences has loaded', () => {
  expect(packagesOf('electron/shell/preferences.ts').sort()).toEqual(['electron', 'electron-store', 'zod']);
});

test('the first screen waits for no client of the protocol, of HTTP or of a model', () => {
  const packages = packagesOf('electron/shell/app.ts');
  expect(packages).toContain('zod');
  expect(packages.filter((name) => /^(@modelcontextprotocol|@ai-sdk|ai$|undici|ajv)/.test(name))).toEqual([]);
});

test('only the process that reads documents loads their libraries', () => {
  const packages = [
    'electron/shell/app.ts',
    'electron/core/start.ts',
    'electron/core/builtin/folder/folder.ts',
  ].flatMap(packagesOf);
  expect(
    packages.filter((name) => /^(unpdf|pdfjs|mammoth|jszip|saxes|numfmt|@xmldom|yauzl)/.test(name)),
  ).toEqual([]);
});

test('a command that attaches loads no schemas and nothing of the core', () => {
  expect(packagesOf('electron/cli/program.ts').sort()).toEqual([
    '@exodus/bytes/encoding-lite.js',
    'birpc',
    'commander',
  ]);
});

test('an answer is drawn without the libraries for diagrams, maths and CSV', () => {
  const packages = ['main.tsx', 'features/chat/transcript/markdown/markdown.tsx'].flatMap((entry) =>
    packagesOf(`renderer/${entry}`),
  );
  expect(packages).toContain('remark-parse');
  expect(packages.filter((name) => /^(mermaid|katex|csv)/.test(name))).toEqual([]);
});

test('the page starts without schemas, Markdown or the bridge to apps', () => {
  const packages = packagesOf('renderer/main.tsx');
  expect(packages).toContain('react');
  expect(packages.filter((name) => /^(zod|unified|@streamdown|@modelcontextprotocol)/.test(name))).toEqual(
    [],
  );
});
