// Results go to stdout, and everything else to stderr.
import { createInterface } from 'node:readline/promises';
import { isatty } from 'node:tty';
import { ignore, unlessAborted } from '#shared/abort.ts';
import { showInvisible } from '#shared/text.ts';
import { askLauncher, launcherAsks } from './relayed-prompts.ts';

/** Whether input is typed, and not piped in. */
export const isTyped = launcherAsks || isatty(0);

/** Whether there is someone to ask. */
export const interactive = launcherAsks || (isatty(0) && isatty(2));

/** A server's or a model's text must not be able to drive the terminal. A pipe gets it as it is. */
function forStream(stream: NodeJS.WriteStream, text: string): string {
  return stream.isTTY || (launcherAsks && stream === process.stderr)
    ? text.replace(/[^\P{Cc}\n\t]/gu, (control) => (control === '\r' ? '' : showInvisible(control)))
    : text;
}

export function write(text: string): void {
  process.stdout.write(forStream(process.stdout, text));
}

export function print(text: string): void {
  write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function note(text: string): void {
  process.stderr.write(`${forStream(process.stderr, text)}\n`);
}

/** Ctrl-C and Ctrl-D answer nothing. */
export async function askLine(question: string, signal: AbortSignal): Promise<string | undefined> {
  if (launcherAsks) return askLauncher(forStream(process.stderr, question), false, signal).catch(ignore);
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  prompt.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  try {
    return await prompt.question(forStream(process.stderr, question), { signal });
  } catch {
    return undefined;
  } finally {
    prompt.close();
  }
}

/** What is typed is not shown. */
export async function askSecret(message: string, signal: AbortSignal): Promise<string> {
  if (launcherAsks) return (await askLauncher(forStream(process.stderr, message), true, signal)) ?? '';
  const { default: password } = await import('@inquirer/password');
  return unlessAborted(password({ message }, { output: process.stderr }), signal);
}

/** The first letter of the answer, in lower case. */
export async function askKey(question: string, signal: AbortSignal): Promise<string> {
  return ((await askLine(question, signal)) ?? '').trim().toLowerCase().slice(0, 1);
}

let prompts: Promise<unknown> = Promise.resolve();

/** There is one terminal, so prompts take turns. One whose signal has aborted by then is not shown. */
export function inTurn<Answer>(signal: AbortSignal, prompt: () => Promise<Answer>): Promise<Answer> {
  const answer = prompts.then(() => {
    signal.throwIfAborted();
    return prompt();
  });
  prompts = answer.catch(() => undefined);
  return answer;
}

export async function openInBrowser(url: string): Promise<void> {
  // Without this the browser, if it is an Electron app's, would start as a plain Node.
  delete process.env.ELECTRON_RUN_AS_NODE;
  await (await import('open')).default(url).catch(() => undefined);
}
