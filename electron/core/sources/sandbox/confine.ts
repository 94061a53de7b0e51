// The sandbox, as one transform of a launch.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { ignore } from '#shared/abort.ts';
import { Failure, messageOf } from '#shared/failure.ts';
import type { Problem } from '#shared/problem.ts';
import { type Denial, denialWords, type Given } from '#shared/sources/sandbox.ts';
import { privateFolder } from '../../config/layer.ts';
import type { Environment } from '../../system/environment.ts';
import { statsOf } from '../../system/files.ts';
import type { LocalLaunch, SandboxTerms } from '../launch/launch.ts';
import type { Ledger } from '../launch/orphans.ts';
import type { OutputLog } from '../output-log.ts';
import { createDenials, type Denials } from './denials.ts';
import { entranceFor } from './entrance.ts';
import { accessAt, planSandbox } from './plan.ts';
import { type System, unavailable } from './system.ts';

/** They hand their work to something outside, which no sandbox around them would hold. */
const UNCONFINABLE =
  /^(docker(-compose)?|podman|nerdctl|flatpak(-spawn)?|snap|sudo|doas|systemd-run|wsl(\.exe)?)$/;

export interface Confinement {
  readonly launch: LocalLaunch;
  readonly given: Given;
  readonly denials: Denials;
  /** The server has answered. */
  readonly started: () => void;
  /** For when its processes have ended. */
  readonly close: () => Promise<void>;
}

async function systemHere(): Promise<System | undefined> {
  if (process.platform === 'linux') return (await import('./linux.ts')).linux;
  return process.platform === 'darwin' ? (await import('./macos.ts')).macos : undefined;
}

/** Why this command cannot be confined here. */
export async function obstacleTo(
  command: string,
  userEnv: Environment,
  needsProxy: boolean,
): Promise<Problem | undefined> {
  const system = await systemHere();
  if (!system) return unavailable('There is no sandbox on this operating system.');
  if (!UNCONFINABLE.test(basename(command))) return system.obstacle(userEnv, needsProxy);
  const message = `${basename(command)} hands its work to a program outside the sandbox, so it cannot be confined.`;
  return unavailable(message, 'It runs only without one, so limit it with its own options.');
}

/** Throws, and never gives the launch as it was. A `trial` of a new source leaves no private folder behind. */
export async function confine(
  launch: LocalLaunch,
  terms: SandboxTerms,
  { id, trial, output, ledger }: { id: string; trial: boolean; output: OutputLog; ledger: Ledger },
): Promise<Confinement> {
  const { userEnv, hosts } = terms;
  const [system, obstacle] = [
    await systemHere(),
    await obstacleTo(launch.command, userEnv, hosts !== undefined),
  ];
  if (obstacle || !system) throw new Failure(obstacle ?? unavailable('There is no sandbox here.', ''));

  const undo: (() => unknown)[] = [];
  const close = async () => {
    await Promise.allSettled(undo.splice(0).map((step) => step()));
  };
  const onSocket = async (socket: string) => void undo.push(await ledger.recordSocket(socket));
  try {
    let own = privateFolder(terms.home, id);
    if (trial && !statsOf(own)) {
      mkdirSync(dirname(own), { recursive: true });
      own = mkdtempSync(`${own}-trial-`);
      undo.push(() => rm(own, { recursive: true, force: true }));
    }
    const plan = planSandbox(launch, terms, own);
    // No mount can hold a link in place.
    const link = plan.grounds.linksToHome.find((path) => accessAt(plan.rules, path) === 'write');
    if (link)
      throw new Failure(
        unavailable(
          `It could replace ${link}, which is a link to Tributary's home.`,
          'Give it less than the folder that the link is in, or let it only read that folder.',
        ),
      );
    mkdirSync(own, { recursive: true, mode: 0o700 });
    for (const name of ['home', 'cache', 'tmp']) makeIfMissing(join(own, name), 'folder');
    for (const path of plan.given.write) makeIfMissing(path, extname(path) ? 'file' : 'folder');

    const denials = createDenials(plan, (denial) => output.add(denialWords(denial), 'warning'));
    const proxy =
      hosts &&
      (await (
        await import('./proxy.ts')
      ).startProxy({
        hosts,
        launcherHosts: plan.launcher.hosts,
        env: launch.env,
        onSocket: system.innerPort === undefined ? undefined : onSocket,
        onRefused: (host) => denials.refusedHost(host),
      }));
    if (proxy) undo.push(proxy.close);

    const address = proxy && `http://127.0.0.1:${system.innerPort ?? proxy.address}`;
    const {
      words: [command = '', ...args],
      env,
      close: stopWatching,
    } = await system.enclose({
      ...{ plan, proxy, onSocket, userEnv, cwd: launch.cwd, words: [plan.program, ...launch.args] },
      entrance: entranceFor(launch, terms, plan, own, address),
      onRefused: (path, isFolder) => denials.refusedWrite(path, isFolder),
    });
    undo.push(stopWatching);
    return {
      launch: { ...launch, command, args, env },
      given: plan.given,
      denials,
      started: proxy?.started ?? ignore,
      close,
    };
  } catch (error) {
    await close();
    throw error instanceof Failure
      ? error
      : new Failure(unavailable('Its sandbox could not be set up.', messageOf(error)), { cause: error });
  }
}

/** Only what is there can be given. Where it cannot be made, the server says what it misses. */
export function makeIfMissing(path: string, kind: NonNullable<Denial['make']>): void {
  try {
    if (statsOf(path)) return;
    mkdirSync(kind === 'file' ? dirname(path) : path, { recursive: true });
    if (kind === 'file') writeFileSync(path, '', { flag: 'wx' });
  } catch {
    // As above.
  }
}
