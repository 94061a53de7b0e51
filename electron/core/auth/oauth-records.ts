// What OAuth keeps in a source's drawer. Stored records must parse in every later release.
import type { AuthorizationServerMetadata, OAuthTokens } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { OAuthOptions } from '#shared/definition.ts';
import type { AuthSummary } from '#shared/source.ts';
import type { Mask } from '../system/mask.ts';
import type { Fetch } from '../system/network.ts';
import type { Drawer } from './keychain.ts';

const clientSchema = z.object({
  client_id: z.string(),
  client_secret: z.string().optional(),
  client_secret_expires_at: z.number().optional(),
  token_endpoint_auth_method: z.string().optional(),
});

/** The client that last signed in, and the provider that it belongs to. */
export const registrationSchema = z.object({
  issuer: z.string(),
  client: clientSchema,
  /** Set if Tributary registered the client itself. */
  registered: z.object({ port: z.number(), scope: z.string().optional() }).optional(),
});

/** A sign-in, with all that refreshing and revoking it needs. */
const sessionSchema = z.object({
  serverUrl: z.string(),
  resource: z.string().optional(),
  issuer: z.string(),
  tokenEndpoint: z.string(),
  revocationEndpoint: z.string().optional(),
  authMethods: z.array(z.string()).optional(),
  client: clientSchema,
  accessToken: z.string(),
  refreshToken: z.string().optional(),
  scope: z.string().optional(),
  issuedAt: z.number(),
  expiresAt: z.number().optional(),
});

export const SESSION = 'oauth/session';
export const REGISTRATION = 'oauth/client';
/** Scopes that the server asked for in a 403, kept for the next sign-in, whichever process makes it. */
export const WANTED_SCOPE = 'oauth/wanted-scope';

export type Registration = Readonly<z.infer<typeof registrationSchema>>;
export type Session = Readonly<z.infer<typeof sessionSchema>>;

/** What every OAuth step needs to know of its source. */
export interface AuthContext {
  readonly drawer: Drawer;
  readonly fetch: Fetch;
  readonly mask: Mask;
  /** Keeps other processes from changing this source's sign-in meanwhile. */
  readonly exclusively: <Value>(work: () => Promise<Value>) => Promise<Value>;
}

export interface AuthTarget {
  readonly url: URL;
  readonly oauth: OAuthOptions;
}

/** The sign-in for exactly this URL. One that was made for another is never used. */
export async function readSession({ drawer, mask }: AuthContext, url?: URL): Promise<Session | undefined> {
  const session = await drawer.get(SESSION, sessionSchema);
  if (session) hideSession(session, mask);
  return url === undefined || session?.serverUrl === url.href ? session : undefined;
}

export function hideSession({ accessToken, refreshToken, client }: Session, mask: Mask): void {
  for (const secret of [accessToken, refreshToken, client.client_secret]) mask.add(secret);
}

export function tokenFields(tokens: OAuthTokens, requestedScope: string | undefined) {
  const issuedAt = Date.now();
  return {
    accessToken: tokens.access_token,
    refreshToken: tokens.refresh_token,
    // A provider names the scope only when it differs from the one requested.
    scope: tokens.scope ?? requestedScope,
    issuedAt,
    expiresAt: tokens.expires_in ? issuedAt + tokens.expires_in * 1000 : undefined,
  };
}

/** The part of a provider's metadata that the SDK reads for a token request. */
export function tokenMetadata(session: Session): AuthorizationServerMetadata {
  return {
    issuer: session.issuer,
    token_endpoint: session.tokenEndpoint,
    token_endpoint_auth_methods_supported: session.authMethods,
    authorization_endpoint: '',
    response_types_supported: [],
  };
}

export function scopesIn(scope: string | undefined): string[] {
  return scope?.split(/[\s,]+/).filter(Boolean) ?? [];
}

export function summarize({ issuer, scope, expiresAt, refreshToken }: Session): AuthSummary {
  return { kind: 'oauth', issuer, scopes: scopesIn(scope), expiresAt, renews: refreshToken !== undefined };
}
