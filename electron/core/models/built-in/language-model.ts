// The built-in model as one of the AI SDK's, so that the loop treats it like any other.
import { randomUUID } from 'node:crypto';
import type {
  LanguageModelV4,
  LanguageModelV4FinishReason,
  LanguageModelV4StreamPart,
  LanguageModelV4ToolCall,
  LanguageModelV4Usage,
} from '@ai-sdk/provider';
import type { Answer, Delta, ModelInput } from './messages.ts';
import { questionOf } from './question.ts';

export type Ask = (
  question: ModelInput,
  onDelta: (delta: Delta) => void,
  signal?: AbortSignal,
) => Promise<Answer>;

export function languageModel(file: string, ask: Ask): LanguageModelV4 {
  return {
    specificationVersion: 'v4',
    provider: 'local',
    modelId: file,
    supportedUrls: {},

    async doGenerate(options) {
      const written = { reasoning: '', text: '' };
      const gather = ({ kind, text }: Delta) => (written[kind] += text);
      const answer = await ask(questionOf(options), gather, options.abortSignal);
      const prose = (['reasoning', 'text'] as const).map((type) => ({ type, text: written[type] }));
      const content = [...prose.filter(({ text }) => text !== ''), ...callsOf(answer)];
      return { content, ...endOf(answer), warnings: [] };
    },

    doStream(options) {
      const question = questionOf(options);
      const unread = new AbortController();
      const signal = AbortSignal.any([unread.signal, options.abortSignal ?? unread.signal]);
      const stream = new ReadableStream<LanguageModelV4StreamPart>({
        async start(controller) {
          const emit = (part: LanguageModelV4StreamPart) => {
            if (!signal.aborted) controller.enqueue(part);
          };
          const prose = proseWriter(emit);
          try {
            const answer = await ask(question, prose.write, signal);
            prose.end();
            callsOf(answer).forEach(emit);
            emit({ type: 'finish', ...endOf(answer) });
          } catch (error) {
            signal.throwIfAborted();
            // Failing the stream itself would drop what is still unread in it.
            emit({ type: 'error', error });
          }
          controller.close();
        },
        cancel: () => unread.abort(),
      });
      return Promise.resolve({ stream });
    },
  };
}

/** Each run of text or of reasoning is a part, with a start and an end. */
function proseWriter(emit: (part: LanguageModelV4StreamPart) => void) {
  let open: { kind: Delta['kind']; id: string } | undefined;
  let parts = 0;
  const end = () => {
    if (open) emit({ type: `${open.kind}-end`, id: open.id });
  };
  const write = ({ kind, text }: Delta) => {
    if (open?.kind !== kind) {
      end();
      open = { kind, id: String(parts++) };
      emit({ type: `${kind}-start`, id: open.id });
    }
    emit({ type: `${kind}-delta`, id: open.id, delta: text });
  };
  return { write, end };
}

function callsOf({ calls }: Answer): LanguageModelV4ToolCall[] {
  return calls.map(({ name, args }) => ({
    type: 'tool-call',
    toolCallId: randomUUID(),
    toolName: name,
    input: JSON.stringify(args),
  }));
}

function endOf({ calls, cutOff, tokens }: Answer): {
  finishReason: LanguageModelV4FinishReason;
  usage: LanguageModelV4Usage;
} {
  const whole = calls.length > 0 ? 'tool-calls' : 'stop';
  return {
    finishReason: { unified: cutOff ? 'length' : whole, raw: undefined },
    usage: {
      inputTokens: {
        total: tokens.input,
        noCache: undefined,
        cacheRead: tokens.cached,
        cacheWrite: undefined,
      },
      outputTokens: { total: tokens.output, text: undefined, reasoning: undefined },
    },
  };
}
