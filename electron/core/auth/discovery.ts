import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  computeScopeUnion,
  discoverOAuthServerInfo,
  resourceUrlFromServerUrl,
} from '@modelcontextprotocol/client';
import { Failure } from '#shared/failure.ts';
import type { Fetch } from '../system/network.ts';

/** A server's identity provider. */
export interface Provider {
  readonly issuer: string;
  /** Absent for a server of the 2025-03-26 revision that relies on the default paths. */
  readonly metadata?: AuthorizationServerMetadata;
  /** Exactly as published: providers compare it letter by letter. */
  readonly resource?: string;
  readonly resourceScopes?: string;
}

/** Follows protected-resource metadata, then OAuth or OpenID metadata, whose issuer the SDK checks. */
export async function discoverProvider(
  url: URL,
  resourceMetadataUrl: URL | undefined,
  fetchFn: Fetch,
): Promise<Provider> {
  // A query can hold a key, and has no place in a well-known address.
  const serverUrl = new URL(url.pathname, url.origin);
  const found = await discoverOAuthServerInfo(serverUrl, { resourceMetadataUrl, fetchFn });
  const resource = found.resourceMetadata?.resource;

  const requestedResource = resourceUrlFromServerUrl(url);
  if (resource !== undefined && !checkResourceAllowed({ requestedResource, configuredResource: resource })) {
    const message = `The server asks for a token for ${resource}, which is not its own address.`;
    throw new Failure({ code: 'resource_mismatch', message });
  }
  return {
    issuer: found.authorizationServerMetadata?.issuer ?? found.authorizationServerUrl,
    metadata: found.authorizationServerMetadata,
    resource,
    resourceScopes: computeScopeUnion(...(found.resourceMetadata?.scopes_supported ?? [])),
  };
}
