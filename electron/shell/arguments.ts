import { resolve } from 'node:path';
import { parseArgs } from 'node:util';

/** The folder that `--project` names, if any. */
export function projectArgument(): string | undefined {
  const { project } = parseArgs({
    options: { project: { type: 'string' } },
    strict: false,
    args: process.argv,
  }).values;
  return typeof project === 'string' ? resolve(project) : undefined;
}
