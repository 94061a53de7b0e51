// One answer from the model, with no tools and none of any chat's history.
import { type ModelMessage, streamText } from 'ai';
import { contentText } from '#shared/content.ts';
import { Failure } from '#shared/failure.ts';
import type { Message } from '#shared/resource.ts';
import type { Model } from '../models/model.ts';
import { modelProblem } from '../models/model-problem.ts';
import { ignore } from '../system/abort.ts';
import { filePart } from './history/history.ts';
import { modelContent } from './history/model-result.ts';

interface Brief {
  readonly system?: string;
  readonly messages: readonly Message[];
  readonly maxTokens: number;
  readonly temperature?: number;
  readonly stopSequences?: string[];
}

export async function writeOnce(model: Model, brief: Brief, signal: AbortSignal) {
  const { system, messages, maxTokens, temperature, stopSequences } = brief;
  const { stream } = streamText({
    model: model.language,
    instructions: system,
    messages: messages.map(toMessage),
    maxOutputTokens: maxTokens,
    temperature,
    stopSequences,
    providerOptions: model.providerOptions,
    abortSignal: signal,
    maxRetries: 0,
    onError: ignore,
  });
  const written = { text: '', cutOff: false };
  try {
    for await (const part of stream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta') written.text += part.text;
      if (part.type === 'finish-step') written.cutOff = part.finishReason === 'length';
    }
  } catch (cause) {
    signal.throwIfAborted();
    throw new Failure(modelProblem(cause, model.endpoint), { cause });
  }
  signal.throwIfAborted();
  return written;
}

function toMessage({ role, content }: Message): ModelMessage {
  if (role === 'assistant') return { role, content: content.map(contentText).join('\n').toWellFormed() };
  const { text, images } = modelContent({ content });
  return { role, content: [{ type: 'text', text: text.toWellFormed() }, ...images.map(filePart)] };
}
