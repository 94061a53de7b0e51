// All that a front end can ask of the core, and all that the core tells it. It is the same in one process, over
// IPC and over the socket.
import { z } from 'zod';
import type { Problem } from '../problem.ts';
import { answerSchema, askedSchema, requesterSchema, type Role } from '../protocol/question.ts';
import { chatRequests, chatTopics } from './chats.ts';
import { clientRequests } from './clients.ts';
import { commandRequests } from './commands.ts';
import type { Table } from './dispatch.ts';
import { gatewayRequests, gatewayTopics } from './gateway.ts';
import { guidanceRequests } from './guidance.ts';
import { installRequests } from './install.ts';
import { modelRequests, modelTopics } from './models.ts';
import { protocolRequests, protocolTopics } from './protocol.ts';
import { searchRequests, searchTopics } from './search.ts';
import { sourceRequests, sourceTopics } from './sources.ts';

const nothing = z.void();

/** Who a caller is. Without `env` it has that of the core's own process. */
export const helloSchema = requesterSchema.extend({
  project: z.string().optional(),
  env: z.record(z.string(), z.string().optional()).optional(),
  /** Whether there is a person to answer approvals and questions. */
  attended: z.boolean(),
  /** The only sources that a client wants. */
  only: z.array(z.string()).optional(),
});

const statusSchema = z.object({
  core: z.object({ pid: z.number(), kind: z.enum(['app', 'headless', 'command']) }),
  /** Those that are attached from other processes. */
  clients: z.array(z.object({ name: z.string() })),
  /** How many chats are answering. */
  running: z.number(),
});

export const sessionRequests = {
  'core.status': [nothing, statusSchema],
  'request.cancel': [z.object({ ticket: z.string() }), nothing],
  /** The window has all that waits. Any other session has what it asked for itself. */
  'inbox.list': [nothing, z.array(askedSchema)],
  /** Gives the address to open, if that is what the user has agreed to. */
  'inbox.answer': [answerSchema.extend({ id: z.string() }), z.string().optional()],
} as const;

export const windowRequests = {
  ...sessionRequests,
  ...sourceRequests,
  ...installRequests,
  ...modelRequests,
  ...protocolRequests,
  ...chatRequests,
  ...guidanceRequests,
  ...searchRequests,
  ...clientRequests,
} as const;

const requests = { ...windowRequests, ...commandRequests, ...gatewayRequests } as const;

const ALSO_FOR_COMMANDS: readonly Method[] = [
  'inbox.answer',
  'workspace.get',
  'project.trust',
  'sources.detail',
  'sources.remove',
  'sources.setSecret',
  'sources.signIn',
  'sources.signOut',
  'sources.accept',
  'rules.settle',
  'attachments.read',
  'meaning.status',
  'meaning.state',
  'model.builtIn',
  'clients.connect',
  'clients.disconnect',
];

export const ALLOWED: Readonly<Record<Role, Table>> = {
  window: windowRequests,
  command: {
    ...commandRequests,
    ...installRequests,
    ...Object.fromEntries(ALSO_FOR_COMMANDS.map((name) => [name, requests[name]])),
  },
  // It can neither change a setting nor answer for the user.
  client: { ...gatewayRequests, 'request.cancel': requests['request.cancel'] },
};

export const topics = {
  status: statusSchema,
  inbox: z.array(askedSchema),
  ...sourceTopics,
  ...chatTopics,
  ...modelTopics,
  ...searchTopics,
  ...protocolTopics,
  ...gatewayTopics,
} as const;

export type Requests = typeof requests;
export type Method = keyof Requests;
export type Input<M extends Method> = z.input<Requests[M][0]>;
export type Output<M extends Method> = z.output<Requests[M][1]>;
export type Topic = keyof typeof topics;
export type Payload<T extends Topic> = z.output<(typeof topics)[T]>;
export type Hello = Readonly<z.infer<typeof helloSchema>>;

export type Reply<Value> =
  { readonly ok: true; readonly value: Value } | { readonly ok: false; readonly problem: Problem };

export type Arguments<Given> = undefined extends Given ? [] : [input: Given];

/** For what passes requests on, and leaves their checking to the core. */
export type AnyRequest = (method: Method, input?: unknown) => Promise<unknown>;

/** One session with the core, wherever that runs. */
export interface Link {
  /** Throws a `Failure`. */
  readonly request: <M extends Method>(method: M, ...input: Arguments<Input<M>>) => Promise<Output<M>>;
  /** It lasts as long as the session. */
  readonly subscribe: <T extends Topic>(topic: T, listener: (payload: Payload<T>) => void) => void;
  /** Aborts when the session ends, with a `Failure` that says why. */
  readonly signal: AbortSignal;
  /** Cancels the session's work, and ends the servers that nobody else uses. */
  readonly close: () => Promise<void>;
}
