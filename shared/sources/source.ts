import { z } from 'zod';
import { problemSchema } from '../problem.ts';
import { definitionSchema, kindSchema, lifecycleSchema } from './definition.ts';
import { permissionsViewSchema, toolChangesSchema, treatmentSchema } from './permissions.ts';
import { sandboxViewSchema } from './sandbox-schemas.ts';

const statusSchema = z.enum([
  'connecting',
  'connected',
  'asleep',
  'needs_auth',
  'unreachable',
  'disabled',
  'untrusted',
]);

/** A source's row in the sidebar. */
export const sourceSummarySchema = z.object({
  id: z.string(),
  slug: z.string(),
  /** What it was called before each rename. */
  formerly: z.array(z.object({ id: z.string(), slug: z.string() })),
  name: z.string(),
  kind: kindSchema,
  status: statusSchema,
  problem: problemSchema.optional(),
  toolCount: z.number(),
  /** Tools that are new or have changed since the user accepted them. */
  changeCount: z.number(),
  /** Its own, if its definition gives one. */
  lifecycle: lifecycleSchema.optional(),
  /** If it sleeps, how long it may go unused. */
  idleMs: z.number().optional(),
  /** Its resources and prompts can be listed without starting it. */
  keepsLists: z.boolean(),
  signingIn: z.boolean(),
  /** A script added it, so it is in no file. */
  registered: z.boolean(),
  /** It was installed from a bundle, whose options its Edit shows. */
  isBundle: z.boolean(),
  confined: z.boolean(),
  offers: z.object({ resources: z.boolean(), prompts: z.boolean() }),
  /** They grow when its resources or prompts change, and when the resource on show does. */
  revisions: z.object({ lists: z.number(), watched: z.number() }),
  /** Grows whenever anything on the source's page changes. */
  revision: z.number(),
});

const placeSchema = z.object({ file: z.string(), line: z.number() });

/** A file that is about to be written, and whether all who work on the project have it. */
export const destinationSchema = z.object({ file: z.string(), shared: z.boolean() });

/** A log message has a level. What the server printed has none. */
const outputLineSchema = z.object({ at: z.number(), text: z.string(), level: z.string().optional() });

export const trafficEntrySchema = z.object({
  serial: z.number(),
  at: z.number(),
  direction: z.enum(['in', 'out']),
  kind: z.enum(['request', 'notification', 'result', 'error']),
  /** An answer has those of its request, and the time since that. */
  method: z.string(),
  label: z.string(),
  ms: z.number().optional(),
  /** The start of the JSON, and the length of all of it. */
  body: z.string(),
  length: z.number(),
  /** What had to be mended in it. */
  repairs: z.array(z.string()),
});

const authSummarySchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('none') }),
  z.object({ kind: z.literal('bearer') }),
  z.object({ kind: z.literal('signed_out') }),
  z.object({
    kind: z.literal('oauth'),
    issuer: z.string(),
    scopes: z.array(z.string()),
    expiresAt: z.number().optional(),
    renews: z.boolean(),
    /** By DPoP, to a key in the keychain. */
    bound: z.boolean().optional(),
    /** The client or workload that is signed in, where that is no person. */
    unattendedAs: z.string().optional(),
    /** What the provider has sent that had to be mended. */
    repairs: z.array(z.string()),
  }),
]);

/** One name in, or kept out of, a child's environment. A value is there only where it is no secret. */
const variableReportSchema = z.object({
  name: z.string(),
  reason: z.enum(['base', 'allowlist', 'env', 'unset', 'looks_secret', 'not_listed']),
  value: z.string().optional(),
});

/** A reference, such as `${TOKEN}`, that has no value, and the setting that was left out for it. */
const unsetSchema = z.object({ name: z.string(), message: z.string() });

const toolSummarySchema = z.object({
  name: z.string(),
  qualifiedName: z.string(),
  description: z.string(),
  /** The server's word, whether or not it counts. */
  readOnly: z.boolean(),
  /** Whether Explore may run it. */
  isSafe: z.boolean(),
  /** Whether it has an interface, or is there only for one. */
  app: z.enum(['has', 'only']).optional(),
  treatment: treatmentSchema,
  pin: z.enum(['same', 'changed', 'new']),
});

/** A source's page. */
export const sourceDetailSchema = z.object({
  /** The URL or the command line, without secrets. */
  target: z.string(),
  description: z.string().optional(),
  installed: definitionSchema.shape.installed,
  /** The docs are defined in no file. */
  origin: placeSchema.optional(),
  overrides: z.array(placeSchema.extend({ fields: z.array(z.string()) })),
  replaces: z.array(placeSchema),
  /** The files that removing it would write. */
  removedFrom: z.array(destinationSchema),
  server: z.object({ name: z.string(), version: z.string(), revision: z.string() }).optional(),
  tools: z.array(toolSummarySchema),
  permissions: permissionsViewSchema,
  changes: toolChangesSchema,
  /** The tools to offer as safe, once, if it marks none as read-only. */
  likelySafe: z.array(z.string()),
  guide: z.object({ text: z.string(), problem: problemSchema.optional() }),
  instructions: z.string().optional(),
  listedAt: z.number().optional(),
  warnings: z.array(z.string()),
  /** What the server has sent that had to be mended. */
  repairs: z.array(z.string()),
  /** The project that it may serve in place of the folders in its arguments. */
  serving: z.string().optional(),
  unset: z.array(unsetSchema),
  output: z.array(outputLineSchema),
  auth: authSummarySchema,
  /** Why the last sign-in failed. */
  signInProblem: problemSchema.optional(),
  environment: z.array(variableReportSchema),
  /** Once it has been started in one. */
  sandbox: sandboxViewSchema.optional(),
});

/** What a local server and all that it has started hold. */
export const memorySchema = z.object({ bytes: z.number(), processes: z.number() });

/** What the Add form learns by connecting once. */
export const trialSchema = z.object({
  kind: kindSchema,
  tools: z.array(z.object({ name: z.string(), description: z.string() })),
  problem: problemSchema.optional(),
  warnings: z.array(z.string()),
  output: z.array(outputLineSchema),
  sandbox: sandboxViewSchema.optional(),
});

export type Status = z.infer<typeof statusSchema>;
export type SourceSummary = Readonly<z.infer<typeof sourceSummarySchema>>;
export type SourceDetail = Readonly<z.infer<typeof sourceDetailSchema>>;
export type Memory = Readonly<z.infer<typeof memorySchema>>;
export type Place = Readonly<z.infer<typeof placeSchema>>;
export type Destination = Readonly<z.infer<typeof destinationSchema>>;
export type OutputLine = Readonly<z.infer<typeof outputLineSchema>>;
export type AuthSummary = Readonly<z.infer<typeof authSummarySchema>>;
export type VariableReport = Readonly<z.infer<typeof variableReportSchema>>;
export type Unset = Readonly<z.infer<typeof unsetSchema>>;
export type Trial = Readonly<z.infer<typeof trialSchema>>;
export type TrafficEntry = Readonly<z.infer<typeof trafficEntrySchema>>;
