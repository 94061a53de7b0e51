// A text as a vector of length 1: the mean of what the model makes of its tokens.
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { Tokenizer } from '@huggingface/tokenizers';
import { env, InferenceSession, Tensor } from 'onnxruntime-web/wasm';
import pLimit from 'p-limit';
import { Failure, messageOf } from '#shared/failure.ts';
import { fileFailure } from '../../../platform/file-failure.ts';
import type { ModelFiles, Setup } from './protocol.ts';

/** What sentence models are trained on. The time grows faster than the length. */
const MAX_TOKENS = 128;

export type Encode = (text: string) => Promise<Float32Array>;

/** The bytes that are checked are the ones that are run. */
function verified({ file, bytes, sha256 }: ModelFiles['weights']): Buffer {
  let content;
  try {
    content = statSync(file).size === bytes ? readFileSync(file) : undefined;
  } catch (error) {
    throw fileFailure('read', file, error);
  }
  if (content && createHash('sha256').update(content).digest('hex') === sha256) return content;
  throw new Failure({ code: 'bad_checksum', message: `${file} does not match its checksum.` });
}

export async function loadEncoder(setup: Setup): Promise<Encode> {
  const [weights, vocabulary] = [verified(setup.weights), verified(setup.tokenizer)];
  const unusable = (file: string, error: unknown) =>
    new Failure({
      code: 'not_a_model',
      message: `${file} cannot be used for search.`,
      detail: messageOf(error),
    });

  let tokenizer: Tokenizer;
  try {
    tokenizer = new Tokenizer(JSON.parse(vocabulary.toString()) as object, {});
  } catch (error) {
    throw unusable(setup.tokenizer.file, error);
  }
  // The other cores are the window's and the servers'.
  env.wasm.numThreads = 1;
  env.wasm.wasmBinary = readFileSync(setup.runtime);
  const session = await InferenceSession.create(weights, { logSeverityLevel: 4 }).catch((error: unknown) => {
    throw unusable(setup.weights.file, error);
  });

  // One text at a time. In a batch, padding costs more than is saved, and a quantised model's texts affect each other.
  async function encode(text: string): Promise<Float32Array> {
    const { ids: all } = tokenizer.encode(text);
    const ids = all.length > MAX_TOKENS ? [...all.slice(0, MAX_TOKENS - 1), ...all.slice(-1)] : all;
    const tensorFor = (name: string) => {
      const values = name === 'input_ids' ? ids : ids.map(() => (name === 'attention_mask' ? 1 : 0));
      return new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length]);
    };
    const outputs = await session.run(
      Object.fromEntries(session.inputNames.map((name) => [name, tensorFor(name)])),
    );
    const { data, dims = [] } = Object.values(outputs)[0] ?? {};
    if (!(data instanceof Float32Array)) throw new Error('Its first output does not hold 32-bit numbers.');

    const sum = new Float32Array(dims.at(-1) ?? 0);
    data.forEach((value, index) => (sum[index % sum.length] = (sum[index % sum.length] ?? 0) + value));
    const length = Math.hypot(...sum) || 1;
    return sum.map((value) => value / length);
  }

  const inTurn = pLimit(1);
  return (text) =>
    inTurn(encode, text).catch((error: unknown) => {
      throw unusable(setup.weights.file, error);
    });
}
