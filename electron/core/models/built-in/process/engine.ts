import { availableParallelism } from 'node:os';
import { type ChatWrapper, InsufficientMemoryError, type LlamaContextSequence } from 'node-llama-cpp';
import { Failure, messageOf } from '#shared/failure.ts';
import { clip, oneLine } from '#shared/text.ts';
import type { Placement } from '../messages.ts';
import { notAModel, outOfMemory } from '../problems.ts';
import { formatOf } from './format.ts';
import { loadLlama } from './llama.ts';

/** A loaded model. It is never unloaded: its process ends instead. */
export interface Engine {
  readonly sequence: LlamaContextSequence;
  readonly format: ChatWrapper;
  /** As it was asked for. llama.cpp rounds its own up. */
  readonly contextTokens: number;
}

export async function load({ file, contextTokens, builds }: Placement): Promise<Engine> {
  // What llama.cpp throws says only that it failed. The reason is in its log.
  const errors: string[] = [];
  const llama = await loadLlama(builds, (_level, line) => {
    errors.push(line);
    console.error(line);
  }).catch((error: unknown) => {
    throw new Failure({
      code: 'model_unsupported',
      message: 'The built-in model cannot run on this computer.',
      detail: `Use Ollama, LM Studio or a provider instead. llama.cpp did not load: ${messageOf(error)}`,
      remedy: 'open_settings',
    });
  });
  // The default is four at least, and threads that share a core spend their time waiting for each other.
  llama.maxThreads = Math.min(llama.cpuMathCores, availableParallelism());

  errors.length = 0;
  try {
    const model = await llama.loadModel({
      modelPath: file,
      gpuLayers: { fitContext: { contextSize: contextTokens } },
    });
    const context = await model.createContext({ contextSize: contextTokens, failedCreationRemedy: false });
    return { sequence: context.getSequence(), format: formatOf(model), contextTokens };
  } catch (error) {
    const isShort = errors.some((line) => /(failed|unable) to allocate|out of memory/i.test(line));
    if (isShort || error instanceof InsufficientMemoryError) throw outOfMemory(contextTokens);
    throw notAModel(file, `llama.cpp said "${clip(oneLine(errors[0] ?? messageOf(error)), 300)}"`);
  }
}
