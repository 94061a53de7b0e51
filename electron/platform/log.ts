// The app's log. It says what happened, and never holds a secret, an argument or a result.
import { join } from 'node:path';
import { ignore } from '#shared/abort.ts';
import { stackOf } from '#shared/failure.ts';
import { redact } from '#shared/redact.ts';

/** A full file is renamed, over the one before it. */
const MAX_FILE_BYTES = 1_000_000;
const MAX_ENTRY_LENGTH = 8000;
const MAX_SECRETS = 5000;

type Level = 'info' | 'warn' | 'error';

const secrets = new Set<string>();
let file: string | undefined;
let logger: Promise<Record<Level, (text: string) => void>> | undefined;

export function logFile(home: string): string {
  return join(home, 'logs', 'tributary.log');
}

/** Until this is called, nothing is written. A command that works alone never calls it. */
export function openLog(home: string): void {
  file = logFile(home);
}

/** The process goes on, since other chats and clients depend on it. */
export function logUncaught(): void {
  process.on('uncaughtException', (error) => void log('error', `Uncaught: ${stackOf(error)}`));
  process.on('unhandledRejection', (error) => void log('error', `Unhandled: ${stackOf(error)}`));
}

export function keepOutOfLog(secret: string): void {
  secrets.delete(secret);
  secrets.add(secret);
  for (const oldest of secrets.keys().take(Math.max(0, secrets.size - MAX_SECRETS))) secrets.delete(oldest);
}

/** Resolves once it is written, or has failed to be. */
export async function log(level: Level, text: string): Promise<void> {
  if (file === undefined) return;
  const longestFirst = [...secrets]
    .filter((secret) => text.includes(secret))
    .sort((a, b) => b.length - a.length);
  const hidden = longestFirst.reduce((sofar, secret) => sofar.replaceAll(secret, '[hidden]'), text);
  // A later line that is indented cannot pass for an entry.
  const entry = redact(hidden)
    .slice(0, MAX_ENTRY_LENGTH)
    .replace(/\r?\n\s*|\r/g, '\n    ');
  await (logger ??= loggerAt(file)).then((each) => each[level](entry)).catch(ignore);
}

async function loggerAt(path: string) {
  const { default: library } = await import('electron-log/node');
  const { transports } = library;
  transports.console.level = false;
  // Without a name it writes nothing, and it looks for one only near the working folder and the first script.
  transports.file.setAppName('Tributary');
  Object.assign(transports.file, {
    resolvePathFn: () => path,
    maxSize: MAX_FILE_BYTES,
    writeOptions: { flag: 'a', mode: 0o600, encoding: 'utf8' },
  });
  return library;
}
