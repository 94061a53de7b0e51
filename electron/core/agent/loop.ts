import { Failure } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import { answerOf, lastCalls } from '#shared/transcript.ts';
import { compact } from '../context/compact.ts';
import type { Journal } from '../context/journal.ts';
import { settingsIn } from '../context/view.ts';
import type { Agent } from './agent.ts';
import { askForStep } from './ask.ts';

/** Asks the model and runs its calls until it makes none. Throws when it is stopped or the model fails. */
export async function runTurn(agent: Agent, journal: Journal): Promise<void> {
  const { tools, limits } = agent;
  let streak = { signature: '', length: 0 };
  for (let step = 0; step < limits.steps; step++) {
    await tools.ready(step === 0);
    const { offer, calls } = await askForStep(agent, journal);
    if (calls.length === 0) return;
    await tools.run(calls, offer);

    const signature = signatureOf(journal);
    streak = { signature, length: signature === streak.signature ? streak.length + 1 : 1 };
    if (streak.length >= limits.repeats)
      throw paused(
        'repeated_call',
        `The model has made the same call ${limits.repeats} times in a row, with the same result.`,
      );
  }
  throw paused('step_limit', `The model has taken ${limits.steps} steps and is not done.`);
}

/** A run that only summarises the chat, at the user's request. */
export async function compactChat({ model }: Agent, journal: Journal): Promise<void> {
  const settings = settingsIn(journal.transcript().entries, model.settings);
  if (!(await compact(journal, model, { settings, images: false }, 0, 0)))
    journal.emit({ type: 'notice', text: 'There is nothing new to summarise.' });
}

/** What a step called, and what it got. */
function signatureOf({ transcript }: Journal): string {
  const calls = lastCalls(transcript()).filter(({ parent }) => parent === undefined);
  return canonical(calls.map((call) => [call.request.name, call.args, answerOf(call)?.content]));
}

function paused(code: Problem['code'], message: string): Failure {
  return new Failure({ code, message, remedy: 'retry' });
}
