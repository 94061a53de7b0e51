// Results go to stdout, and everything else to stderr.
import { createInterface } from 'node:readline/promises';
import { showInvisible } from '#shared/text.ts';

/** Whether there is someone to ask. */
export const interactive = process.stdin.isTTY && process.stderr.isTTY;

/** A server's or a model's text must not be able to drive the terminal. A pipe gets it as it is. */
function forStream(stream: NodeJS.WriteStream, text: string): string {
  return stream.isTTY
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

/** The first letter of the answer, in lower case. Ctrl-C and Ctrl-D answer nothing. */
export async function askKey(question: string, signal: AbortSignal): Promise<string> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  prompt.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  try {
    return (await prompt.question(forStream(process.stderr, question), { signal }))
      .trim()
      .toLowerCase()
      .slice(0, 1);
  } catch {
    return '';
  } finally {
    prompt.close();
  }
}
