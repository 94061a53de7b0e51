// On Windows, Electron cannot read what is typed, so the launcher asks for it: `scripts/setup/prompts.js`.
import { unlessAborted } from '#shared/abort.ts';

type Reply = { readonly id: number; readonly answer?: string } | { readonly isInterrupt: true };

export const launcherAsks = process.env.TRIBUTARY_LAUNCHER_ASKS === '1' && process.send !== undefined;

let asked = 0;

/** Gives nothing after Ctrl-D, and throws when the signal aborts. */
export async function askLauncher(question: string, isSecret: boolean, signal: AbortSignal) {
  const id = ++asked;
  const { promise, resolve } = Promise.withResolvers<string | undefined>();
  const listen = (reply: Reply) => {
    // Sending a real signal to a process on Windows would end it on the spot.
    if ('isInterrupt' in reply) process.emit('SIGINT');
    else if (reply.id === id) resolve(reply.answer);
  };
  process.on('message', listen).send?.({ id, question, isSecret });
  try {
    return await unlessAborted(promise, signal);
  } finally {
    process.off('message', listen).send?.({ id });
  }
}
