import {
  isStrictScopeSuperset,
  registerClient,
  RegistrationRejectedError,
} from '@modelcontextprotocol/client';
import type { OAuthOptions } from '#shared/definition.ts';
import { Failure } from '#shared/failure.ts';
import { DEFAULT_REDIRECT_PORT, redirectUrl } from '#shared/url.ts';
import type { Fetch } from '../system/network.ts';
import type { Provider } from './discovery.ts';
import type { Registration } from './oauth-records.ts';
import { providerWords } from './provider-error.ts';

/** The client that the user named, by its id or by a metadata URL that the provider can read. */
export function configuredClient(
  { issuer, metadata }: Provider,
  { client_id, client_secret, client_metadata_url }: OAuthOptions,
  last: Registration | undefined,
): Registration | undefined {
  if (client_id) {
    if (client_secret && last?.client.client_secret === client_secret && last.issuer !== issuer) {
      throw new Failure({
        code: 'issuer_changed',
        message: `The server now signs in with ${issuer}, but your client secret belongs to ${last.issuer}.`,
        detail: 'The secret was not sent. Enter a client of the new provider.',
        remedy: 'enter_client_id',
      });
    }
    return { issuer, client: { client_id, client_secret } };
  }
  const readsUrls = metadata?.client_id_metadata_document_supported === true;
  return client_metadata_url && readsUrls
    ? { issuer, client: { client_id: client_metadata_url } }
    : undefined;
}

/** Whether a client that Tributary registered earlier can serve again. */
export function isReusable(last: Registration, { issuer }: Provider, scope: string | undefined): boolean {
  const expiry = last.client.client_secret_expires_at;
  const expired = expiry !== undefined && expiry > 0 && expiry * 1000 < Date.now();
  // Providers hold a client to the scopes that it registered with.
  const tooNarrow = isStrictScopeSuperset(scope, last.registered?.scope);
  return last.registered !== undefined && last.issuer === issuer && !expired && !tooNarrow;
}

export function checkRegistrationOffered({ metadata }: Provider, options: OAuthOptions): void {
  if (metadata && !metadata.registration_endpoint) throw needsClientId(options);
}

export async function register(
  provider: Provider,
  options: OAuthOptions,
  { port, scope }: { port: number; scope: string | undefined },
  fetchFn: Fetch,
): Promise<Registration> {
  const { issuer, metadata } = provider;
  checkRegistrationOffered(provider, options);
  const methods = metadata?.token_endpoint_auth_methods_supported ?? ['none'];
  const grants = ['authorization_code', 'refresh_token'];
  try {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- most providers offer nothing newer
    const client = await registerClient(issuer, {
      metadata,
      scope,
      fetchFn,
      clientMetadata: {
        client_name: 'Tributary',
        application_type: 'native',
        redirect_uris: [redirectUrl(port)],
        response_types: ['code'],
        grant_types: grants.filter((grant) => metadata?.grant_types_supported?.includes(grant) ?? true),
        token_endpoint_auth_method: ['none', 'client_secret_basic', 'client_secret_post'].find((method) =>
          methods.includes(method),
        ),
      },
    });
    const { client_id, client_secret, client_secret_expires_at, token_endpoint_auth_method } = client;
    return {
      issuer,
      client: { client_id, client_secret, client_secret_expires_at, token_endpoint_auth_method },
      registered: { port, scope },
    };
  } catch (error) {
    if (!(error instanceof RegistrationRejectedError) || error.status >= 500 || error.status === 429)
      throw error;
    if (metadata) throw needsClientId(options, providerWords(error));
    const message = 'This server does not offer a sign-in.';
    throw new Failure({
      code: 'no_oauth',
      message,
      detail: 'It may want a token instead.',
      remedy: 'enter_token',
    });
  }
}

function needsClientId({ redirect_port = DEFAULT_REDIRECT_PORT }: OAuthOptions, refusal?: string): Failure {
  const advice = `Register one with the redirect URL ${redirectUrl(redirect_port)} and enter its client id.`;
  return new Failure({
    code: 'needs_client_id',
    message: refusal
      ? 'Sign-in failed while registering Tributary with the provider.'
      : 'This provider does not register clients by itself.',
    detail: refusal ? `${advice} ${refusal}` : advice,
    remedy: 'enter_client_id',
  });
}
