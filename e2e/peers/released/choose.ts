// Runs only the released tests that start a command, since the others would test the released code itself.
import { readFileSync } from 'node:fs';
import { beforeEach } from 'vitest';
import { OUTDATED } from './outdated.ts';

const STARTS_A_COMMAND = /\b(runCli|startCli|onTerminal|loginByCli)\(/;
/** Every test in these does, some by way of a helper. */
const WHOLE = /\/(cli|disk)\.test\.ts$/;

/** From the line that has its name, up to the next test or the next thing outside any. */
function sourceOf({ file, location }) {
  const [first, ...rest] = readFileSync(file.filepath, 'utf8')
    .split('\n')
    .slice(location.line - 1);
  return [first, ...rest].join('\n').split(/\n(?: *test\b|describe\b|(?:async )?function |const )/)[0];
}

beforeEach(({ task, skip }) => {
  if (!WHOLE.test(task.file.name) && !STARTS_A_COMMAND.test(sourceOf(task))) skip();
  // It is still run, so the list cannot keep a test that passes.
  if (task.name in OUTDATED) task.fails = true;
});
