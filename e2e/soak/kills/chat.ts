import assert from 'node:assert/strict';
import { obey, USAGE } from '../callers/window.ts';
import { bounded, until } from '../waiting.ts';

/** One chat across all the kills, and what the window was told of it. */
export function createChat(model) {
  const turns = [];
  let chatId;

  /** A message counts as sent once the app has said so. Resolves once the model has been asked. */
  async function send(app, ...answers) {
    const turn = { text: `Message ${turns.length}`, answer: answers.at(-1).text, finished: false };
    const [listening, asked] = [Promise.withResolvers(), Promise.withResolvers()];
    model.otherwise = async (request) => {
      if (obey(request)) return obey(request);
      await listening.promise;
      asked.resolve();
      const next = answers.shift();
      return { ...(typeof next === 'function' ? next(request) : next), usage: USAGE };
    };
    ({ chatId } = await app.request('chats.send', { chatId, text: turn.text, mode: 'execute' }));
    turns.push(turn);
    // Events reach the window in batches, so the first ending may still be that of the answer which a kill cut off.
    app.chats.on(chatId, (ends) => (turn.finished ||= ends.some(({ ending }) => ending.tag === 'done')));
    listening.resolve();
    await bounded('Asking the model', asked.promise);
  }

  return {
    send,

    async goOn(app) {
      await send(app, { text: `The answer to message ${turns.length}.` });
      await until('the answer is finished', () => turns.at(-1).finished);
    },

    /** `cutOff` is how an answer ends that was under way when the app did: `interrupted` or `stopped`. */
    async check(app, cutOff) {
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
      turns.at(-1).cutOff = cutOff;
      for (const [index, { text, answer, finished, cutOff: allowed }] of turns.entries()) {
        const { answer: kept, endings } = stored[index];
        assert(
          endings.join() === 'done' || (!finished && endings.join() === allowed),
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
