import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** The core's layers, highest first. A folder may import only from rows below its own. */
const LAYERS = [
  ['api'],
  ['setup', 'apps', 'jobs', 'clients'],
  ['chats'],
  ['agent'],
  ['context'],
  ['scripts', 'models'],
  ['guidance'],
  ['tools'],
  ['inbox'],
  ['permissions', 'sources'],
  ['builtin', 'listings'],
  ['auth', 'meaning'],
  ['config', 'storage', 'documents', 'downloads'],
  ['system'],
];

const TESTS = ['**/*.test.ts', 'e2e/**', 'bench/**'];

const core = (folder) => `./electron/core/${folder}`;
const layerZones = LAYERS.flatMap((row, index) =>
  row.map((folder) => ({
    target: core(folder),
    from: [
      ...LAYERS.slice(0, index + 1)
        .flat()
        .filter((other) => other !== folder),
      'start.ts',
    ].map(core),
  })),
);

const forbid = (message, ...group) => ({
  'no-restricted-imports': ['error', { patterns: [{ group, message }] }],
});

export default defineConfig(
  globalIgnores(['out', 'dist', '.cache', 'test-results']),
  js.configs.recommended,
  tseslint.configs.strictTypeChecked,
  tseslint.configs.stylisticTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.tsx', '.js'],
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts', '.tsx'] },
      'import-x/resolver-next': [createTypeScriptImportResolver()],
    },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreUsingDeclarations: true }],
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
    },
  },
  { files: ['**/*.{js,cjs}'], languageOptions: { globals: globals.node } },
  { files: [...TESTS, 'eslint.config.js', '*.config.ts'], extends: [tseslint.configs.disableTypeChecked] },
  {
    ignores: TESTS,
    rules: {
      'import-x/no-restricted-paths': [
        'error',
        {
          zones: [
            ...layerZones,
            { target: './electron/core', from: './electron', except: ['./core', './platform'] },
            {
              target: ['./electron/shell', './electron/cli', './electron/gateway', './electron/*.ts'],
              from: './electron/core',
              except: ['./start.ts'],
              message: 'A front end starts the core, and otherwise uses the contract in shared/api.',
            },
            { target: './electron/platform', from: './electron', except: ['./platform'] },
            { target: './electron/cli', from: './electron/shell' },
            { target: './electron/gateway', from: ['./electron/shell', './electron/cli', './electron/core'] },
            { target: './electron', from: ['./renderer', './e2e'] },
            { target: './renderer', from: ['./electron', './e2e'] },
            { target: './renderer/ui', from: ['./renderer/app', './renderer/features', './renderer/base'] },
            { target: './renderer/base', from: ['./renderer/app', './renderer/features'] },
            { target: './renderer/features', from: './renderer/app' },
            { target: './shared', from: ['./electron', './renderer', './e2e'] },
          ],
        },
      ],
    },
  },
  {
    files: ['electron/{core,cli,gateway,platform}/**'],
    rules: forbid('Only the shell knows that Electron exists.', 'electron', 'electron-store'),
  },
  {
    files: ['shared/**', 'renderer/**'],
    ignores: TESTS,
    rules: forbid('This code runs in the window.', 'electron', 'electron-store', 'node:*'),
  },
  {
    files: ['shared/**'],
    rules: { 'no-restricted-globals': ['error', 'process', 'Buffer', 'window', 'document'] },
  },
  {
    files: ['electron/shell/**', 'electron/main.ts'],
    ignores: ['electron/shell/channel.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        { name: 'electron', importNames: ['ipcMain'], message: 'Add it to shared/api.' },
      ],
    },
  },
  { files: ['renderer/**'], extends: [reactHooks.configs.flat.recommended] },
);
