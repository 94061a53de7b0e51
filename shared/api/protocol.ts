// The part of the contract that is about what servers offer and ask, beyond their tools in a chat.
import { z } from 'zod';
import { progressSchema } from '../chats/chat.ts';
import {
  attachmentSchema,
  completionSchema,
  promptListSchema,
  resourceListSchema,
} from '../protocol/resource.ts';
import { contentSchema, jsonObjectSchema, outcomeSchema, toolResultSchema } from '../protocol/tool.ts';
import { trafficEntrySchema } from '../sources/source.ts';

const nothing = z.void();
/** A name that a front end gives to a request, so that it can follow it and cancel it. */
const ticket = z.string().optional();
const source = z.object({ slug: z.string() });
const resource = source.extend({ uri: z.string() });
const values = z.record(z.string(), z.string());
const contents = z.array(contentSchema);
const app = z.object({ appId: z.string() });
const call = z.object({ chatId: z.string(), callId: z.string() });

/** `reaches`: the addresses that the app has declared, and is allowed. */
const openedAppSchema = z.object({
  id: z.string(),
  url: z.string(),
  reaches: z.array(z.string()),
  /** The display modes that its resource declares, if it does. */
  modes: z.array(z.string()).optional(),
});
const appContextSchema = z.object({ content: contents, structuredContent: jsonObjectSchema.optional() });

export type OpenedApp = Readonly<z.infer<typeof openedAppSchema>>;
export type AppContext = Readonly<z.infer<typeof appContextSchema>>;

export const protocolRequests = {
  'resources.list': [source, resourceListSchema],
  'resources.expand': [z.object({ template: z.string(), values }), z.string()],
  'resources.read': [resource, contents],
  'resources.watch': [resource.partial({ uri: true }), nothing],
  'resources.attach': [resource.extend({ name: z.string(), ticket }), attachmentSchema],
  'prompts.list': [source, promptListSchema],
  'prompts.fill': [
    source.extend({ name: z.string(), values, ticket }),
    z.object({ text: z.string(), attachments: z.array(attachmentSchema) }),
  ],
  'completions.list': [completionSchema.extend(source.shape), z.array(z.string())],

  'try.schema': [source.extend({ tool: z.string() }), jsonObjectSchema],
  'try.run': [source.extend({ tool: z.string(), args: z.unknown(), ticket }), outcomeSchema],
  'traffic.after': [source.extend({ serial: z.number() }), z.array(trafficEntrySchema)],
  'traffic.diagnostics': [source, z.string()],

  'apps.open': [call, openedAppSchema],
  'apps.result': [call, toolResultSchema],
  /** What is served at an open app's address. */
  'apps.page': [z.object({ url: z.string() }), z.object({ html: z.string(), policy: z.string() }).optional()],
  /** Closes the apps and the previews of a page that has had no chance to. */
  'page.gone': [nothing, nothing],
  'apps.close': [app, nothing],
  'apps.call': [app.extend({ tool: z.string(), args: z.unknown(), ticket }), toolResultSchema],
  'apps.list': [app, resourceListSchema.pick({ resources: true })],
  'apps.read': [app.extend({ uri: z.string(), ticket }), contents],
  'apps.openLink': [app.extend({ url: z.string(), ticket }), z.boolean()],
  /** What an app wants the model to know, as an attachment for the user's next message. */
  'apps.context': [app.extend(appContextSchema.shape), attachmentSchema.optional()],
  'apps.log': [app.extend({ level: z.string(), text: z.string() }), nothing],
} as const;

export const protocolTopics = {
  /** Of a call in a chat, by its id, or of a request, by its ticket. It is not stored. */
  progress: z.object({ id: z.string(), progress: progressSchema }),
} as const;
