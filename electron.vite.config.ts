import { resolve } from 'node:path';
import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import {
  characterMaps,
  contentSecurityPolicy,
  leanBuiltIns,
  leanSdks,
  leanStore,
  llamaCpp,
  mermaidLicense,
  onnxRuntime,
} from './scripts/setup/plugins.ts';

// Each process holds its source as text, at two bytes a character if any is not ASCII. Names stay, for the log.
const output = {
  comments: false,
  minify: { compress: false, mangle: false, codegen: { removeWhitespace: true, asciiOnly: true } },
};

/** The command line, and all that runs on another thread or in another process. */
const companions = defineConfig({
  main: {
    plugins: [characterMaps(), onnxRuntime(), llamaCpp(), leanSdks(), leanBuiltIns()],
    build: {
      target: 'node24',
      license: { fileName: 'licenses.md' },
      rolldownOptions: {
        // The builds of llama.cpp, and an addon for a downloader of node-llama-cpp's that is not used.
        external: [/^@node-llama-cpp\//, '@reflink/reflink'],
        input: {
          cli: 'electron/cli/main.ts',
          'script-worker': 'electron/core/scripts/worker.ts',
          'model-process': 'electron/core/models/built-in/process/main.ts',
          'document-process': 'electron/core/documents/process/main.ts',
          'meaning-thread': 'electron/core/meaning/thread/main.ts',
          'job-worker': 'electron/core/jobs/worker.ts',
        },
        output: {
          ...output,
          // node-llama-cpp tries a build in another process before it loads it, but only from a file of this name.
          codeSplitting: {
            includeDependenciesRecursively: false,
            groups: [{ name: 'testBindingBinary', test: /testBindingBinary\.js$/ }],
          },
        },
      },
    },
  },
});

const app = defineConfig({
  main: {
    plugins: [leanStore(), leanSdks()],
    build: {
      target: 'node24',
      outDir: 'out/app',
      license: { fileName: 'licenses.md' },
      // Importing one of Node's own modules would load all of its lazy parts, which requiring it does not.
      rolldownOptions: {
        input: { main: 'electron/main.ts' },
        output: { ...output, format: 'cjs' },
        // What is loaded late for the sake of a companion may be needed early here.
        checks: { ineffectiveDynamicImport: false },
      },
    },
  },
  preload: {
    build: {
      target: 'node24',
      // A sandboxed preload script cannot be an ES module.
      rolldownOptions: { input: { preload: 'electron/preload.ts' }, output: { format: 'cjs' } },
    },
  },
  renderer: {
    root: 'renderer',
    plugins: [react(), tailwindcss(), contentSecurityPolicy(), mermaidLicense()],
    // So that Mermaid loads only the kinds of diagram that it is given.
    worker: { format: 'es' },
    build: {
      target: 'chrome146',
      minify: true,
      license: { fileName: 'licenses.md' },
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 1000,
      rolldownOptions: {
        input: { index: resolve('renderer/index.html'), 'sign-in': resolve('renderer/sign-in.html') },
        output: { codeSplitting: { groups: [{ name: 'start', tags: ['$initial'], entriesAware: true }] } },
      },
    },
  },
});

// Only `dependencies` stay outside the bundles: they have binaries or files of their own. The app is built by itself,
// since sharing code with the rest would cut what it loads at launch into a hundred files.
export default defineConfig(({ mode }) => (mode === 'companions' ? companions : app));
