import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import type { Plugin } from 'vite';
import manifest from './package.json' with { type: 'json' };
import { APP_SCHEME } from './shared/protocol/app.ts';

/** No remote script, style, image or request. Live reloading alone needs its socket and an inline script. */
function contentSecurityPolicy(): Plugin {
  return {
    name: 'content-security-policy',
    transformIndexHtml(_html, { server }) {
      const content = [
        "default-src 'none'",
        server ? "script-src 'self' 'unsafe-inline'; connect-src ws://localhost:*" : "script-src 'self'",
        "style-src 'self' 'unsafe-inline'",
        "font-src 'self'",
        'img-src data:',
        'media-src data:',
        `frame-src ${APP_SCHEME}:`,
        "base-uri 'none'",
        "form-action 'none'",
      ].join('; ');
      return [
        {
          tag: 'meta',
          attrs: { 'http-equiv': 'Content-Security-Policy', content },
          injectTo: 'head-prepend',
        },
      ];
    },
  };
}

/** pdf.js reads these from files. Nothing else of its package is shipped. */
function characterMaps(): Plugin {
  const folder = 'node_modules/pdfjs-dist/cmaps';
  return {
    name: 'character-maps',
    generateBundle() {
      for (const name of readdirSync(folder))
        this.emitFile({
          type: 'asset',
          fileName: `cmaps/${name}`,
          source: readFileSync(resolve(folder, name)),
        });
    },
  };
}

/** Of ONNX Runtime's builds, only the one for the processor is shipped. */
function onnxRuntime(): Plugin {
  return {
    name: 'onnx-runtime',
    generateBundle() {
      const source = readFileSync('node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm');
      this.emitFile({ type: 'asset', fileName: 'onnxruntime.wasm', source });
    },
  };
}

/** The build's own list of licences misses what only a worker imports. */
function mermaidLicense(): Plugin {
  return {
    name: 'mermaid-license',
    generateBundle() {
      const texts = ['LICENSE', 'THIRD_PARTY_NOTICES'].map((name) =>
        readFileSync(resolve('node_modules/mermaid', name), 'utf8'),
      );
      this.emitFile({ type: 'asset', fileName: 'licenses-mermaid.md', source: texts.join('\n') });
    },
  };
}

/**
 * As a dependency, node-llama-cpp would bring every build of llama.cpp and its source. It reads two facts from files
 * of its package, which a bundle lacks, so they are written into it.
 */
function llamaCpp(): Plugin {
  const built = readFileSync('node_modules/node-llama-cpp/llama/binariesGithubRelease.json', 'utf8');
  return {
    name: 'llama-cpp',
    load: {
      filter: { id: /node-llama-cpp\/dist\/.*\/(getModuleVersion|binariesGithubRelease)\.js$/ },
      handler: () => `
        export const getModuleVersion = async () => ${JSON.stringify(manifest.devDependencies['node-llama-cpp'])};
        export const builtinLlamaCppRelease = ${built}.release;
        export const defaultLlamaCppRelease = builtinLlamaCppRelease;
        export const getBinariesGithubRelease = async () => builtinLlamaCppRelease;`,
    },
    // electron-vite declares these in each chunk that names them, even in one that has its own.
    transform: {
      filter: { id: /node-llama-cpp\/dist\// },
      handler: (code) => code.replace(/^const (__filename|__dirname|require) = .*$/gm, ''),
    },
  };
}

/** `electron-store` loads a validator and `semver` for options that the preferences do not use. */
function leanStore(): Plugin {
  const UNUSED = '\0unused';
  return {
    name: 'lean-store',
    enforce: 'pre',
    resolveId: {
      filter: { id: /^(ajv|semver)\b/ },
      handler: (_id, importer) => (importer?.includes('/node_modules/conf/') ? UNUSED : undefined),
    },
    load: (id) => (id === UNUSED ? 'export default undefined; export const Ajv2020 = undefined;' : undefined),
  };
}

// Each process holds its source as text, at two bytes a character if any is not ASCII. Names stay, for the log.
const output = {
  comments: false,
  minify: { compress: false, mangle: false, codegen: { removeWhitespace: true, asciiOnly: true } },
};

/** The command line, and all that runs on another thread or in another process. */
const companions = defineConfig({
  main: {
    plugins: [characterMaps(), onnxRuntime(), llamaCpp()],
    resolve: { alias: { '@modelcontextprotocol/server/_shims': resolve('electron/gateway/sdk-shims.ts') } },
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
    plugins: [leanStore()],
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
