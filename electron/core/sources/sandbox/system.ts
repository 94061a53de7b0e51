// What it takes of an operating system to confine a server.
import type { Problem } from '#shared/problem.ts';
import type { Environment } from '../../system/environment.ts';
import type { Entrance } from './entrance.ts';
import type { Plan } from './plan.ts';
import type { Proxy } from './proxy.ts';

export interface Enclosure {
  readonly plan: Plan;
  readonly entrance: Entrance;
  /** The server's own command line. */
  readonly words: readonly string[];
  readonly cwd: string;
  readonly userEnv: Environment;
  readonly proxy: Proxy | undefined;
  /** Is told of each socket in a temporary folder, which would otherwise outlast a core that is killed. */
  readonly onSocket: (socket: string) => Promise<void>;
  /** Hears of a write that the rules refuse, where the system can tell. */
  readonly onRefused: (path: string, isFolder: boolean) => void;
}

export interface Enclosed {
  readonly words: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly close: () => void;
}

export interface System {
  /** Why nothing can be confined, with the command that fixes that. */
  obstacle(userEnv: Environment, needsProxy: boolean): Promise<Problem | undefined>;
  /** The port at which a server finds its proxy, if it has a network of its own. The proxy is then on a socket. */
  readonly innerPort?: number;
  enclose(enclosure: Enclosure): Promise<Enclosed>;
}

export function unavailable(
  message: string,
  detail = 'Turn its sandbox off to run it all the same.',
): Problem {
  return { code: 'sandbox_unavailable', message, detail, remedy: 'edit_source' };
}
