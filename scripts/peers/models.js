import { join } from 'node:path';
import { condaPrograms, download, PEERS } from './install.js';

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const FILES = [
  'config.json',
  'generation_config.json',
  'special_tokens_map.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'model.safetensors',
];

export function prepareModels() {
  condaPrograms('ollama', ['ollama=0.24.0=cpu*']);
  condaPrograms('llama', ['llama.cpp=9222=cpu*']);
  const hub = process.env.HF_ENDPOINT ?? 'https://huggingface.co';
  for (const file of FILES) download(`${hub}/${MODEL}/resolve/main/${file}`, join(PEERS, 'model', file));
}
