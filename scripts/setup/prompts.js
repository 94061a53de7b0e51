// On Windows, Electron is no console program, so it cannot read what is typed. The launcher can, and asks for it.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { attend } from './run.js';
import { asNode } from './runtime.js';

/** @typedef {{ id: number, question: string, isSecret: boolean } | { id: number, question?: undefined }} Request */

/**
 * Runs a command, and answers its questions from the terminal. A request without a question withdraws the last.
 * `electron/cli/relayed-prompts.ts` is the other end.
 * @param {string} electron
 * @param {string[]} args
 */
export function withPrompts(electron, args) {
  const env = { ...asNode(), TRIBUTARY_LAUNCHER_ASKS: '1' };
  const child = spawn(electron, args, { stdio: ['inherit', 'inherit', 'inherit', 'ipc'], env });
  let open = new AbortController();
  child.on('exit', () => open.abort());
  child.on('message', (/** @type {Request} */ request) => {
    open.abort();
    open = new AbortController();
    if (request.question === undefined) return;
    const reply = (/** @type {object} */ message) => child.connected && child.send(message);
    void ask(request, open.signal, () => reply({ isInterrupt: true })).then((answer) =>
      reply({ id: request.id, answer }),
    );
  });
  return attend(child);
}

/**
 * @param {{ question: string, isSecret: boolean }} request
 * @param {AbortSignal} signal
 * @param {() => void} onInterrupt
 */
async function ask({ question, isSecret }, signal, onInterrupt) {
  const output = isSecret ? new Writable({ write: (_text, _encoding, done) => done() }) : process.stderr;
  const prompt = createInterface({ input: process.stdin, output, terminal: true });
  const closed = new AbortController();
  prompt.on('SIGINT', onInterrupt).on('close', () => closed.abort());
  if (isSecret) process.stderr.write(`${question} `);
  try {
    return await prompt.question(question, { signal: AbortSignal.any([signal, closed.signal]) });
  } catch {
    return undefined;
  } finally {
    prompt.close();
    if (isSecret) process.stderr.write('\n');
  }
}
