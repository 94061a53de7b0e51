import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { z } from 'zod';

/** A process id can be reused; together with the start time it names one process. */
export const identitySchema = z.object({ pid: z.number(), start: z.string() });

export type Identity = Readonly<z.infer<typeof identitySchema>>;

export interface ProcessInfo extends Identity {
  readonly parent: number;
  readonly group: number;
  /** Its resident memory, where the listing gives that. */
  readonly kilobytes?: number;
}

const TERM_GRACE_MS = 1500;

/** Every living process, or only the ones named. */
async function listProcesses(pids?: readonly number[]): Promise<ProcessInfo[]> {
  if (process.platform === 'linux') {
    return (pids ?? readdirSync('/proc').map(Number).filter(Boolean)).flatMap(readProcStat);
  }
  const all = await (process.platform === 'win32' ? askPowerShell() : askPs());
  return all.filter(({ pid }) => pids?.includes(pid) ?? true);
}

export async function identify(pid: number): Promise<Identity> {
  const [found] = await listProcesses([pid]);
  return { pid, start: found?.start ?? '' };
}

export async function stillRunning(identities: readonly Identity[]): Promise<ProcessInfo[]> {
  const living = await listProcesses(identities.map(({ pid }) => pid));
  return living.filter((info) => isAmong(identities, info));
}

/** The given processes, the members of `group`, a living `child`, and all that descends from any of them. */
export async function treeOf(
  roots: readonly Identity[],
  group?: number,
  child?: number,
): Promise<ProcessInfo[]> {
  const all = await listProcesses();
  const children = Map.groupBy(all, ({ parent }) => parent);

  const tree = new Set(
    all.filter((info) => info.group === group || info.pid === child || isAmong(roots, info)),
  );
  for (const member of tree) for (const next of children.get(member.pid) ?? []) tree.add(next);
  return [...tree];
}

/** The bytes that they hold in memory. What they share, such as a program's code, counts for each. */
export async function memoryOf(processes: readonly ProcessInfo[]): Promise<number> {
  // Linux lists it in pages, whose size Node cannot tell.
  const ofLinux = async (pid: number) => {
    const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
    return Number(/^VmRSS:\s*(\d+)/m.exec(status)?.[1] ?? 0);
  };
  const sizes = await Promise.all(processes.map(async ({ pid, kilobytes }) => kilobytes ?? ofLinux(pid)));
  return sizes.reduce((sum, kilobytes) => sum + kilobytes * 1024, 0);
}

/** Asks a tree to end, and kills whatever is left, or has been started, after a grace period. */
export async function endTree(roots: readonly Identity[], group?: number): Promise<void> {
  let tree = await treeOf(roots, group);
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    if (tree.length === 0) return;
    for (const { pid } of tree) signalProcess(pid, signal);
    const deadline = performance.now() + TERM_GRACE_MS;
    while (performance.now() < deadline && (await stillRunning(tree)).length > 0) await sleep(20);
    tree = await treeOf(tree, group);
  }
}

/** Whether any process of the user's has this id. */
export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already, or belongs to someone else.
  }
}

function isAmong(identities: readonly Identity[], { pid, start }: Identity): boolean {
  return identities.some((other) => other.pid === pid && other.start === start);
}

let bootId: string | undefined;

function readProcStat(pid: number): ProcessInfo[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    // Linux counts start times from boot, so the boot is part of the identity.
    bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    const start = `${bootId}/${rest[16] ?? ''}`;
    return state === 'Z' ? [] : [{ pid, parent: Number(parent), group: Number(group), start }];
  } catch {
    return [];
  }
}

function askPs(): Promise<ProcessInfo[]> {
  return readTable('/bin/ps', ['-ax', '-o', 'pid=,ppid=,pgid=,rss=,lstart=']);
}

async function askPowerShell(): Promise<ProcessInfo[]> {
  const row =
    "'{0} {1} 0 {2} {3}' -f $_.ProcessId, $_.ParentProcessId, [long]($_.WorkingSetSize / 1024), $_.CreationDate.ToFileTimeUtc()";
  const script = `Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object { ${row} }`;
  const all = await readTable('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script]);
  // Windows keeps the id of a dead parent, and a younger process may have taken that id since.
  const started = new Map(all.map(({ pid, start }) => [pid, Number(start)]));
  return all.map((info) =>
    (started.get(info.parent) ?? 0) > Number(info.start) ? { ...info, parent: 0 } : info,
  );
}

async function readTable(command: string, args: string[]): Promise<ProcessInfo[]> {
  const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = await promisify(execFile)(command, args, { env, windowsHide: true });
  return [...stdout.matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\d+)\s+(.*\S)/gm)].map(
    ([, pid, parent, group, kilobytes, start = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      kilobytes: Number(kilobytes),
      start,
    }),
  );
}
