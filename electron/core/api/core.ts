// What one process holds for a home, and all its sessions share.
import { EventEmitter } from 'node:events';
import type { Payload } from '#shared/api/contract.ts';
import { ensureHome, userHomeOf } from '../../platform/home.ts';
import { Keychain } from '../auth/keychain.ts';
import { Chats } from '../chats/chats.ts';
import type { ChatEvents } from '../chats/runs.ts';
import { createTrash } from '../chats/trash.ts';
import type { Config } from '../config/config.ts';
import { createReader, type ReaderFiles } from '../documents/reader.ts';
import { createInbox, type Requester } from '../inbox/inbox.ts';
import { jobsInWorkers } from '../jobs/in-workers.ts';
import { jobs as jobsInline } from '../jobs/jobs.ts';
import type { RunnerFiles } from '../meaning/runner.ts';
import { createBuiltIn } from '../models/built-in/built-in.ts';
import { createServers } from '../models/servers/served.ts';
import { createFollower } from '../permissions/follow.ts';
import { createGuard } from '../permissions/guard.ts';
import { createLedger, endOrphans } from '../sources/launch/orphans.ts';
import { Pool } from '../sources/pool.ts';
import { createChatStore } from '../storage/chat-store.ts';
import { databaseFile, openDatabase } from '../storage/database.ts';
import { createDraftStore } from '../storage/draft-store.ts';
import { createKeeper } from '../storage/keeper.ts';
import { createListingStore } from '../storage/listing-store.ts';
import { createPinStore } from '../storage/pin-store.ts';
import { createQuirkStore } from '../storage/quirk-store.ts';
import { createSpendingStore } from '../storage/spending-store.ts';
import { createTaskStore } from '../storage/task-store.ts';
import { type Environment, Variables } from '../system/environment.ts';
import { Dispatchers, Network, type SystemProxy } from '../system/network.ts';
import { once } from '../system/once.ts';
import { type Identity, identify } from '../system/processes.ts';

/** What the process that holds the core gives it. */
export interface Ports {
  /** Other processes attach to the app's core, or without an app to a headless one. A command's own serves only it. */
  readonly kind: 'app' | 'headless' | 'command';
  readonly env: Environment;
  /** No source starts before this, so that twenty servers do not hold up a window's first paint. */
  readonly ready?: Promise<unknown>;
  /** The file that a script's thread starts from: `scripts/worker.ts`, or what it was built into. */
  readonly scriptWorker: string;
  /** The same for the built-in model's process, `models/built-in/process/main.ts`. */
  readonly modelProcess: string;
  /** The same for `jobs/worker.ts`. Without it, slow work runs on this thread. */
  readonly jobWorker?: string;
  readonly documents: ReaderFiles;
  readonly meaning: RunnerFiles;
  /** The command line's built file, which other clients are told to start. */
  readonly commandLine: string;
  readonly systemProxy?: SystemProxy;
}

export interface CoreEvents {
  /** Of that session, or else of all. */
  workspace: [Requester?];
  sessions: [];
  inbox: [];
  chat: [chatId: string];
  progress: [Payload<'progress'>];
  tasks: [];
  activity: [];
  models: [];
  meaning: [];
  chatEvents: [ChatEvents, Requester | undefined];
}

export type Core = ReturnType<typeof createCore>;

export function createCore(ports: Ports) {
  const home = ensureHome(ports.env);
  const userHome = userHomeOf(ports.env);
  const events = new EventEmitter<CoreEvents>().setMaxListeners(0);
  const warnings: string[] = [];
  const db = openDatabase(home, (warning) => warnings.push(warning));

  let identity: Promise<Identity> | undefined;
  const self = () => (identity ??= identify(process.pid));
  const variables = new Variables(ports.env);
  const dispatchers = new Dispatchers();
  const network = new Network(variables.whole, dispatchers, ports.systemProxy);
  const pool = new Pool();
  const pins = createPinStore(db);
  const spending = createSpendingStore(db, () => events.emit('activity'));
  const store = createChatStore(db);
  const jobs = ports.jobWorker === undefined ? jobsInline : jobsInWorkers(ports.jobWorker);
  const keeper = createKeeper(db, databaseFile(home), jobs);
  if (ports.kind === 'app') {
    const written = keeper.start();
    events.on('chatEvents', written).on('activity', written);
  }
  const chats = new Chats({
    store,
    spending,
    tasks: createTaskStore(db),
    self,
    isTrashed: (chatId): boolean => trash.has(chatId),
    onTasks: () => events.emit('tasks'),
    onChange: (chatId) => events.emit('chat', chatId),
    onProgress: (id, progress) => events.emit('progress', { id, progress }),
    onEvents: (batch, from) => events.emit('chatEvents', batch, from),
  });
  const guard = createGuard(home, pins, chats.terms, () => pool.all.forEach((server) => server.changed()));
  const trash = createTrash(chats, keeper.erase, (chatId) => events.emit('chat', chatId));
  const builtIn = createBuiltIn({
    home,
    userHome,
    environment: variables.whole,
    network,
    processFile: ports.modelProcess,
    onChange: () => events.emit('models'),
  });
  const meaning = once(async () =>
    (await import('../meaning/meaning.ts')).createMeaning(
      {
        home,
        userHome,
        environment: variables.whole,
        fetch,
        onChange: () => events.emit('meaning'),
      },
      ports.meaning,
    ),
  );
  const documents = createReader(ports.documents, ports.env);
  const orphansEnded = endOrphans(home);
  const sessions = new Set<{ readonly requester: Requester; close(): Promise<void> }>();
  let closing: Promise<void> | undefined;

  const leaving = new AbortController();

  async function close(): Promise<void> {
    leaving.abort();
    await Promise.all([...sessions].map((session) => session.close()));
    await trash.empty();
    await Promise.all([builtIn.close(), documents.close(), pool.retired(), orphansEnded]);
    await (await meaning.begun)?.stop();
    await dispatchers.close();
    await keeper.close();
  }

  return {
    ports,
    home,
    /** What happened to the database when it was opened. */
    warnings,
    events,
    db,
    variables,
    dispatchers,
    jobs,
    readDocument: documents.read,
    keychain: new Keychain({
      home,
      withoutKeyring: 'keep_in_memory',
      onChange: () => events.emit('workspace'),
    }),
    ledger: createLedger(home, self),
    orphansEnded,

    sessions,
    /** Aborts when it takes no more sessions, and its clients should go to another core. */
    leaving,
    /** `end` is set while the core before this one is being waited for. */
    handover: {} as { end?: () => Promise<void> },
    /** Those of all workspaces, so that each can follow an edit that another has made. */
    configs: new Set<Config>(),
    pool,
    guard,
    follower: createFollower(guard),
    inbox: createInbox(() => events.emit('inbox')),
    chats,
    trash,
    builtIn,
    meaning,
    modelServers: createServers(network.fetch),

    pins,
    spending,
    listings: createListingStore(db),
    quirks: createQuirkStore(db),
    drafts: createDraftStore(db),
    keeper,

    get isClosed(): boolean {
      return closing !== undefined;
    },
    /** Ends every session, and with them every run, connection and child. */
    close: () => (closing ??= Promise.resolve().then(close)),
  };
}
