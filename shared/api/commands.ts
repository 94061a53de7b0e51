// The part of the contract that only the command line has a use for.
import { z } from 'zod';
import { problemSchema } from '../problem.ts';
import { attachmentSchema } from '../protocol/resource.ts';
import { jsonObjectSchema, modeSchema, outcomeSchema } from '../protocol/tool.ts';
import { definitionSchema, kindSchema } from '../sources/definition.ts';
import { sourceSummarySchema } from '../sources/source.ts';

const source = z.object({ slug: z.string() });
const tool = source.extend({ tool: z.string() });
const lines = z.array(z.string());
const named = z.object({ name: z.string(), qualifiedName: z.string(), description: z.string() });

const surveyedSchema = source.extend({
  kind: kindSchema,
  status: sourceSummarySchema.shape.status,
  problem: problemSchema.optional(),
  tools: z.array(named),
  /** The names of those that wait to be accepted. */
  changed: lines,
  /** Why its permissions cannot be read. */
  unreadable: problemSchema.optional(),
  output: lines,
  warnings: lines,
});

export type Surveyed = Readonly<z.infer<typeof surveyedSchema>>;

export const commandRequests = {
  /** By its slug or its name. */
  'sources.find': [source, sourceSummarySchema],
  /** Throws why it cannot be connected. */
  'sources.connect': [source, sourceSummarySchema],
  /** Connects these, or else all, and says what each has now. One that is asleep is left so, unless it is to `wake`. */
  'sources.survey': [z.object({ slugs: lines, wake: z.boolean().optional() }), z.array(surveyedSchema)],
  'sources.add': [z.object({ name: z.string(), definition: definitionSchema }), source],

  /** A call that the user wrote out. Its result is not masked. */
  'tools.call': [tool.extend({ args: z.unknown() }), z.object({ outcome: outcomeSchema, warnings: lines })],
  'tools.describe': [
    tool,
    named.extend({ inputSchema: jsonObjectSchema, outputSchema: jsonObjectSchema.optional() }),
  ],
  'tools.search': [z.object({ query: z.string(), limit: z.number() }), z.array(named.extend(source.shape))],
  'scripts.run': [
    z.object({ code: z.string(), mode: modeSchema }),
    z.object({
      value: z.unknown().optional(),
      warning: z.string().optional(),
      problem: problemSchema.optional(),
      logs: lines,
    }),
  ],

  /** One turn, in a new chat or the project's latest. `model` is an entry's name, and `sources` are the only ones to use. */
  'chats.ask': [
    z.object({
      text: z.string(),
      attachments: z.array(attachmentSchema),
      mode: modeSchema,
      model: z.string().optional(),
      sources: lines.optional(),
      continues: z.boolean(),
    }),
    z.object({ chatId: z.string() }),
  ],

  /** Without a path, what other clients have. */
  'import.run': [
    z.object({ path: z.string().optional(), dryRun: z.boolean() }),
    z.object({
      sources: z.array(
        source.extend({
          definition: jsonObjectSchema,
          target: z.string(),
          review: lines,
          secrets: z.number(),
        }),
      ),
      warnings: lines,
    }),
  ],
} as const;
