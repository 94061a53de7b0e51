import { randomBytes } from 'node:crypto';
import {
  computeScopeUnion,
  exchangeAuthorization,
  OAuthError,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { Failure, problemIn, systemCode } from '#shared/failure.ts';
import { DEFAULT_REDIRECT_PORT, redirectUrl } from '#shared/url.ts';
import { ignore, unlessAborted } from '../system/abort.ts';
import { SIGN_IN_CANCELLED } from './auth-required.ts';
import type { Challenge } from './auth-required.ts';
import { type Callback, listenForCallback } from './callback.ts';
import { configuredClient, isReusable, register } from './client.ts';
import { discoverProvider, type Provider } from './discovery.ts';
import {
  type AuthContext,
  type AuthTarget,
  hideSession,
  readSession,
  REGISTRATION,
  registrationSchema,
  scopesIn,
  SESSION,
  type Session,
  tokenFields,
  WANTED_SCOPE,
} from './oauth-records.ts';
import { checkSecure, providerFetch, providerWords } from './provider-error.ts';

/**
 * Shows the provider's page until `signal` aborts. Resolves early if the user gives up; a front end that
 * cannot tell, as with the user's own browser, does not.
 */
export type ShowSignIn = (page: { url: URL; sourceName: string; signal: AbortSignal }) => Promise<void>;

export interface SignInRequest extends AuthTarget {
  readonly sourceName: string;
  readonly challenge: Challenge;
  readonly show: ShowSignIn;
  readonly signal: AbortSignal;
}

/** The authorization code flow with PKCE, from discovery to tokens in the keychain. */
export async function signIn(context: AuthContext, request: SignInRequest): Promise<void> {
  const { drawer, mask } = context;
  const { url, oauth, challenge, signal } = request;
  const fetchFn = providerFetch(context.fetch, signal);

  /** Runs one step, and names it if it fails. */
  const step = async <Value>(doing: string, work: () => Promise<Value>): Promise<Value> => {
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof Failure && (error.problem.remedy ?? error.problem === SIGN_IN_CANCELLED))
        throw error;
      const code = problemIn(error)?.code ?? 'sign_in_failed';
      const message = `Sign-in failed while ${doing}.`;
      throw new Failure({ code, message, detail: providerWords(error), remedy: 'sign_in' });
    }
  };

  const provider = await step("looking up the server's provider", () =>
    discoverProvider(url, challenge.resourceMetadataUrl, fetchFn),
  );
  const { issuer, metadata, resource } = provider;
  const scope = await chooseScope(context, request, provider);
  const last = await drawer.get(REGISTRATION, registrationSchema);
  const configured = configuredClient(provider, oauth, last);
  const reusable = last && !configured && isReusable(last, provider, scope) ? last : undefined;

  const state = randomBytes(32).toString('base64url');
  const fixedPort = oauth.redirect_port ?? (oauth.client_id ? DEFAULT_REDIRECT_PORT : undefined);
  const callback = await listen(state, fixedPort, reusable?.registered?.port);
  const { port } = callback;
  const kept = reusable?.registered?.port === port ? reusable : undefined;
  try {
    const registration =
      configured ??
      kept ??
      (await step('registering Tributary with the provider', () =>
        register(provider, oauth, { port, scope }, fetchFn),
      ));
    const { client } = registration;
    mask.add(client.client_secret);
    const common = { metadata, clientInformation: client, resource };

    const { answer, codeVerifier } = await step('asking for your approval', async () => {
      const started = await startAuthorization(issuer, {
        ...common,
        redirectUrl: redirectUrl(port),
        scope,
        state,
      });
      const query = await askUser(request, started.authorizationUrl, callback);
      return { answer: readAnswer(query, provider), codeVerifier: started.codeVerifier };
    });
    const tokens = await step('exchanging the code for a token', () =>
      exchangeAuthorization(issuer, {
        ...common,
        ...answer,
        codeVerifier,
        redirectUri: redirectUrl(port),
        fetchFn,
      }),
    );

    const session: Session = {
      ...tokenFields(tokens, scope),
      serverUrl: url.href,
      resource,
      issuer,
      client,
      tokenEndpoint: metadata?.token_endpoint ?? new URL('/token', issuer).href,
      revocationEndpoint: z.object({ revocation_endpoint: z.string() }).safeParse(metadata).data
        ?.revocation_endpoint,
      authMethods: metadata?.token_endpoint_auth_methods_supported,
    };
    hideSession(session, mask);
    await context.exclusively(async () => {
      await drawer.set(SESSION, session);
      await drawer.set(REGISTRATION, registration);
      await drawer.delete(WANTED_SCOPE);
    });
  } catch (error) {
    // A provider that has forgotten a client says so only on its own page, and all that the user can do is
    // close it. The next try must not walk into the same page.
    if (kept) await drawer.delete(REGISTRATION).catch(ignore);
    throw error;
  } finally {
    callback.close();
  }
}

/** What the user set, else what the server asks for, and always what was granted before. */
async function chooseScope(
  context: AuthContext,
  { url, oauth, challenge }: SignInRequest,
  provider: Provider,
) {
  const session = await readSession(context, url);
  const granted = session?.issuer === provider.issuer ? scopesIn(session.scope) : [];
  const wanted = await context.drawer.get(WANTED_SCOPE, z.string());
  const scope = computeScopeUnion(
    oauth.scope ?? challenge.scope ?? provider.resourceScopes,
    ...granted,
    wanted,
  );
  // OpenID providers give a refresh token only to those who ask.
  const offline = provider.metadata?.scopes_supported?.includes('offline_access');
  return scope && offline ? computeScopeUnion(scope, 'offline_access') : scope;
}

async function listen(state: string, fixedPort: number | undefined, preferredPort = 0): Promise<Callback> {
  try {
    return await listenForCallback(fixedPort ?? preferredPort, state);
  } catch (error) {
    if (fixedPort === undefined) return listenForCallback(0, state);
    const reason = systemCode(error) === 'EADDRINUSE' ? 'is in use' : 'cannot be opened';
    throw new Failure({
      code: 'port_in_use',
      message: `Port ${fixedPort}, where the provider sends its answer, ${reason}.`,
      detail: 'Close the program that holds it, or register another redirect port.',
      remedy: 'sign_in',
    });
  }
}

async function askUser({ show, sourceName, signal }: SignInRequest, url: URL, callback: Callback) {
  checkSecure(url);
  const done = new AbortController();
  const gaveUp = show({ url, sourceName, signal: done.signal }).then(() => {
    throw new Failure(SIGN_IN_CANCELLED);
  });
  try {
    return await unlessAborted(Promise.race([callback.answer, gaveUp]), signal);
  } finally {
    done.abort();
  }
}

function readAnswer(query: URLSearchParams, { metadata }: Provider) {
  const iss = query.get('iss') ?? undefined;
  // Until the issuer checks out, not even an error's words can be taken for the provider's.
  validateAuthorizationResponseIssuer({
    iss,
    expectedIssuer: metadata?.issuer,
    issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
  });
  const authorizationCode = query.get('code');
  if (authorizationCode) return { authorizationCode, iss };
  const error = query.get('error') ?? 'no_code';
  throw new OAuthError(error, query.get('error_description') ?? error);
}
