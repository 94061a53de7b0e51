// The part of the contract that `tributary serve` uses for its client. Names and addresses are as that client sees them.
import { z } from 'zod';
import { progressSchema } from '../chats/chat.ts';
import {
  completionSchema,
  messageSchema,
  promptSchema,
  resourceSchema,
  templateSchema,
} from '../protocol/resource.ts';
import { jsonObjectSchema, resourceContentsSchema, toolResultSchema } from '../protocol/tool.ts';

const nothing = z.void();
/** The capabilities that the client has declared. */
const takes = jsonObjectSchema;
/** A request that can be cancelled, and in the course of which something may be relayed to the client. */
const errand = z.object({ ticket: z.string(), takes });

/** A request to the client. `key` is the server's own name for it, and `id` is never used twice. */
const questionSchema = z.object({
  id: z.string(),
  key: z.string(),
  method: z.enum(['elicitation/create', 'sampling/createMessage', 'roots/list']),
  params: jsonObjectSchema,
});

export type RelayedQuestion = Readonly<z.infer<typeof questionSchema>>;

export const gatewayRequests = {
  /** `home` names the home without giving its path. Throws if a source that it was started for is unknown. */
  'gateway.greeting': [
    nothing,
    z.object({ home: z.string(), instructions: z.string().optional(), warning: z.string().optional() }),
  ],
  /** Resolves once new work should go to another core. What is under way may finish here. */
  'gateway.moved': [nothing, nothing],
  'gateway.tools': [z.object({ takes }), z.array(jsonObjectSchema)],
  /** Throws if the call is refused, or fails. */
  'gateway.call': [errand.extend({ name: z.string(), args: z.unknown() }), toolResultSchema],
  'gateway.resources': [
    nothing,
    z.object({ resources: z.array(resourceSchema), resourceTemplates: z.array(templateSchema) }),
  ],
  'gateway.read': [errand.extend({ uri: z.string() }), z.array(resourceContentsSchema)],
  /** These, in place of all earlier ones. */
  'gateway.watch': [z.object({ uris: z.array(z.string()) }), nothing],
  'gateway.prompts': [nothing, z.array(promptSchema)],
  'gateway.prompt': [
    errand.extend({ name: z.string(), values: z.record(z.string(), z.string()) }),
    z.array(messageSchema),
  ],
  'gateway.complete': [completionSchema, z.array(z.string())],
  /** Without a response, the client has failed to give one. */
  'gateway.answer': [z.object({ id: z.string(), response: jsonObjectSchema.optional() }), nothing],
} as const;

export const gatewayTopics = {
  relayed: z.object({
    ticket: z.string(),
    progress: progressSchema.optional(),
    log: z.object({ level: z.string(), logger: z.string().optional(), data: z.unknown() }).optional(),
    /** All that now wait for the client. */
    questions: z.array(questionSchema).optional(),
  }),
  listChanged: z.enum(['tools', 'prompts', 'resources']),
  resourceUpdated: z.string(),
} as const;
