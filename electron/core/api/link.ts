// Opens a session, and answers the contract for it.
import { unlessAborted } from '#shared/abort.ts';
import { ALLOWED, type Hello, type Link, type Method } from '#shared/api/contract.ts';
import { dispatch } from '#shared/api/dispatch.ts';
import { Failure, framesOf, toProblem } from '#shared/failure.ts';
import { log } from '../../platform/log.ts';
import { needsLoginShell } from '../sources/sharing.ts';
import { type Environment, Variables } from '../system/environment.ts';
import type { Core } from './core.ts';
import { chatHandlers } from './handlers/chats.ts';
import { clientHandlers } from './handlers/clients.ts';
import { commandHandlers } from './handlers/commands.ts';
import type { Desk, Handlers } from './handlers/desk.ts';
import { gatewayHandlers } from './handlers/gateway.ts';
import { guidanceHandlers } from './handlers/guidance.ts';
import { installHandlers } from './handlers/install.ts';
import { modelHandlers } from './handlers/models.ts';
import { protocolHandlers } from './handlers/protocol.ts';
import { searchHandlers } from './handlers/search.ts';
import { sessionHandlers } from './handlers/session.ts';
import { sourceHandlers } from './handlers/sources.ts';
import { Session } from './session.ts';
import { createSignInPages } from './sign-in-pages.ts';
import { createTickets } from './tickets.ts';
import { createTopics, publishChanges } from './topics.ts';

export async function openLink(core: Core, { env, ...hello }: Hello): Promise<Link> {
  const variables = env ? new Variables(env) : core.variables;
  await Promise.all([readyToCompare(core, variables), env && borrowKeyring(core, env)]);
  const { publish, subscribe } = createTopics();
  const pages = createSignInPages(publish);
  const session = new Session(core, { ...hello, variables, showSignIn: pages.show });
  const stopPublishing = publishChanges(core, session, publish);

  const desk: Desk = { core, session, publish, pages, tickets: createTickets(session.signal) };
  const handlers: Handlers = {
    ...sessionHandlers(desk),
    ...sourceHandlers(desk),
    ...installHandlers(desk),
    ...modelHandlers(desk),
    ...protocolHandlers(desk),
    ...chatHandlers(desk),
    ...guidanceHandlers(desk),
    ...searchHandlers(desk),
    ...commandHandlers(desk),
    ...clientHandlers(desk),
    ...gatewayHandlers(desk),
  };

  async function request(method: Method, input?: unknown): Promise<unknown> {
    const { signal } = session;
    try {
      signal.throwIfAborted();
      const handle = (parsed: never) => handlers[method](parsed, session.workspace);
      return await unlessAborted(dispatch(ALLOWED[hello.role], method, input, handle), signal);
    } catch (error) {
      const problem = toProblem(error);
      if (problem.code === 'unexpected') void log('error', `${method} failed: ${framesOf(error)}`);
      throw new Failure(problem);
    }
  }

  return {
    request: request as Link['request'],
    subscribe,
    signal: session.signal,
    close: () => session.close().finally(stopPublishing),
  };
}

/** A headless core may have been started by a client that hides the keyring's address. */
async function borrowKeyring({ ports, keychain, pool }: Core, env: Environment): Promise<void> {
  if (ports.kind === 'headless' && (await keychain.findThrough(env)))
    for (const server of pool.all) server.recheck();
}

/** Whether a running server can be shared may depend on what either side's login shell sets. */
async function readyToCompare({ pool }: Core, variables: Variables): Promise<void> {
  const sides = pool.all.flatMap(({ keeper: { configured, context } }) =>
    [variables, context.variables].filter(({ known }) => needsLoginShell(configured.definition, known)),
  );
  await Promise.all(sides.map(({ whole }) => whole()));
}
