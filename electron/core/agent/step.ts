// One request to the model.
import { randomUUID } from 'node:crypto';
import {
  type FinishReason,
  jsonSchema,
  type JSONSchema7,
  type ModelMessage,
  streamText,
  type ToolSet,
} from 'ai';
import type { Call, ChatEvent, ProviderData } from '#shared/chat.ts';
import { Failure } from '#shared/failure.ts';
import { definitionOf } from '../context/opening/definitions.ts';
import type { Model } from '../models/model.ts';
import { modelProblem } from '../models/model-problem.ts';
import { ignore } from '../system/abort.ts';
import { wordingOf } from '../tools/catalog.ts';
import type { Offer } from './offer.ts';

// The library would print what it adjusts in a request, and the command line's output is for results.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

const CUT_SHORT: Partial<Record<FinishReason, string>> = {
  other: 'The provider ended the answer for a reason of its own, so it may be incomplete.',
  length: "The answer was cut off at the model's output limit.",
  'content-filter': "The provider's content filter stopped the answer.",
};

interface StepRequest {
  readonly model: Model;
  readonly offer: Offer;
  readonly messages: ModelMessage[];
  readonly emit: (event: ChatEvent) => void;
  readonly signal: AbortSignal;
}

/** Streams the model's answer as events, and gives the calls in it, which have yet to be emitted. */
export async function askModel({ model, offer, messages, emit, signal }: StepRequest): Promise<Call[]> {
  const tools: ToolSet = Object.fromEntries(
    [...offer.tools].map(([name, { description, schema }]) => [
      name,
      {
        description,
        inputSchema: jsonSchema(schema as JSONSchema7),
        ...(model.settings.provider === 'openai' && { strict: false }),
      },
    ]),
  );
  const { stream } = streamText({
    model: model.language,
    instructions: offer.instructions,
    messages,
    tools,
    providerOptions: model.providerOptions,
    abortSignal: signal,
    maxRetries: 0,
    onError: ignore,
  });

  const calls: Call[] = [];
  const prose = { started: false, written: false };
  const start = () => {
    if (!prose.started) emit({ type: 'step_started', model: model.name });
    prose.started = true;
  };
  const delta = (kind: 'text' | 'reasoning', part: string, text: string, providerData?: ProviderData) => {
    if (text === '' && !providerData) return;
    start();
    prose.written ||= kind === 'text' && text.trim() !== '';
    emit({ type: 'delta', kind, part, text, providerData });
  };

  let finishReason: FinishReason = 'interrupted';
  try {
    for await (const part of stream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'finish-step') finishReason = part.finishReason;
      if (part.type === 'text-delta') delta('text', part.id, part.text, part.providerMetadata);
      if (part.type === 'text-end') delta('text', part.id, '', part.providerMetadata);
      if (part.type === 'reasoning-delta') delta('reasoning', part.id, part.text, part.providerMetadata);
      if (part.type === 'reasoning-start' || part.type === 'reasoning-end')
        delta('reasoning', part.id, '', part.providerMetadata);
      if (part.type === 'tool-call') {
        const request = { id: part.toolCallId, name: part.toolName, input: part.input as unknown };
        calls.push(describeCall(request, part.providerMetadata, offer));
      }
    }
    signal.throwIfAborted();
    // A stream that simply stops has no words of the provider's to pass on.
    if (finishReason === 'interrupted' || finishReason === 'error') throw new Error('');
  } catch (cause) {
    signal.throwIfAborted();
    throw new Failure(modelProblem(cause, model.endpoint), { cause });
  }

  if (calls.length > 0) start();
  const notice =
    CUT_SHORT[finishReason] ??
    (calls.length > 0 || prose.written ? undefined : 'The model gave an empty answer.');
  if (notice) emit({ type: 'notice', text: notice });
  return calls;
}

/** Routes by look-up: a qualified name cannot be split back into its parts. */
function describeCall(request: Call['request'], providerData: ProviderData | undefined, offer: Offer): Call {
  const offered = offer.known.get(request.name);
  const call = { id: randomUUID(), request, providerData };
  if (!offered) return { ...call, tool: request.name.replace(/^mcp__/, ''), args: request.input };
  const { id, slug, name } = offered.source.configured;
  return {
    ...call,
    source: { id, slug, name },
    tool: offered.tool.name,
    app: offered.tool.ui?.resourceUri,
    args: definitionOf(wordingOf(offered)).restore(request.input),
  };
}
