import { structuredPatch } from 'diff';

const TIME_LIMIT_MS = 300;

/** The difference as lines that start with `+`, `-`, a space, or `@` where lines are skipped. */
export function diffLines(before: string, after: string, context = 3): string[] {
  const ended = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
  const options = { context, timeout: TIME_LIMIT_MS, stripTrailingCr: true };
  const patch = structuredPatch('', '', ended(before), ended(after), undefined, undefined, options);
  // Where finding the smallest difference takes too long, all of it is shown as replaced.
  if (!patch)
    return [...before.split('\n').map((line) => `-${line}`), ...after.split('\n').map((line) => `+${line}`)];
  return patch.hunks.flatMap(({ lines, newStart }) =>
    newStart > 1 ? [`@ line ${newStart}`, ...lines] : lines,
  );
}
