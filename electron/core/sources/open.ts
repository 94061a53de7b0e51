// From a definition to a connection whose tools have been listed.
import type { Definition } from '#shared/definition.ts';
import { Failure } from '#shared/failure.ts';
import { authorizedFetch } from '../auth/authorized-fetch.ts';
import type { Keychain } from '../auth/keychain.ts';
import type { AuthContext } from '../auth/oauth-records.ts';
import type { ShowSignIn } from '../auth/sign-in.ts';
import { readSecret } from '../auth/source-secrets.ts';
import { Tokens } from '../auth/tokens.ts';
import type { Config } from '../config/config.ts';
import type { Scope } from '../config/layer.ts';
import { kindOfSource } from '../config/merge.ts';
import { separateSecrets } from '../config/secrets.ts';
import type { Listing, ListingStore } from '../storage/listing-store.ts';
import type { PinStore } from '../storage/pin-store.ts';
import { unlessAborted } from '../system/abort.ts';
import type { Environment } from '../system/environment.ts';
import { withLock } from '../system/files.ts';
import type { Mask } from '../system/mask.ts';
import type { Network } from '../system/network.ts';
import type { Answerer } from './client.ts';
import { Connection, type ConnectionEvents } from './connection.ts';
import { startupTimeout } from './diagnosis.ts';
import { createFiller } from './filler.ts';
import { handshake, type HandshakeOptions } from './handshake.ts';
import { type Launch, type LaunchNotes, resolveLaunch } from './launch.ts';
import type { Ledger } from './orphans.ts';
import type { OutputLog } from './output-log.ts';
import type { Traffic } from './traffic.ts';

export const DEFAULT_STARTUP_TIMEOUT_MS = 120_000;

/** What all sources share. */
export interface SourceContext {
  readonly config: Config;
  readonly userHome: string;
  readonly environment: () => Promise<Environment>;
  readonly network: Network;
  readonly keychain: Keychain;
  readonly listings: ListingStore;
  readonly pins: PinStore;
  readonly readOpenApi: HandshakeOptions['readOpenApi'];
  readonly ledger: Ledger;
  /** What a killed Tributary left running may still hold a server's files and ports. */
  readonly orphansEnded: Promise<void>;
  readonly showSignIn: ShowSignIn;
}

/** The source to open: a configured one, or one that is still a form. */
export interface Subject {
  readonly id: string;
  readonly scope: Scope;
  readonly definition: Definition;
  readonly mask: Mask;
  /** Secrets that are typed but not yet stored. */
  readonly typedSecrets?: ReadonlyMap<string, string>;
}

interface OpenOptions extends ConnectionEvents {
  readonly output: OutputLog;
  readonly traffic: Traffic;
  readonly answerer: Answerer;
  readonly notes: LaunchNotes;
  readonly era: Listing['era'];
  readonly signal: AbortSignal;
}

export function authContext(
  { config, keychain, network }: SourceContext,
  { id, mask }: Subject,
): AuthContext {
  return {
    drawer: keychain.drawer(id),
    fetch: network.fetch,
    mask,
    exclusively: (work) => withLock(config.home, `auth ${id}`, work),
  };
}

export async function prepareLaunch(
  context: SourceContext,
  subject: Subject,
  notes: LaunchNotes,
): Promise<Launch> {
  const { id, scope, definition, mask, typedSecrets } = subject;
  const { userHome, keychain, network, config } = context;
  for (const literal of separateSecrets(definition).secrets.values()) mask.add(literal);

  const environment = await context.environment();
  const secret = async (name: string) => {
    const typed = typedSecrets?.get(name);
    return typed === undefined ? readSecret(keychain.drawer(id), definition, name) : { value: typed };
  };
  const project = scope.kind === 'project' ? scope.root : config.current.project?.root;
  const fill = createFiller(
    { environment, userHome, project, secret, literal: scope.kind === 'script' },
    mask,
    notes.unset,
  );
  const inherited = async () => ({ ...environment, ...(await network.childVariables()) });
  return resolveLaunch(
    kindOfSource(subject),
    definition,
    { scope, home: config.home, userHome, inherited, fill },
    notes,
  );
}

/** Leaves nothing running when it throws. */
export async function openConnection(context: SourceContext, subject: Subject, options: OpenOptions) {
  const timeoutMs = subject.definition.startup_timeout_ms ?? DEFAULT_STARTUP_TIMEOUT_MS;
  const launch = await unlessAborted(prepareLaunch(context, subject, options.notes), options.signal);
  if (launch.kind === 'local') await unlessAborted(context.orphansEnded, options.signal);

  const auth = authContext(context, subject);
  const remote = launch.kind === 'remote' ? launch : undefined;
  const tokens = remote?.credential.oauth ? new Tokens(auth, remote) : undefined;
  const fetch = authorizedFetch(auth, {
    tokens,
    header: 'credential' in launch ? launch.credential.header : undefined,
  });

  const deadline = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([options.signal, deadline]);
  let connection: Connection | undefined;
  try {
    const { ledger, readOpenApi, config } = context;
    const project = subject.definition.roots === false ? undefined : () => config.current.project?.root;
    const ports = { fetch, plainFetch: auth.fetch, readOpenApi, ledger, project };
    const greeted = await handshake({ ...options, ...ports, launch, timeoutMs, signal });
    connection = new Connection(greeted, tokens, options);
    await connection.subscribe();
    const listing = await connection.listTools(timeoutMs, signal);
    // It may have been lost while the list was on its way, when nobody was yet listening for that.
    if (connection.loss) throw connection.loss;
    return { connection, listing };
  } catch (error) {
    const timedOut = deadline.aborted && !options.signal.aborted;
    await Promise.all([connection?.close(), tokens?.settled()]);
    throw timedOut ? new Failure(startupTimeout(launch, timeoutMs)) : error;
  }
}
