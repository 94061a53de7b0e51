// On Linux, Chromium opens files, shared memory and sockets in a way that every child inherits. A server could write
// to them even from its sandbox, and Node has no way to close them, so each is replaced with /dev/null.
import type { StdioOptions } from 'node:child_process';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';

const O_CLOEXEC = 0o2000000;

/** `start` is given the `stdio` for a child that has three pipes, and nothing else of this process's. */
export function withOnlyPipes<Child>(start: (stdio: StdioOptions) => Child): Child {
  if (process.platform !== 'linux') return start('pipe');
  const nothing = openSync('/dev/null', 'r');
  try {
    const inherited = new Set(readdirSync('/proc/self/fd').map(Number).filter(isInherited));
    const length = Math.max(2, ...inherited) + 1;
    return start(
      Array.from({ length }, (_, at) => (at < 3 ? 'pipe' : inherited.has(at) ? nothing : 'ignore')),
    );
  } finally {
    closeSync(nothing);
  }
}

function isInherited(descriptor: number): boolean {
  try {
    const [, flags = ''] =
      /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8')) ?? [];
    return (parseInt(flags, 8) & O_CLOEXEC) === 0;
  } catch {
    // It has been closed since.
    return false;
  }
}
