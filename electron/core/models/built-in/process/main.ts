// The model's process. Native code runs only here, so that its crash or its memory costs the app nothing.
import { ignore } from '#shared/abort.ts';
import { messageOf, problemIn } from '#shared/failure.ts';
import type { FromProcess, Job, ToProcess } from '../messages.ts';
import type { Engine } from './engine.ts';

let engine: Engine | undefined;
let stop = new AbortController();

// An orderly exit would wait for the native threads.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
// Ctrl-C reaches the whole process group, and what it means is for the parent to decide.
process.on('SIGINT', ignore);

process.on('message', (message: ToProcess) => {
  if (message.type === 'stop') {
    stop.abort();
    return;
  }
  stop = new AbortController();
  work(message, stop.signal).then(
    (result) => send({ type: 'done', result }),
    (error: unknown) => {
      const problem = problemIn(error) ?? {
        code: 'model_error',
        message: 'The built-in model did not finish its answer.',
        detail: messageOf(error),
        remedy: 'retry',
      };
      send({ type: 'failed', problem });
    },
  );
});

/** The library takes a while to import, and the handlers above must not wait for it. */
async function work(job: Job, signal: AbortSignal) {
  if (job.type === 'inspect') return (await import('./inspect.ts')).inspect(job.file);
  if (job.type === 'survey') return (await import('./llama.ts')).survey(job.builds);
  const [{ load }, { answer }] = await Promise.all([import('./engine.ts'), import('./answer.ts')]);
  engine ??= await load(job.placement);
  return answer(engine, job.question, (delta) => send({ type: 'delta', delta }), signal);
}

function send(message: FromProcess): void {
  process.send?.(message, ignore);
}
