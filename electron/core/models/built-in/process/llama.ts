// Loads llama.cpp, in the build that suits this computer.
import { registerHooks } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { getLlama, getLlamaGpuTypes, type LlamaOptions, LlamaLogLevel } from 'node-llama-cpp';
import { ignore } from '#shared/abort.ts';
import type { CardKind, Survey } from '../messages.ts';
import { bindSystemAllocator } from './allocator.ts';

const FETCHED = /^@node-llama-cpp\/(.+-(?:cuda|cuda-ext|vulkan))$/;
const KINDS: readonly CardKind[] = ['cuda', 'vulkan'];

/** Without a folder of fetched builds it is the installed one, which is for Metal or for the processor. */
export function loadLlama(builds: string | undefined, logger: LlamaOptions['logger']) {
  prepare(builds);
  const mayUseCard = builds !== undefined || process.platform === 'darwin';
  return open({ logger, ...(!mayUseCard && { gpu: false }) });
}

/** Which kinds of build this computer has drivers for, and the card that the best of those in the folder finds. */
export async function survey(builds: string): Promise<Survey> {
  prepare(builds);
  const { NODE_LLAMA_CPP_GPU: asked = 'auto' } = process.env;
  const supported: unknown[] = asked === 'auto' ? await getLlamaGpuTypes('supported') : [asked];
  const kinds = KINDS.filter((kind) => supported.includes(kind));
  for (const kind of kinds) {
    const llama = await open({ gpu: kind, logger: ignore }).catch(ignore);
    const names = (await llama?.getGpuDeviceNames()) ?? [];
    if (names.length > 0) return { kinds, card: { kind, name: names.join(', ') } };
  }
  return { kinds };
}

function open(options: LlamaOptions) {
  const quietly = { progressLogs: false, logLevel: LlamaLogLevel.error };
  return getLlama({ build: 'never', skipDownload: true, ...quietly, ...options });
}

/** node-llama-cpp imports each build by its package's name, and takes one that fails to import as missing. */
function prepare(builds: string | undefined): void {
  bindSystemAllocator();
  if (builds === undefined) return;
  registerHooks({
    resolve(specifier, context, next) {
      const name = FETCHED.exec(specifier)?.[1];
      return next(name ? pathToFileURL(join(builds, name, 'dist/index.js')).href : specifier, context);
    },
  });
}
