// A file is replaced by renaming a finished draft over it. The libraries for that give their drafts names that could
// be a user's backups, so what a killed process leaves of one could never be removed.
import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isAlive } from './processes.ts';

const DRAFT = /^\.tributary-(\d+)\.tmp$/;

export interface Replacing {
  readonly fsync?: boolean;
  readonly mode?: number;
}

/** `file` is a real path, and `old` what is there now, whose mode and owner are kept. */
export function replaceFile(
  file: string,
  content: string | Buffer,
  old: Stats | undefined,
  options: Replacing,
): void {
  const { fsync = true, mode = old?.mode } = options;
  const draft = join(dirname(file), `.tributary-${process.pid}.tmp`);
  ifAllowed(() => removeAbandoned(dirname(file)));
  const descriptor = openSync(draft, 'wx', mode);
  try {
    try {
      writeFileSync(descriptor, content);
      if (old) ifAllowed(() => fchownSync(descriptor, old.uid, old.gid));
      if (mode !== undefined) ifAllowed(() => fchmodSync(descriptor, mode));
      if (fsync) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** This process writes one file at a time, so a draft with its own id is an earlier process's. */
function removeAbandoned(folder: string): void {
  for (const name of readdirSync(folder)) {
    const pid = Number(DRAFT.exec(name)?.[1]);
    if (pid === process.pid || (pid > 0 && !isAlive(pid))) rmSync(join(folder, name), { force: true });
  }
}

function ifAllowed(step: () => void): void {
  try {
    step();
  } catch {
    // Some disks have no owners or modes, and a folder need not be readable to be written in.
  }
}
