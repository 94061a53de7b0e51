// From a definition to a connection whose tools have been listed.
import { unlessAborted } from '#shared/abort.ts';
import { GATEWAY_MARK } from '#shared/clients/known.ts';
import { Failure, toProblem } from '#shared/failure.ts';
import { denialWords } from '#shared/sources/sandbox.ts';
import { authorizedFetch } from '../auth/authorized-fetch.ts';
import { throughGateway } from '../auth/gateway-headers.ts';
import { readSecret } from '../auth/source-secrets.ts';
import { Tokens } from '../auth/tokens.ts';
import { kindOfSource } from '../config/merge.ts';
import { OWN_GATEWAY } from '../config/own-gateway.ts';
import { separateSecrets } from '../config/secrets.ts';
import type { Listing } from '../storage/listing-store.ts';
import { digestOf } from '../system/files.ts';
import type { Answerer, Offering } from './connection/client.ts';
import { Connection, type ConnectionEvents } from './connection/connection.ts';
import { startupTimeout } from './connection/diagnosis.ts';
import { handshake } from './connection/handshake.ts';
import { authContext, DEFAULT_STARTUP_TIMEOUT_MS, type SourceContext, type Subject } from './context.ts';
import { createFiller } from './launch/filler.ts';
import { type Launch, type LaunchNotes, resolveLaunch } from './launch/launch.ts';
import type { OutputLog } from './output-log.ts';
import type { Confinement } from './sandbox/confine.ts';
import type { Traffic } from './traffic.ts';

interface OpenOptions extends ConnectionEvents {
  readonly output: OutputLog;
  readonly traffic: Traffic;
  readonly answerer: Answerer;
  readonly notes: LaunchNotes;
  readonly project: NonNullable<Offering['project']>;
  readonly era: Listing['era'];
  readonly sessionId?: string;
  readonly signal: AbortSignal;
}

export async function prepareLaunch(
  context: SourceContext,
  subject: Subject,
  notes: LaunchNotes,
): Promise<Launch> {
  const { id, scope, definition, mask, typedSecrets } = subject;
  const { userHome, keychain, network, config } = context;
  for (const literal of separateSecrets(definition).secrets.values()) mask.add(literal);

  const environment = await context.variables.whole();
  const secret = async (name: string) => {
    const typed = typedSecrets?.get(name);
    return typed === undefined ? readSecret(keychain.drawer(id), definition, name) : { value: typed };
  };
  const lacksKeyring = async () => (await keychain.drawer(id).absence()) !== undefined;
  const project = scope.kind === 'project' ? scope.root : config.root;
  const fill = createFiller(
    {
      environment,
      own: definition.env ?? {},
      userHome,
      project,
      secret,
      lacksKeyring,
      literal: scope.kind === 'script',
    },
    mask,
    notes.unset,
  );
  const inherited = async () => ({ ...environment, ...(await network.childVariables()) });
  return resolveLaunch(
    kindOfSource(subject),
    definition,
    { scope, home: config.home, userHome, inherited, fill, readDocument: context.readDocument },
    notes,
  );
}

export function openConnection(context: SourceContext, subject: Subject, options: OpenOptions) {
  return openAnd(context, subject, options, async (connection, timeoutMs, signal) => {
    if (connection.capabilities.experimental?.[GATEWAY_MARK]?.home === digestOf(context.config.home))
      throw new Failure(OWN_GATEWAY);
    await connection.subscribe();
    const listing = await connection.listTools(timeoutMs, signal);
    // It may have been lost while the list was on its way, when nobody was yet listening for that.
    if (connection.loss) throw connection.loss;
    return { connection, listing };
  });
}

/** For a session that was begun earlier, in which nothing has to be listed. */
export function rejoin(context: SourceContext, subject: Subject, options: OpenOptions): Promise<Connection> {
  return openAnd(context, subject, options, (connection) => Promise.resolve(connection));
}

/** Leaves nothing running when it throws. */
async function openAnd<Opened>(
  context: SourceContext,
  subject: Subject,
  options: OpenOptions,
  begin: (connection: Connection, timeoutMs: number, signal: AbortSignal) => Promise<Opened>,
): Promise<Opened> {
  const timeoutMs = subject.definition.startup_timeout_ms ?? DEFAULT_STARTUP_TIMEOUT_MS;
  const launch = await unlessAborted(prepareLaunch(context, subject, options.notes), options.signal);
  if (launch.kind === 'local') await unlessAborted(context.orphansEnded, options.signal);

  const auth = authContext(context, subject, launch);
  const remote = launch.kind === 'remote' ? launch : undefined;
  const tokens = remote?.credential.oauth ? new Tokens(throughGateway(auth, remote), remote) : undefined;
  const fetch = authorizedFetch(auth, {
    tokens,
    header: 'credential' in launch ? launch.credential.header : undefined,
  });

  const deadline = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([options.signal, deadline]);
  let connection: Connection | undefined;
  let confined: Confinement | undefined;
  try {
    if (launch.kind === 'local' && launch.sandbox) {
      const { confine } = await import('./sandbox/confine.ts');
      confined = await confine(launch, launch.sandbox, {
        id: subject.id,
        trial: auth.trial,
        output: options.output,
        ledger: context.ledger,
      });
      options.notes.sandbox = confined;
    }
    const { ledger, readOpenApi } = context;
    const project = subject.definition.roots === false ? undefined : options.project;
    const ports = { fetch, plainFetch: auth.fetch, readOpenApi, ledger, project, mask: subject.mask };
    const greeted = await handshake({
      ...options,
      ...ports,
      launch: confined?.launch ?? launch,
      timeoutMs,
      signal,
    });
    confined?.started();
    connection = new Connection(greeted, options, async () =>
      Promise.all([tokens?.settled(), confined?.close()]),
    );
    return await begin(connection, timeoutMs, signal);
  } catch (error) {
    const timedOut = deadline.aborted && !options.signal.aborted;
    await Promise.all([connection?.close(), tokens?.settled()]);
    await confined?.close();
    const failure = timedOut ? new Failure(startupTimeout(launch, timeoutMs)) : error;
    throw confined && !options.signal.aborted
      ? await withDenials(failure, confined, options.output)
      : failure;
  }
}

/** The server's last words may name a file that it could not see. */
async function withDenials(error: unknown, { denials }: Confinement, output: OutputLog): Promise<Failure> {
  const problem = toProblem(error);
  const refused = (await denials.behind(0, output.lines.map(({ text }) => text).join('\n'))) ?? [];
  const said = refused.length > 0 ? refused.slice(-3).map(denialWords) : ['It ran in a sandbox.'];
  return new Failure(
    { ...problem, detail: [problem.detail, ...said].filter(Boolean).join(' ') },
    { cause: error },
  );
}
