import { computeScopeUnion, extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { Problem } from '#shared/problem.ts';
import { clip } from '#shared/text.ts';
import { ignore } from '../system/abort.ts';
import type { Fetch } from '../system/network.ts';
import { AuthRequired } from './auth-required.ts';
import { type AuthContext, WANTED_SCOPE } from './oauth-records.ts';
import type { Tokens } from './tokens.ts';

export interface Credentials {
  /** Absent where the definition sets `Authorization` itself. */
  readonly tokens?: Tokens;
  /** Set if the definition has a credential of its own: whether it had a value to send, and how to replace it. */
  readonly header?: { readonly sent: boolean; readonly remedy?: Problem['remedy'] };
}

/** Signs each request. After a 401 it refreshes and sends again once; then it throws `AuthRequired`. */
export function authorizedFetch({ fetch, drawer }: AuthContext, { tokens, header }: Credentials): Fetch {
  return async (url, init) => {
    const send = (token: string | undefined) => {
      const headers = new Headers(init?.headers);
      if (token) headers.set('authorization', `Bearer ${token}`);
      return fetch(url, { ...init, headers });
    };

    const token = await tokens?.current();
    let response = await send(token);
    if (response.status === 401 && tokens) {
      await response.body?.cancel();
      const renewed = await tokens.replace(token);
      if (renewed) response = await send(renewed);
    }

    const challenge = extractWWWAuthenticateParams(response);
    const lacksScope = response.status === 403 && challenge.error === 'insufficient_scope';
    if (response.status !== 401 && !lacksScope) return response;
    await response.body?.cancel();

    // A key in some other header may only be for a gateway in front of a server that uses OAuth.
    const usesOAuth = tokens !== undefined && (!header || challenge.resourceMetadataUrl !== undefined);
    const remedy = usesOAuth ? 'sign_in' : (header?.remedy ?? 'enter_token');
    const said = challenge.errorDescription && `The server said: ${clip(challenge.errorDescription, 300)}`;
    if (lacksScope) {
      const wanted = computeScopeUnion(await drawer.get(WANTED_SCOPE, z.string()), challenge.scope);
      if (usesOAuth && wanted) await drawer.set(WANTED_SCOPE, wanted).catch(ignore);
      const message = `This needs more access${challenge.scope ? `: ${clip(challenge.scope, 200)}` : ''}.`;
      throw new AuthRequired({ code: 'insufficient_scope', message, detail: said, remedy }, challenge);
    }

    const signedIn = token !== undefined || tokens?.refusal !== undefined;
    const oauthMessage = signedIn
      ? 'Your sign-in is no longer accepted.'
      : 'This server needs you to sign in.';
    const rejected = `The server rejected the ${header?.remedy ? 'user name or password' : 'token'}.`;
    const tokenMessage = header?.sent ? rejected : 'This server needs a token.';
    const message = usesOAuth ? oauthMessage : tokenMessage;
    throw new AuthRequired(
      { code: 'needs_auth', message, detail: tokens?.refusal ?? said, remedy },
      challenge,
    );
  };
}
