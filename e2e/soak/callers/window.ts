// The two ways in which the window calls a tool: the Try form, and a chat. Like every caller, each gives the result's
// text or the problem.
import { randomUUID } from 'node:crypto';
import { callFound } from '#fixtures/model.ts';
import { GIVEN_UP } from '../checks/books.ts';
import { until } from '../waiting.ts';

/** In place of the true counts, which take long to work out. */
export const USAGE = { input: 1, cached: 0, output: 1 };

const answerIn = ({ problem, result }) => problem ?? result.content[0].text;

export function tryCaller(app) {
  return {
    name: 'the Try form',
    frontEnd: 'window',
    async call(slug, tool, args, signal) {
      const ticket = randomUUID();
      signal.addEventListener('abort', () => app.request('request.cancel', { ticket }));
      return app.request('try.run', { slug, tool, args, ticket }).then(answerIn, (error) => {
        if (signal.aborted) return GIVEN_UP;
        throw error;
      });
    },
  };
}

/** The model's answer in a chat that `order` has begun, and nothing in any other. */
export function obey(request) {
  const [, order] = /Order ([\w-]+)\./.exec(request.text) ?? [];
  if (!order) return undefined;
  const { name, args } = JSON.parse(Buffer.from(order, 'base64url').toString());
  return {
    ...(request.results.length > 0 ? { text: 'Done.' } : callFound(name, args)(request)),
    usage: USAGE,
  };
}

/** Begins a chat in which the model makes this one call. */
export async function order(app, slug, tool, args) {
  const text = `Order ${Buffer.from(JSON.stringify({ name: `mcp__${slug}__${tool}`, args })).toString('base64url')}.`;
  const excluded = Object.keys(app.statuses).filter((other) => other !== slug);
  return (await app.request('chats.send', { text, mode: 'execute', excluded })).chatId;
}

/** What that chat has stored as the end of its call, or of the call's task. Nothing while either is under way. */
export async function storedAnswer(app, chatId, signal = undefined) {
  const { events } = await app.request('chats.open', { chatId, reaching: 0 });
  if (events.at(-1).type !== 'run_ended' && events.at(-1).type !== 'task_ended') return undefined;
  const outcomes = events.flatMap(({ outcome, state }) => outcome ?? state?.outcome ?? []);
  const final = outcomes.filter(({ isUnderWay }) => !isUnderWay);
  if (final.length > 1) throw new Error(`One call has ${final.length} results in its chat.`);
  if (final.length > 0) return answerIn(final[0]);
  const { ending } = events.findLast(({ type }) => type === 'run_ended');
  if (signal?.aborted) return GIVEN_UP;
  if (outcomes.length > 0 || ending.tag === 'stopped' || ending.problem?.code === 'interrupted')
    return undefined;
  throw new Error(`The chat ended with no call: ${JSON.stringify(ending)}`);
}

/** Each call has a chat of its own, which is deleted afterwards. */
export function chatCaller(app) {
  return {
    name: 'a chat',
    frontEnd: 'window',
    async call(slug, tool, args, signal) {
      const chatId = await order(app, slug, tool, args);
      const stop = () => app.request('chats.stop', { chatId });
      if (signal.aborted) await stop();
      else signal.addEventListener('abort', stop);
      let hasNews = true;
      app.chats.on(chatId, () => (hasNews = true));
      const answer = await until('the chat has its answer', () => {
        if (!hasNews) return undefined;
        hasNews = false;
        return storedAnswer(app, chatId, signal);
      });
      app.chats.removeAllListeners(chatId);
      await app.request('chats.delete', { chatId });
      return signal.aborted && typeof answer !== 'string' ? GIVEN_UP : answer;
    },
  };
}
