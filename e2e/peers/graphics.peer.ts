// The published builds of llama.cpp, from a registry on loopback. Mesa's llvmpipe stands in for a Vulkan card.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { tinyModel } from '#fixtures/gguf.ts';
import { openHost } from '#fixtures/host.ts';
import { startNpmRegistry } from '#fixtures/npm-registry.ts';
import { test } from '#fixtures/test.ts';
import { repo } from '#fixtures/world.ts';
import { BUILDS, VERSION } from '../../electron/core/models/built-in/graphics/builds.ts';
import { peer } from './programs.ts';

/** Asks a model of the user's own, in the process that ships. One line of prompt is enough for llvmpipe. */
async function ask(world, env) {
  Object.assign(world.env, env);
  const registry = await startNpmRegistry(world, (file) => peer(`builds/${file}`));
  const host = openHost(world, { modelProcess: join(repo, 'out/main/model-process.js') });
  const id = world.write('tiny.gguf', tinyModel({ says: ['Hi.'] }));
  const { language } = await host.builtIn.open({ provider: 'local', id, contextTokens: 512 });
  const { content } = await language.doGenerate({
    prompt: [{ role: 'user', content: [{ type: 'text', text: 'Hello' }] }],
  });
  expect(content).toEqual([{ type: 'text', text: 'Hi.' }]);
  return { fetched: registry.asked, state: (await host.builtIn.list()).graphics };
}

test.for(Object.values(BUILDS).flat())('$name is pinned as it is published', ({ name, bytes, sha256 }) => {
  const content = readFileSync(peer(`builds/node-llama-cpp-${name}-${VERSION}.tgz`));
  expect({ bytes, sha256 }).toEqual({
    bytes: content.length,
    sha256: createHash('sha256').update(content).digest('hex'),
  });
});

test('a Vulkan device gets its build, and runs the model', async ({ world }) => {
  // llama.cpp passes over a device that runs on the processor, unless it is named.
  expect(await ask(world, { NODE_LLAMA_CPP_GPU: 'vulkan', GGML_VK_VISIBLE_DEVICES: '0' })).toEqual({
    fetched: ['linux-x64-vulkan'],
    state: { tag: 'ready', card: expect.any(String) },
  });
});

test('without a CUDA device, both of its builds are tried, and the processor answers', async ({ world }) => {
  const names = ['linux-x64-cuda', 'linux-x64-cuda-ext'];
  expect(await ask(world, { NODE_LLAMA_CPP_GPU: 'cuda', CUDA_VISIBLE_DEVICES: '-1' })).toEqual({
    fetched: names,
    state: { tag: 'unusable' },
  });
  expect(readdirSync(join(world.home, 'llama.cpp', VERSION))).toEqual(names);
});
