import { z } from 'zod';
import { problemSchema } from '../problem.ts';
import { modelEntrySchema } from '../settings.ts';
import { kindSchema, lifecycleSchema } from './definition.ts';
import { sourceSummarySchema } from './source.ts';
import { sourceDraftSchema } from './source-draft.ts';

/** How a project's entries for one source differ from those last trusted, if any were. */
const trustChangeSchema = z.object({
  slug: z.string(),
  kind: z.enum(['new', 'changed', 'removed']),
  diff: z.array(z.string()),
  /** It is no source, and `slug` is its path in the project. */
  guidance: z.enum(['instructions', 'skill']).optional(),
  /** What the project does to a source of the user's that has this name. */
  yours: z.enum(['replaced', 'overridden']).optional(),
  /** How it weakens that source's sandbox, a sentence each. */
  weakens: z.array(z.string()).optional(),
});

const projectSchema = z.object({
  root: z.string(),
  /** What waits for the user's agreement. */
  changes: z.array(trustChangeSchema),
  /** Names these definitions, so that agreeing to them cannot cover a later edit. */
  digest: z.string(),
  /** Whether the user has agreed to any of them. */
  trusted: z.boolean(),
});

const fileProblemSchema = z.object({ file: z.string(), problem: problemSchema });

/** Everything that the frame of the window shows, chats aside. */
export const workspaceViewSchema = z.object({
  userHome: z.string(),
  project: projectSchema.optional(),
  sources: z.array(sourceSummarySchema),
  /** That of the sources that do not give their own. */
  lifecycle: lifecycleSchema,
  brokenFiles: z.array(fileProblemSchema),
  warnings: z.array(z.string()),
  /** No source starts until the core before this one has finished its calls. */
  awaitsHandover: z.boolean().optional(),
  keychainProblem: problemSchema.optional(),
  /** The default, and all that are set up. */
  model: modelEntrySchema.optional(),
  models: z.array(modelEntrySchema),
});

const candidateSchema = z.object({
  slug: z.string(),
  name: z.string(),
  kind: kindSchema,
  target: z.string(),
  enabled: z.boolean(),
  /** The clients, or the file, in which it was found. */
  foundIn: z.array(z.string()),
  secrets: z.number(),
  /** Only the open project's files have it. */
  inProject: z.boolean(),
  /** Settings that the user should read first, one a line. */
  review: z.array(z.string()),
  /** The name of a source that is already the same server. */
  sameAs: z.string().optional(),
});

/** Servers that can be imported. Their secrets stay in the main process, under `id`. */
export const importPreviewSchema = z.object({
  id: z.string(),
  candidates: z.array(candidateSchema),
  warnings: z.array(z.string()),
});

/** Pasted text fills the form if it holds one server, and is imported if it holds several. */
export const pastedSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('draft'),
    draft: sourceDraftSchema,
    warnings: z.array(z.string()),
    /** The fields that the form does not show, one a line. */
    kept: z.array(z.string()),
  }),
  z.object({ kind: z.literal('preview'), preview: importPreviewSchema }),
]);

export type TrustChange = Readonly<z.infer<typeof trustChangeSchema>>;
export type Project = Readonly<z.infer<typeof projectSchema>>;
export type FileProblem = Readonly<z.infer<typeof fileProblemSchema>>;
export type WorkspaceView = Readonly<z.infer<typeof workspaceViewSchema>>;
export type ImportPreview = Readonly<z.infer<typeof importPreviewSchema>>;
export type Pasted = Readonly<z.infer<typeof pastedSchema>>;
