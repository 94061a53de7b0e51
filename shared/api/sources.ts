// The part of the contract that is about the project, its sources and their rules.
import { z } from 'zod';
import { offerSchema } from '../problem.ts';
import { lifecycleSchema } from '../sources/definition.ts';
import { activitySchema, ruleListSchema, treatmentSchema } from '../sources/permissions.ts';
import { denialSchema, sandboxOfferSchema } from '../sources/sandbox-schemas.ts';
import { destinationSchema, memorySchema, sourceDetailSchema, trialSchema } from '../sources/source.ts';
import { sourceDraftSchema, submissionSchema } from '../sources/source-draft.ts';
import { importPreviewSchema, pastedSchema, workspaceViewSchema } from '../sources/workspace.ts';

const nothing = z.void();
const source = z.object({ slug: z.string() });
const rule = source.extend({ list: ruleListSchema, pattern: z.string() });

export const sourceRequests = {
  'workspace.get': [nothing, workspaceViewSchema],
  /** The files in which this session's sources and their rules are set. */
  'workspace.files': [nothing, z.array(z.string())],
  /** The real path of what a text names, if that exists inside a folder source. */
  'paths.locate': [z.object({ path: z.string() }), z.string().optional()],
  /** Gives the project's real path. */
  'project.switch': [z.object({ root: z.string().optional() }), z.string().optional()],
  /** Without a digest, the definitions as they are now. */
  'project.trust': [z.object({ digest: z.string().optional() }), nothing],
  'project.distrust': [nothing, nothing],

  /** After sleep or a spell away, makes every status true again. */
  'sources.recheck': [nothing, nothing],
  /** The user has closed one of `signInPages`. */
  'sources.leavePage': [z.object({ id: z.string() }), nothing],
  'sources.detail': [source, sourceDetailSchema],
  /** Measured for each request. Nothing, unless it is a local server that is running. */
  'sources.memory': [source, memorySchema.optional()],
  'sources.connectAll': [nothing, nothing],
  'sources.reconnect': [source, nothing],
  'sources.draft': [source, sourceDraftSchema],
  'sources.test': [submissionSchema, trialSchema],
  'sources.cancelTest': [nothing, nothing],
  /** The files that saving the form would write. */
  'sources.destinations': [submissionSchema, z.array(destinationSchema)],
  'sources.save': [submissionSchema, source],
  'sources.setEnabled': [source.extend({ enabled: z.boolean() }), nothing],
  /** Without a slug, for every source that does not give its own. */
  'sources.setLifecycle': [source.partial().extend({ lifecycle: lifecycleSchema }), nothing],
  'sources.remove': [source, nothing],
  /** Writes one that a script has registered into the config. */
  'sources.keep': [source, nothing],
  /** Says whether the definition refers to it, and in which file that stands. */
  'sources.setSecret': [
    source.extend({ name: z.string(), value: z.string() }),
    z.object({ isUsed: z.boolean(), file: z.string().optional() }),
  ],
  'sources.setToken': [source.extend({ token: z.string() }), nothing],
  'sources.acceptOffer': [source.extend({ offer: offerSchema }), nothing],
  'sources.keepToFolders': [source, nothing],
  'sandbox.offer': [submissionSchema, sandboxOfferSchema],
  'sandbox.allow': [source.extend({ denial: denialSchema }), nothing],
  'sources.signIn': [source, nothing],
  'sources.cancelSignIn': [source, nothing],
  'sources.signOut': [source, z.object({ wasSignedIn: z.boolean(), warning: z.string().optional() })],
  'sources.accept': [source.extend({ digest: z.string() }), nothing],
  'sources.saveGuide': [source.extend({ text: z.string() }), nothing],

  'rules.preview': [rule, z.array(z.string())],
  'rules.add': [rule, nothing],
  'rules.remove': [rule, nothing],
  /** Keeps or removes the rules that were made for another server of this name. */
  'rules.settle': [source.extend({ keep: z.boolean() }), nothing],
  'rules.trustHints': [source.extend({ trust: z.boolean() }), nothing],
  'rules.treat': [source.extend({ tool: z.string(), treatment: treatmentSchema }), nothing],
  'rules.markSafe': [z.object({ sourceId: z.string(), tool: z.string() }), nothing],
  /** The user's answer to a source's `likelySafe`. */
  'rules.settleSuggestion': [source.extend({ safe: z.array(z.string()) }), nothing],
  'activity.page': [
    z.object({ before: z.number().optional(), client: z.string().optional() }),
    z.object({ calls: z.array(activitySchema), more: z.boolean() }),
  ],

  'import.scan': [nothing, importPreviewSchema],
  'import.paste': [z.object({ text: z.string() }), pastedSchema],
  'import.file': [z.object({ path: z.string() }), importPreviewSchema],
  'import.apply': [z.object({ id: z.string(), slugs: z.array(z.string()) }), nothing],
} as const;

export const sourceTopics = {
  workspace: workspaceViewSchema,
  activity: nothing,
  /** The providers' pages that this session has to show, each for as long as it is listed. */
  signInPages: z.array(z.object({ id: z.string(), url: z.string(), sourceName: z.string() })),
} as const;
