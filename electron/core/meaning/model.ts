import type { EmbeddingModel } from '#shared/search.ts';

/** all-MiniLM-L6-v2 with weights of eight bits. It is under Apache 2.0 and needs no account. */
export const DEFAULT_MODEL: EmbeddingModel = {
  repository: 'Xenova/all-MiniLM-L6-v2',
  commit: '751bff37182d3f1213fa05d7196b954e230abad9',
  weights: {
    file: 'onnx/model_quantized.onnx',
    bytes: 22_972_370,
    sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  },
  tokenizer: {
    file: 'tokenizer.json',
    bytes: 711_661,
    sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  },
};

/** The default was trained on English. To it, all texts in another script mean much the same. */
export function understands(model: EmbeddingModel, query: string): boolean {
  const letters = query.match(/\p{L}/gu)?.length ?? 0;
  const latin = query.match(/\p{sc=Latin}/gu)?.length ?? 0;
  return model.weights.sha256 === DEFAULT_MODEL.weights.sha256 ? latin > letters / 2 : letters > 0;
}
