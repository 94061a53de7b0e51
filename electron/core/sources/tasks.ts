// Follows a task to its end. It belongs to the source, so it is asked after on whichever connection there is.
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '#shared/abort.ts';
import { explain, Failure, toProblem } from '#shared/failure.ts';
import type { JsonObject } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import type { ProblemCode } from '#shared/problem-code.ts';
import type { ToolResult } from '#shared/protocol/tool.ts';
import type { Occasion } from './connection/exchanges.ts';
import { taskIn, type TaskName, type TaskState } from './edge/tasks.ts';
import { stayAwake } from './sleep/stay-awake.ts';
import type { Source } from './source.ts';

const POLL_MS = { least: 250, usual: 1000, most: 30_000 };
const CANCEL_MS = 3000;
/** A server that has forgotten a task and one that has a passing fault say so alike, so it is asked a few times. */
const REFUSALS: readonly ProblemCode[] = ['tool_error', 'invalid_result'];
const MAX_REFUSALS = 4;

export interface Following extends Occasion {
  /** The source as it is now, which after an edit is a new one. Throws `unknown_source` once it is gone. */
  readonly source: () => Source;
  /** How long the server may be out of reach. */
  readonly patienceMs: number;
  readonly onStatus: (words: string) => void;
}

type Step = { readonly result: ToolResult } | { readonly problem: Problem } | { readonly state: TaskState };

/** When the signal aborts, it only stops asking. The task goes on, unless `cancelTask` is called. */
export async function followTask(first: TaskState, following: Following): Promise<ToolResult> {
  const { source, patienceMs, onStatus, signal, ...occasion } = following;
  const over = new AbortController();
  const step = stepper(first, source, {
    ...occasion,
    onProgress: undefined,
    signal: AbortSignal.any([signal, over.signal]),
  });
  let heardAt = performance.now();
  let refusals = 0;
  onStatus(first.message ?? 'Working');
  try {
    stayAwake(() => unlessGone(source), over.signal);
    for (let wait = POLL_MS.least; ;) {
      await sleep(wait, undefined, { signal }).catch(ignore);
      signal.throwIfAborted();
      const next = await step().catch((error: unknown) => ({ setback: toProblem(error) }));
      signal.throwIfAborted();
      if ('result' in next) return next.result;
      if ('problem' in next) throw new Failure(next.problem);
      if ('state' in next) {
        heardAt = performance.now();
        refusals = 0;
        wait = Math.min(Math.max(next.state.pollMs ?? POLL_MS.usual, POLL_MS.least), POLL_MS.most);
        onStatus(next.state.message ?? (next.state.status === 'working' ? 'Working' : 'It has a question'));
        continue;
      }
      const { code } = next.setback;
      if (REFUSALS.includes(code)) refusals++;
      if (code === 'unknown_source' || refusals === MAX_REFUSALS || performance.now() - heardAt > patienceMs)
        throw lost(next.setback);
      wait = Math.min(wait * 2, POLL_MS.most);
      onStatus(`Waiting for its server. ${next.setback.message}`);
    }
  } finally {
    over.abort();
  }
}

/** Gives the function that asks after the task once, and begins to answer whatever it asks. */
function stepper(task: TaskName, source: () => Source, occasion: Occasion): () => Promise<Step> {
  const ask = (method: string, more: JsonObject = {}) =>
    source().askAfter(task, method, more, { ...occasion, background: method !== 'tasks/result' });
  const answers = new Map<string, object | undefined>();
  /** On the older revision, its questions come in the course of the request for its result. */
  let asked: Promise<Step> | undefined;
  const result = () =>
    (asked ??= ask('tasks/result').then(
      (given) => ({ result: given as ToolResult }),
      (error: unknown) => {
        asked = undefined;
        if (toProblem(error).code !== 'tool_error') throw error;
        return { problem: toProblem(error) };
      },
    ));

  async function answer(key: string, { method, params }: NonNullable<TaskState['questions']>[string]) {
    answers.set(key, undefined);
    const own = { ...occasion, party: source().party, key };
    const connection = await source().connect(occasion.signal);
    // A request for the model has no way to be declined, so the task would wait for ever.
    answers.set(
      key,
      await connection.answer(method, params, own).catch(() => ask('tasks/cancel').then(ignore)),
    );
  }

  return async () => {
    const state = taskIn(await ask('tasks/get')) ?? { ...task, status: 'working' };
    const { status, message, error, questions } = state;
    if (status === 'cancelled')
      return { problem: { code: 'cancelled', message: 'The task was cancelled.', detail: message } };
    if (state.result) return { result: state.result as ToolResult };
    if (status === 'failed') {
      const problem = { code: 'tool_error', message: 'The task failed.', detail: error ?? message } as const;
      const said = error === undefined ? await result().catch(ignore) : undefined;
      return said && 'result' in said ? { result: { ...said.result, isError: true } } : { problem };
    }
    if (status === 'completed') return result();
    if (status === 'input_required' && !questions) result().catch(ignore);

    // An answer is kept, and is sent until the server no longer asks, so a lost one is not asked for again.
    const open = Object.entries(questions ?? {});
    for (const [key, question] of open)
      if (!answers.has(key)) answer(key, question).catch(() => answers.delete(key));
    const ready = open.flatMap(([key]) => (answers.get(key) ? [[key, answers.get(key)] as const] : []));
    if (ready.length > 0) await ask('tasks/update', { inputResponses: Object.fromEntries(ready) });
    return { state };
  };
}

/** The next question about the task says that its source is gone. */
function unlessGone(source: () => Source): Source | undefined {
  try {
    return source();
  } catch {
    return undefined;
  }
}

function lost(cause: Problem): Failure {
  return new Failure({
    code: 'outcome_unknown',
    message: 'The task was started, but its result cannot be had. It was not started again.',
    detail: explain(cause),
  });
}

/** Says whether the server has agreed. */
export function cancelTask(source: Source, task: TaskName): Promise<boolean> {
  const occasion = { signal: AbortSignal.timeout(CANCEL_MS), background: true };
  return source.askAfter(task, 'tasks/cancel', {}, occasion).then(
    () => true,
    () => false,
  );
}
