// What the build adds to its bundles, and what it takes out of them.
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Plugin } from 'vite';
import manifest from '../../package.json' with { type: 'json' };
import { APP_SCHEME } from '../../shared/protocol/app.ts';

/** No remote script, style, image or request. Live reloading alone needs its socket and an inline script. */
export function contentSecurityPolicy(): Plugin {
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
export function characterMaps(): Plugin {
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
export function onnxRuntime(): Plugin {
  return {
    name: 'onnx-runtime',
    generateBundle() {
      const source = readFileSync('node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm');
      this.emitFile({ type: 'asset', fileName: 'onnxruntime.wasm', source });
    },
  };
}

/** The build's own list of licences misses what only a worker imports. */
export function mermaidLicense(): Plugin {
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
export function llamaCpp(): Plugin {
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
export function leanStore(): Plugin {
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

/** The protocol's three SDKs each bring a schema validator, and none of them is used. */
export function leanSdks(): Plugin {
  return {
    name: 'lean-sdks',
    enforce: 'pre',
    resolveId: {
      filter: { id: /^@modelcontextprotocol\/(client|server)\/_shims$|\/validation\/ajv-provider\.js$/ },
      handler: () => resolve('electron/platform/sdk-shims.ts'),
    },
  };
}

/** Importing one of these loads all of its lazy parts, such as worker threads and web crypto. Requiring it does not. */
export function leanBuiltIns(): Plugin {
  const LAZY = /^node:(crypto|process|util)$/;
  const REQUIRED = '\0required:';
  return {
    name: 'lean-built-ins',
    enforce: 'pre',
    options: ({ external, ...others }) => ({
      ...others,
      external: (external as (string | RegExp)[]).filter((name) => !LAZY.test(String(name))),
    }),
    resolveId: { filter: { id: LAZY }, handler: (id) => REQUIRED + id },
    load: (id) =>
      id.startsWith(REQUIRED)
        ? `module.exports = process.getBuiltinModule('${id.slice(REQUIRED.length)}');`
        : undefined,
  };
}
