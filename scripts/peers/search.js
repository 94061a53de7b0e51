import { join } from 'node:path';
import { download, PEERS } from './install.js';

/** The default of electron/core/meaning/model.ts. The suite fails if these files do not have its checksums. */
const MODEL = 'Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9';

export function prepareSearch() {
  const hub = process.env.HF_ENDPOINT ?? 'https://huggingface.co';
  for (const file of ['onnx/model_quantized.onnx', 'tokenizer.json'])
    download(`${hub}/${MODEL}/${file}`, join(PEERS, 'embedder', file));
}
