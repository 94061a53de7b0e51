// Servers that call themselves compatible differ in what they send. Here it all becomes the one format.
import { createParser } from 'eventsource-parser';
import { isArray, isObject, type JsonObject, parsedOr } from '#shared/json.ts';
import type { Fetch } from '../../system/network.ts';
import { Refusal } from '../refusal.ts';
import { createThoughtSplitter } from './think-tags.ts';

const PLAIN_ENDINGS = ['eos', 'eos_token', 'end_turn', 'stop_sequence'];

export function normalising(fetch: Fetch): Fetch {
  return async (url, init) => {
    const { body, headers } = await fetch(url, init);
    const events = body
      ?.pipeThrough(new TextDecoderStream())
      .pipeThrough(normaliser())
      .pipeThrough(new TextEncoderStream());
    return new Response(events, { headers });
  };
}

function normaliser(): TransformStream<string, string> {
  const split = createThoughtSplitter();
  let output: TransformStreamDefaultController<string>;
  let hasEnded = false;
  /** All that has come, for as long as it holds no event. */
  let whole: string | undefined = '';
  const send = (chunk: JsonObject) => output.enqueue(`data: ${JSON.stringify(chunk)}\n\n`);

  const take = (chunk: unknown) => {
    if (!isObject(chunk) || chunk.error || chunk.object === 'error') throw new Refusal(chunk);
    const [choice] = isArray(chunk.choices) ? chunk.choices : [];
    const { delta, message = delta, finish_reason: reason } = isObject(choice) ? choice : {};
    const {
      content,
      tool_calls: calls,
      reasoning,
      reasoning_content,
      ...rest
    } = isObject(message) ? message : {};
    const ending = typeof reason === 'string' && reason !== '' ? reason : undefined;
    const parts = isArray(content)
      ? undefined
      : split(typeof content === 'string' ? content : '', ending !== undefined);
    hasEnded ||= ending !== undefined;
    const normal = {
      ...rest,
      role: undefined,
      content: parts?.text ?? content,
      reasoning_content: [reasoning_content ?? reasoning, parts?.thought]
        .filter((text) => typeof text === 'string')
        .join(''),
      tool_calls: isArray(calls) ? calls.filter(isObject).map(normalCall) : undefined,
    };
    send({
      choices: [{ delta: normal, finish_reason: ending && PLAIN_ENDINGS.includes(ending) ? 'stop' : ending }],
      usage: normalUsage(chunk),
    });
  };
  const end = () => {
    if (!hasEnded) take({ choices: [{ finish_reason: 'stop' }] });
  };

  const parser = createParser({
    onEvent({ data }) {
      whole = undefined;
      if (data.trim() === '[DONE]') {
        end();
        // A server may keep the connection open after this.
        output.terminate();
      } else take(parsedOr(data || '{}', data));
    },
    onComment: () => take({}),
  });
  return new TransformStream({
    start: (controller) => void (output = controller),
    transform(text) {
      if (whole !== undefined) whole = (whole + text).slice(-4_000_000);
      parser.feed(text);
    },
    // A server that does not stream sends its whole answer as one object.
    flush() {
      parser.feed('\n\n');
      if (!whole?.trimStart().startsWith('{')) return;
      take(parsedOr(whole, whole));
      end();
    },
  });
}

function normalCall({ function: given, ...call }: JsonObject): JsonObject {
  const { name, arguments: args } = isObject(given) ? given : {};
  return {
    ...call,
    function: { name, arguments: typeof args === 'object' && args !== null ? JSON.stringify(args) : args },
  };
}

/** Groq has a place of its own for the counts, and DeepSeek and llama-server for the cached part. */
function normalUsage({ usage: given, x_groq: groq, timings }: JsonObject): JsonObject | undefined {
  const usage = [given, isObject(groq) && groq.usage].find(isObject);
  if (!usage) return undefined;
  const number = (...values: unknown[]) => values.find((value) => typeof value === 'number');
  const details = isObject(usage.prompt_tokens_details) ? usage.prompt_tokens_details : {};
  const input = number(usage.prompt_tokens) ?? 0;
  return {
    prompt_tokens: input,
    // xAI counts reasoning only in the total.
    completion_tokens: Math.max(
      number(usage.completion_tokens) ?? 0,
      (number(usage.total_tokens) ?? 0) - input,
    ),
    prompt_tokens_details: {
      cached_tokens: number(
        details.cached_tokens,
        usage.prompt_cache_hit_tokens,
        isObject(timings) && timings.cache_n,
      ),
      cache_write_tokens: number(details.cache_write_tokens),
    },
    cost: number(usage.cost),
  };
}
