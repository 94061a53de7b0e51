import { selectClientAuthMethod } from '@modelcontextprotocol/client';
import { Failure } from '#shared/failure.ts';
import { type AuthContext, readSession, SESSION, type Session, WANTED_SCOPE } from './oauth-records.ts';
import { providerFetch, providerWords, quote } from './provider-error.ts';

export interface SignedOut {
  readonly wasSignedIn: boolean;
  /** Set if the provider can revoke tokens and did not. */
  readonly warning?: string;
}

/** Forgets the tokens, whatever the provider says, and revokes them where it can. */
export async function signOut(context: AuthContext): Promise<SignedOut> {
  const session = await context.exclusively(async () => {
    const stored = await readSession(context);
    await context.drawer.delete(SESSION);
    await context.drawer.delete(WANTED_SCOPE);
    return stored;
  });
  if (!session?.revocationEndpoint) return { wasSignedIn: session !== undefined };

  const [refresh, access] = await Promise.allSettled([
    session.refreshToken && revoke(context, session, session.refreshToken, 'refresh_token'),
    revoke(context, session, session.accessToken, 'access_token'),
  ]);
  // Self-contained access tokens cannot be revoked, so the refresh token is the one that counts.
  const outcome = session.refreshToken ? refresh : access;
  if (outcome.status === 'fulfilled') return { wasSignedIn: true };
  const words = context.mask.hide(providerWords(outcome.reason));
  return {
    wasSignedIn: true,
    warning: `You are signed out here, but the tokens could not be revoked. ${words}`,
  };
}

async function revoke({ fetch }: AuthContext, session: Session, token: string, hint: string): Promise<void> {
  const { client_id, client_secret = '' } = session.client;
  const method = selectClientAuthMethod(session.client, session.authMethods ?? []);
  const body = new URLSearchParams({ token, token_type_hint: hint });
  const headers = new Headers();
  if (method === 'client_secret_basic')
    headers.set('authorization', `Basic ${btoa(`${client_id}:${client_secret}`)}`);
  else body.set('client_id', client_id);
  if (method === 'client_secret_post') body.set('client_secret', client_secret);

  const init = { method: 'POST', headers, body, redirect: 'error' } as const;
  const response = await providerFetch(fetch)(session.revocationEndpoint ?? '', init);
  const text = await response.text();
  if (!response.ok)
    throw new Failure({ code: 'revoke_failed', message: quote(`HTTP ${response.status} ${text}`) });
}
