import { z } from 'zod';
import { definitionSchema, grantSchema, kindSchema, lifecycleSchema } from './definition.ts';

/** Until the user has said whether it is `secret`, that goes by its look. */
const rowSchema = z.object({ name: z.string(), value: z.string(), secret: z.boolean().optional() });

/** The fields of the source form, as typed. A stored secret appears only as `${secret:NAME}`. */
export const sourceDraftSchema = z.object({
  name: z.string(),
  description: z.string(),
  kind: kindSchema.exclude(['docs']),
  /** Of a server, or an API's base URL. */
  url: z.string(),
  openapi: z.string(),
  folder: z.string(),
  writable: z.boolean(),
  headers: z.array(rowSchema),
  query: z.array(rowSchema),
  auth: z.enum(['none', 'bearer', 'oauth', 'header', 'query', 'basic']),
  /** The bearer token, the key or the password. */
  token: z.string(),
  /** The header or query parameter that holds a key, or the user name of basic auth. */
  keyName: z.string(),
  clientId: z.string(),
  clientSecret: z.string(),
  clientMetadataUrl: z.string(),
  scope: z.string(),
  redirectPort: z.string(),
  redirectUri: z.string(),
  issuer: z.string(),
  resource: z.string(),
  params: z.array(rowSchema),
  offlineAccess: z.boolean(),
  grant: grantSchema,
  privateKey: z.string(),
  keyId: z.string(),
  dpop: z.boolean(),
  certificate: z.string(),
  certificateKey: z.string(),
  passphrase: z.string(),
  command: z.string(),
  cwd: z.string(),
  env: z.array(rowSchema),
  envAllowlist: z.string(),
  /** Absent until the user or a file has said. The form then turns it on for a new source, if it can. */
  confined: z.boolean().optional(),
  /** Whether it gets the paths that it names. The next two have one path a line. */
  named: z.boolean(),
  readPaths: z.string(),
  writePaths: z.string(),
  network: z.enum(['open', 'hosts', 'none']),
  hosts: z.string(),
  startupTimeoutMs: z.string(),
  callTimeoutMs: z.string(),
  lifecycle: z.enum(['default', ...lifecycleSchema.options]),
  idleTimeoutMs: z.string(),
  /** What a new source's form was filled from. Those of its fields that the form lacks are saved too. */
  pasted: definitionSchema.optional(),
});

/** A new source, or an edit: then `opened` is the form as it was, and only what differs is written. */
export const submissionSchema = z.object({
  draft: sourceDraftSchema,
  editing: z.object({ slug: z.string(), opened: sourceDraftSchema }).optional(),
});

export type Row = Readonly<z.infer<typeof rowSchema>>;
export type SourceDraft = Readonly<z.infer<typeof sourceDraftSchema>>;
export type Submission = Readonly<z.infer<typeof submissionSchema>>;
