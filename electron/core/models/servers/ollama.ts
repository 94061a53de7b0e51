// Ollama drops the start of a prompt that is over its context, and its compatible API has no way to forbid that.
import { z } from 'zod';
import { isObject, parsedOr } from '#shared/json.ts';
import { cureOf } from '../failures.ts';
import { Refusal } from '../refusal.ts';
import { type Ask, type ServerKind, tokensSchema } from './server-kind.ts';

/** What a version that is too old to say gives a model. */
const USUAL_CONTEXT = 4096;

const loadedSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_length: tokensSchema })),
});
const shownSchema = z
  .object({ capabilities: z.array(z.string()), modelfile: z.string(), remote_host: z.string() })
  .partial()
  .catch({});
const requestSchema = z.object({
  tools: z.unknown().optional(),
  reasoning_effort: z.string().optional(),
  messages: z.array(
    z.object({
      role: z.string(),
      content: z
        .union([
          z.string(),
          z.array(
            z.object({ text: z.string().optional(), image_url: z.object({ url: z.string() }).optional() }),
          ),
        ])
        .nullish(),
      tool_call_id: z.string().optional(),
      tool_calls: z
        .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
        .optional(),
    }),
  ),
});

export const ollama: ServerKind = {
  recognise: async (ask) => loadedSchema.parse(await ask('/api/ps')),

  async served(ask, id) {
    // It settles the size as it loads a model, which a request with no prompt makes it do. One that another
    // program has loaded with another size is loaded again, as it would be for the chat.
    const [shown] = await Promise.all([show(ask, id), ask('/api/generate', { model: id })]);
    const takesImages = shown.capabilities?.includes('vision');
    // One of Ollama's cloud is not loaded here, and each request for it is paid for.
    if (shown.remote_host) return { takesImages };
    const context = await loadedContext(ask, id, weightsOf(shown));
    return { context, takesImages, vet: (request, askNow) => vet(request, id, context, askNow) };
  },
};

async function show(ask: Ask, model: string) {
  return shownSchema.parse(await ask('/api/show', { model }));
}

function weightsOf({ modelfile = '' }: z.infer<typeof shownSchema>): string | undefined {
  return /^FROM (.+)$/m.exec(modelfile)?.[1];
}

/**
 * Models that are made from the same weights are loaded once, and listed under the name that came first.
 * There is nothing to list where Ollama is set to unload a model at once.
 */
async function loadedContext(ask: Ask, id: string, weights: string | undefined): Promise<number | undefined> {
  const { models } = loadedSchema.parse(await ask('/api/ps'));
  const names = [id, `${id}:latest`].map((name) => name.toLowerCase());
  let loaded = models.find(({ name }) => names.includes(name.toLowerCase()));
  for (const other of weights === undefined ? [] : models)
    loaded ??= weightsOf(await show(ask, other.name)) === weights ? other : undefined;
  return loaded && (loaded.context_length ?? USUAL_CONTEXT);
}

/**
 * Our estimate can be low, so a prompt that could be over the context first goes to Ollama's own API, which can
 * be told to refuse it. One that fits costs a single token more, since the real request finds it in the cache.
 */
async function vet(request: string, model: string, context: number | undefined, ask: Ask): Promise<void> {
  // A token is at least a byte.
  if (Buffer.byteLength(request) <= (context ?? 0)) return;
  const { tools, messages, reasoning_effort: effort } = requestSchema.parse(JSON.parse(request));
  const reply = await ask('/api/chat', {
    model,
    tools,
    think: effort === 'none' ? false : effort,
    stream: false,
    truncate: false,
    options: { num_predict: 1 },
    messages: messages.map(({ content, tool_calls, ...message }) => {
      const parts = typeof content === 'string' ? [{ text: content }] : (content ?? []);
      return {
        ...message,
        content: parts.flatMap(({ text }) => text ?? []).join('\n\n'),
        images: parts.flatMap((part) =>
          'image_url' in part ? (part.image_url?.url.split(',')[1] ?? []) : [],
        ),
        tool_calls: tool_calls?.map(({ id, function: { name, arguments: args } }) => ({
          id,
          function: { name, arguments: parsedOr(args, {}) },
        })),
      };
    }),
  });
  // Whatever else it refuses, it will refuse in the real request too.
  const refusal = new Refusal(isObject(reply) ? reply.error : undefined, 400);
  if (cureOf(refusal)?.kind === 'shorter') throw refusal;
}
