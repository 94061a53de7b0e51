import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { spawn } from 'cross-spawn';
import { ignore, settlesWithin } from '#shared/abort.ts';
import { readLines } from '../../../platform/lines.ts';
import { endTree, type Identity, type ProcessInfo, treeOf } from '../../system/processes.ts';
import type { Written } from '../edge/json-text.ts';
import { readStdout } from '../edge/stdout.ts';
import { withOnlyPipes } from '../launch/descriptors.ts';
import type { LocalLaunch } from '../launch/launch.ts';
import type { Ledger } from '../launch/orphans.ts';
import type { OutputLog } from '../output-log.ts';
import { Framing } from './framing.ts';

const MAX_OUTPUT_LINE = 10_000;
/** How long a server has to end by itself once its input is closed, and its pipes to drain once it has. */
const GRACE_MS = 500;

export type ChildEnd =
  | { readonly tag: 'not_started'; readonly error: unknown }
  | { readonly tag: 'exited'; readonly code: number | null; readonly signal: string | null }
  | { readonly tag: 'message_too_large' };

/** A message that certainly did not reach the server. */
export class NotSent extends Error {}

/**
 * MCP over a child's stdio. Unlike the SDK's transport, it keeps the exit code and stray output for the
 * diagnosis, and owns the child's whole process tree.
 */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  /** Why the child is gone, unless `close` ended it. */
  end: ChildEnd | undefined;
  readonly framing: Framing;

  readonly #launch: LocalLaunch;
  readonly #output: OutputLog;
  readonly #ledger: Ledger;
  readonly #onWritten: (written: Written) => void;
  #child: ChildProcessWithoutNullStreams | undefined;
  #drained: Promise<unknown> = Promise.resolve();
  #tree: Promise<readonly Identity[]> = Promise.resolve([]);
  #closing: Promise<void> | undefined;

  constructor(
    launch: LocalLaunch,
    output: OutputLog,
    ledger: Ledger,
    patienceMs: number,
    onWritten: (written: Written) => void,
  ) {
    this.#launch = launch;
    this.#output = output;
    this.#ledger = ledger;
    this.#onWritten = onWritten;
    this.framing = new Framing(patienceMs, (text) => this.#child?.stdin.write(text));
  }

  /** Its processes as they are now. */
  async processes(): Promise<ProcessInfo[]> {
    const pid = this.#child?.pid;
    return pid === undefined || this.#closing ? [] : treeOf(await this.#tree, pid);
  }

  async start(): Promise<void> {
    if (this.#closing) throw new NotSent();
    const { command, args, cwd, env } = this.#launch;
    try {
      // A process group of its own lets the tree be found even after its root has gone.
      const options = { cwd, env, detached: process.platform !== 'win32', windowsHide: true };
      this.#child = withOnlyPipes(
        (stdio) => spawn(command, args, { ...options, stdio }) as ChildProcessWithoutNullStreams,
      );
      this.#listen(this.#child);
      await once(this.#child, 'spawn');
    } catch (error) {
      this.end = { tag: 'not_started', error };
      throw error;
    }
    void this.recordTree();
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve, reject) => {
      if (!this.#child || this.#closing) throw new NotSent();
      this.#child.stdin.write(this.framing.frame(message), (cause) => {
        // A child that has closed its input is most likely ending, and how it ends is the better explanation.
        if (cause) void this.settle().then(() => reject(new NotSent(cause.message, { cause })));
        else resolve();
      });
    });
  }

  /** Notes the child's descendants as they are now. A launcher starts the real server some time after itself. */
  async recordTree(): Promise<void> {
    const child = this.#child;
    const pid = child?.pid;
    if (!child || pid === undefined) return;
    this.#tree = this.#tree.then(async (known) => {
      const alive = child.exitCode === null && child.signalCode === null;
      const members = await treeOf(known, pid, alive ? pid : undefined).catch(() => known);
      await this.#ledger.record(pid, members);
      return members;
    });
    await this.#tree;
  }

  /** Lets a child that is on its way out finish, so that `end` and its last words are known. */
  async settle(): Promise<void> {
    await settlesWithin(this.#drained, GRACE_MS);
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#shutDown());
  }

  #listen(child: ChildProcessWithoutNullStreams): void {
    const log = (line: string) => {
      this.#output.add(line);
    };
    const endWith = (end: ChildEnd) => {
      if (!this.#closing) this.end ??= end;
      void this.close();
    };
    this.#drained = once(child, 'close').catch(ignore);
    child.on('error', (error) => {
      endWith({ tag: 'not_started', error });
    });
    child.on('exit', (code, signal) => {
      endWith({ tag: 'exited', code, signal });
    });
    child.stdin.on('error', ignore);
    readLines(child.stderr, MAX_OUTPUT_LINE, log, log);
    readStdout(child.stdout, {
      onMessage: (written) => this.framing.passes(written) && this.#onWritten(written),
      onOther: (line) => log(line.slice(0, MAX_OUTPUT_LINE)),
      onOverflow: () => endWith({ tag: 'message_too_large' }),
    });
  }

  async #shutDown(): Promise<void> {
    const child = this.#child;
    await this.recordTree();
    child?.stdin.end();
    await this.settle();
    this.onclose?.();
    if (child?.pid === undefined) return;

    await endTree(await this.#tree, child.pid).catch(() => child.kill('SIGKILL'));
    child.stdout.destroy();
    child.stderr.destroy();
    await this.#ledger.forget(child.pid);
  }
}
