import assert from 'node:assert/strict';
import { until } from './waiting.ts';

/** One chat across all the kills, and what the window was told of it. */
export function createChat(model) {
  const turns = [];
  let chatId;

  /** A message counts as sent once the app has said so. */
  async function send(app, ...answers) {
    const turn = { text: `Message ${turns.length}`, answer: answers.at(-1).text, finished: false };
    const script = [...answers];
    model.otherwise = () => script.shift();
    app.endings.length = 0;
    ({ chatId } = await app.request('chats.send', { chatId, text: turn.text, mode: 'execute' }));
    turns.push(turn);
  }

  return {
    send,

    async goOn(app) {
      await send(app, { text: `The answer to message ${turns.length}.` });
      await until('the answer is finished', () => app.endings.some(({ tag }) => tag === 'done'));
      turns.at(-1).finished = true;
    },

    noteKill({ endings }) {
      turns.at(-1).finished ||= endings.some(({ tag }) => tag === 'done');
    },

    async check(app) {
      if (!chatId) return;
      const { events } = await app.request('chats.open', { chatId, reaching: 0 });
      const stored = [];
      for (const event of events) {
        if (event.type === 'user_message') stored.push({ text: event.text, answer: '', endings: [] });
        if (event.type === 'delta') stored.at(-1).answer += event.text;
        if (event.type === 'run_ended')
          stored.at(-1).endings.push(event.ending.problem?.code ?? event.ending.tag);
      }
      assert.deepEqual(
        stored.map(({ text }) => text),
        turns.map(({ text }) => text),
      );
      for (const [index, { text, answer, finished }] of turns.entries()) {
        const { answer: kept, endings } = stored[index];
        assert.match(
          endings.join(),
          finished ? /^done$/ : /^(done|interrupted)$/,
          `${text} ended as "${endings}".`,
        );
        assert(
          endings[0] === 'done' ? kept === answer : answer.startsWith(kept),
          `${text} has lost its answer.`,
        );
      }
    },

    figures: () => ({
      messages: turns.length,
      'finished answers': turns.filter(({ finished }) => finished).length,
    }),
  };
}
