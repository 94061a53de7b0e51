import { OAuthError, refreshAuthorization } from '@modelcontextprotocol/client';
import { Failure } from '#shared/failure.ts';
import { ignore } from '../system/abort.ts';
import type { Fetch } from '../system/network.ts';
import {
  type AuthContext,
  type AuthTarget,
  hideSession,
  readSession,
  REGISTRATION,
  SESSION,
  type Session,
  tokenFields,
  tokenMetadata,
} from './oauth-records.ts';
import { providerFetch, providerWords } from './provider-error.ts';

const EXPIRY_MARGIN_MS = 60_000;
/** How long before a sign-in or sign-out in another process is noticed. */
const REREAD_MS = 10_000;

/** The access token for one connection. However many calls or processes need a refresh, it happens once. */
export class Tokens {
  /** The provider's words, if it refused the last refresh. */
  refusal: string | undefined;
  readonly #context: AuthContext;
  readonly #target: AuthTarget;
  #cached: { readonly session: Promise<Session | undefined>; readonly at: number } | undefined;
  #refreshing: Promise<Session | undefined> | undefined;

  constructor(context: AuthContext, target: AuthTarget) {
    this.#context = context;
    this.#target = target;
  }

  /** The token to send, refreshed first if it is about to expire. */
  async current(): Promise<string | undefined> {
    if (!this.#cached || Date.now() - this.#cached.at > REREAD_MS) {
      this.#cached = { session: readSession(this.#context, this.#target.url), at: Date.now() };
    }
    const session = await this.#cached.session.catch((error: unknown) => {
      this.#cached = undefined;
      throw error;
    });
    if (!session?.refreshToken || !expiresSoon(session)) return session?.accessToken;
    try {
      return await this.replace(session.accessToken);
    } catch (error) {
      if (Date.now() < (session.expiresAt ?? 0)) return session.accessToken;
      throw error;
    }
  }

  /** A token other than the one that the server rejected, or nothing if the user has to sign in. */
  async replace(rejected: string | undefined): Promise<string | undefined> {
    this.#refreshing ??= this.#context
      .exclusively(() => this.#refresh(rejected))
      .then((session) => {
        this.#cached = { session: Promise.resolve(session), at: Date.now() };
        return session;
      })
      .finally(() => (this.#refreshing = undefined));
    const token = (await this.#refreshing)?.accessToken;
    return token === rejected ? undefined : token;
  }

  /** A rotated refresh token that is not stored is lost, so nothing closes during a refresh. */
  async settled(): Promise<void> {
    await this.#refreshing?.catch(ignore);
  }

  async #refresh(rejected: string | undefined): Promise<Session | undefined> {
    const { drawer, mask } = this.#context;
    const session = await readSession(this.#context, this.#target.url);
    // Whoever held the lock before has refreshed already.
    if (!session?.refreshToken || session.accessToken !== rejected) return session;

    const { client_id, client_secret = session.client.client_secret } = this.#target.oauth;
    const client =
      client_id === session.client.client_id ? { ...session.client, client_secret } : session.client;
    let status = 0;
    const fetchFn: Fetch = async (url, init) => {
      const response = await providerFetch(this.#context.fetch)(url, init);
      status = response.status;
      return response;
    };

    let tokens;
    try {
      tokens = await refreshAuthorization(session.issuer, {
        metadata: tokenMetadata(session),
        clientInformation: client,
        refreshToken: session.refreshToken,
        resource: session.resource,
        fetchFn,
      });
    } catch (error) {
      const detail = mask.hide(providerWords(error));
      if (!isRefusal(error, status)) {
        const message = 'The sign-in could not be renewed just now. It is kept, and will be tried again.';
        throw new Failure({ code: 'refresh_failed', message, detail, remedy: 'retry' });
      }
      this.refusal = detail;
      // A client secret that has never worked, perhaps mistyped in a form, says nothing about the sign-in.
      if (client.client_secret !== session.client.client_secret) return undefined;
      await drawer.delete(SESSION);
      if (error.code === 'invalid_client') await drawer.delete(REGISTRATION);
      return undefined;
    }
    const renewed = { ...session, ...tokenFields(tokens, session.scope), client };
    hideSession(renewed, mask);
    await drawer.set(SESSION, renewed);
    return renewed;
  }
}

function expiresSoon({ issuedAt, expiresAt }: Session): boolean {
  return (
    expiresAt !== undefined && Date.now() > expiresAt - Math.min(EXPIRY_MARGIN_MS, (expiresAt - issuedAt) / 4)
  );
}

/** Only the provider's own no ends a sign-in. An outage, a rate limit or a captive portal does not. */
function isRefusal(error: unknown, status: number): error is OAuthError {
  // The SDK reports a body that it cannot read, such as a proxy's page, as a server error.
  if (!(error instanceof OAuthError) || ['temporarily_unavailable', 'server_error'].includes(error.code))
    return false;
  // Some providers send their refusal with 200 or 403.
  return [200, 400, 401, 403].includes(status);
}
