import { statSync } from 'node:fs';
import { readGgufFileInfo } from 'node-llama-cpp';
import type { FileFacts } from '../messages.ts';
import { notAModel } from '../problems.ts';

const DAMAGED = 'it is damaged, or only a part of it is there';

/** Reads a GGUF file's header, and refuses what cannot chat. */
export async function inspect(file: string): Promise<FileFacts> {
  const info = await readGgufFileInfo(file, { sourceType: 'filesystem', logWarnings: false }).catch(() => {
    throw notAModel(file, DAMAGED);
  });
  const { metadata, architectureMetadata, tensorInfo = [] } = info;
  const { size } = statSync(file);
  if (!('general' in metadata) || tensorInfo.some(({ fileOffset }) => fileOffset >= size))
    throw notAModel(file, DAMAGED);
  if (!('tokenizer' in metadata) || Number(info.totalTensorCount) === 0)
    throw notAModel(file, 'it is only a piece of one, such as an adapter or an image projector');
  // Models that chat either leave this out or give 0.
  if ('pooling_type' in architectureMetadata && Number(architectureMetadata.pooling_type) > 0)
    throw notAModel(file, 'it makes embeddings, and cannot chat');
  return { trainedTokens: Number(architectureMetadata.context_length) || undefined };
}
