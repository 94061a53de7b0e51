// One session's view of one project, or of none: its config, its sources, and the ways to use and change them.
import type { Outcome } from '#shared/protocol/tool.ts';
import type { Keychain } from '../auth/keychain.ts';
import type { ShowSignIn } from '../auth/sign-in.ts';
import type { Venue } from '../chats/venue.ts';
import { Config } from '../config/config.ts';
import type { SourceSpec } from '../config/merge.ts';
import { createAsk } from '../inbox/asking.ts';
import type { AskUser, Requester } from '../inbox/inbox.ts';
import type { Compare } from '../meaning/compare.ts';
import { createModels } from '../models/models.ts';
import type { Author } from '../scripts/author.ts';
import { createRegistrar } from '../scripts/registrar.ts';
import { createConnector } from '../setup/connector.ts';
import { createEditor } from '../setup/editor.ts';
import { createImporter } from '../setup/importer.ts';
import { createRulesEditor } from '../setup/rules-editor.ts';
import type { SourceContext } from '../sources/context.ts';
import { Roster } from '../sources/roster.ts';
import type { ActivityStore } from '../storage/activity-store.ts';
import type { Variables } from '../system/environment.ts';
import type { Network } from '../system/network.ts';
import { once } from '../system/once.ts';
import { createFinder } from '../tools/finder.ts';
import { forgetSource } from '../tools/forget.ts';
import type { Caller } from '../tools/gate.ts';
import type { Core } from './core.ts';

const loadGate = once(() => import('../tools/gate.ts'));

/** What a session brings to each of its workspaces. */
export interface Owner {
  readonly requester: Requester;
  readonly userHome: string;
  readonly variables: Variables;
  readonly network: Network;
  readonly keychain: Keychain;
  readonly activity: ActivityStore;
  readonly askUser: AskUser | undefined;
  readonly showSignIn: ShowSignIn;
  readonly signal: AbortSignal;
}

/** What a session takes along when it opens another project. */
interface Earlier {
  readonly config: Config;
  readonly registered: readonly SourceSpec[];
}

export type Workspace = ReturnType<typeof openWorkspace>;

export function openWorkspace(core: Core, owner: Owner, project: string | undefined, earlier?: Earlier) {
  const { home, ports, pool, guard, jobs, readDocument } = core;
  const { requester, userHome, variables, network, keychain, activity, askUser, signal } = owner;
  const isWindow = requester.role === 'window';
  const catchUp = () => core.configs.forEach((each) => each.refresh());

  // Whoever still followed an older file would keep a second copy of a server running.
  catchUp();
  const config = new Config({
    home,
    root: project,
    watch: requester.role !== 'command',
    after: earlier?.config,
    onChange: () => {
      core.follower.follow(config);
      roster.reconcile();
      if (!config.current.search.meaning) void core.meaning.begun?.then(({ stop }) => stop());
      core.events.emit('meaning');
      catchUp();
    },
  });
  const context: SourceContext = {
    config,
    userHome,
    variables,
    network,
    keychain,
    listings: core.listings,
    pins: core.pins,
    readOpenApi: jobs.readOpenApi,
    readDocument,
    ledger: core.ledger,
    orphansEnded: core.orphansEnded,
    ready: ports.ready,
    showSignIn: owner.showSignIn,
    eager: isWindow,
  };
  const models = createModels({
    config,
    keychain,
    quirks: core.quirks,
    spending: core.spending,
    environment: variables.whole,
    fetch: network.fetch,
    shrink: jobs.shrinkImage,
    builtIn: core.builtIn,
    servers: core.modelServers,
  });
  const ask = createAsk(askUser);
  const roster = new Roster(
    context,
    {
      pool,
      answererFor: async (source) =>
        (await import('../agent/answerer.ts')).answererFor(source, { ask, models, activity }),
      onChange: () => core.events.emit('workspace', requester),
    },
    earlier?.registered,
  );
  const gate = { roster, guard, activity, checks: jobs };
  const isByMeaning = () => config.current.search.meaning && !core.isClosed;
  const compare: Compare = async (texts, query) => {
    const meaning = await core.meaning();
    // Or a search that began a moment before the user switched it off would start the download again.
    return isByMeaning() ? meaning.compare(config.current.search, texts, query) : undefined;
  };
  const byMeaning = () => (isByMeaning() ? compare : undefined);
  const finder = createFinder(roster, guard, byMeaning);
  const registrar = createRegistrar(context, gate);
  const editor = createEditor(context, roster, guard);
  const importer = createImporter(context, jobs.findServers);
  const runScript = async (code: string, author: Author) =>
    (await import('../scripts/script.ts')).runScript(
      { gate, finder, config, registrar, workerFile: ports.scriptWorker },
      code,
      author,
    );

  const ended = new AbortController();
  const registries = once(async () =>
    (await import('../listings/registry/registry.ts')).registriesOf({
      config,
      fetch: network.fetch,
      onCopy: jobs.onRegistryCopy,
      byMeaning,
      signal: ended.signal,
    }),
  );
  const registry = async () => (await registries())();
  const installer = once(async () =>
    (await import('../setup/install/installer.ts')).createInstaller(context, editor, registry),
  );
  const guidance = once(async () =>
    (await import('../guidance/guidance.ts')).createGuidance(config, gate, userHome),
  );

  const closed = Promise.withResolvers<undefined>();
  let holds = 0;

  async function close(): Promise<void> {
    core.configs.delete(config);
    config.close();
    ended.abort();
    const registered = roster.all.filter(({ configured }) => configured.scope.kind === 'script');
    await Promise.all([roster.close(), editor.cancelTest()]);
    await (await installer.begun)?.closeAll();
    // The session's next workspace may have taken them over.
    const gone = registered.filter(({ configured }) => !pool.has(configured.id));
    await Promise.allSettled(gone.map((source) => forgetSource(context, guard, source)));
    closed.resolve(undefined);
  }

  function hold(): () => void {
    holds++;
    return () => {
      if (--holds === 0) void close();
    };
  }

  const venue: Venue = {
    requester,
    project,
    userHome,
    means: { gate, finder, byMeaning, runScript, registry, guidance, readDocument },
    models,
    askUser,
    signal,
    hold,
  };
  core.configs.add(config);
  core.follower.follow(config);
  roster.reconcile();

  return {
    ...venue,
    config,
    roster,
    gate,
    finder,
    registrar,
    editor,
    ask,
    runScript,
    rules: createRulesEditor(config, roster, guard),
    importer,
    installer,
    keep: async (slug: string) =>
      (await import('../setup/install/keep.ts')).keep(context, gate, editor, slug),
    connector: createConnector(context, importer, jobs, ports.commandLine),

    /** One call that the user wrote out themselves. */
    call: async (
      slug: string,
      tool: string,
      args: unknown,
      caller: Omit<Caller, 'mode'>,
    ): Promise<Outcome> => {
      const source = roster.find(slug);
      const { admit } = await loadGate();
      return (await admit(gate, { source, tool, args }, { ...caller, mode: () => 'typed' }))();
    },

    /** Its session is done with it. It closes when its runs have ended too. */
    leave: hold(),
    closed: closed.promise,
  };
}
