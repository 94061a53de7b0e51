// The processes of one world, as Linux lists them. Each has the world's folder in its environment or its arguments.
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { isAlive } from '#fixtures/world.ts';

const LOOKS = 5;

export function watchProcesses(world) {
  const sandboxFolders = new Set();

  function describe(pid) {
    try {
      return ['environ', 'cmdline'].map((part) => readFileSync(`/proc/${pid}/${part}`, 'latin1')).join('\0');
    } catch {
      return '';
    }
  }

  /** How often each has been seen to be someone else's. One that is just starting can seem so at first. */
  let others = new Map();
  function all() {
    const pids = readdirSync('/proc').map(Number).filter(Boolean);
    const read = pids.map((pid) => ({ pid, text: others.get(pid) > LOOKS ? '' : describe(pid) }));
    const isOurs = ({ text }) => text.includes(world.root);
    others = new Map(
      read.flatMap((each) => (isOurs(each) ? [] : [[each.pid, (others.get(each.pid) ?? 0) + 1]])),
    );
    return read.filter((each) => isOurs(each) && isAlive(each.pid));
  }

  return {
    /** Those whose environment or arguments also hold `mark`. */
    living: (mark = '') => all().flatMap(({ pid, text }) => (text.includes(mark) ? pid : [])),

    /** A sandbox's proxy listens outside the world, and only the sandbox's arguments say where. */
    noteSandboxes() {
      for (const { text } of all())
        for (const [, folder] of text.matchAll(/\0(\/tmp\/[^\0]+)\/proxy\0/g)) sandboxFolders.add(folder);
    },
    sandboxFolders: () => [...sandboxFolders].filter((folder) => existsSync(folder)),
  };
}

export function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already.
  }
}

/** What each of its descriptors leads to. */
export function openedBy(pid) {
  const folder = `/proc/${pid}/fd`;
  return unlessGone(() => readdirSync(folder)).flatMap((name) =>
    unlessGone(() => readlinkSync(`${folder}/${name}`)),
  );
}

function unlessGone(read) {
  try {
    return read();
  } catch {
    return [];
  }
}

export function commandOf(pid) {
  return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').slice(0, 200);
}
