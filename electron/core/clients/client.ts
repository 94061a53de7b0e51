// One session of another MCP client: what it is given, and what it is told when that changes.
import { dequal } from 'dequal/lite';
import { ignore } from '#shared/abort.ts';
import type { Payload } from '#shared/api/contract.ts';
import { Failure } from '#shared/failure.ts';
import type { JsonObject } from '#shared/json.ts';
import type { ToolResult } from '#shared/protocol/tool.ts';
import { throttle } from '../../platform/throttle.ts';
import type { Means } from '../agent/reach.ts';
import type { Config } from '../config/config.ts';
import type { AskUser } from '../inbox/inbox.ts';
import type { Source } from '../sources/source.ts';
import { digestOf } from '../system/files.ts';
import { createApprovals, PATIENCE_MS } from './approvals.ts';
import { createCalls } from './calls.ts';
import { instructionsFor } from './instructions.ts';
import { createOfferings } from './offerings.ts';
import { createRelays, takesApps } from './relays.ts';
import { createRuleWatch } from './rule-watch.ts';
import { createSearching } from './searching.ts';
import { createShelf } from './shelf.ts';
import { createSignIns } from './sign-ins.ts';
import { termsOf } from './terms.ts';

const CHANGE_MS = 100;
/** The protocol's error for a capability that the client lacks, which only the client can act on. */
const LACKS_CAPABILITY = -32_021;

type News = 'relayed' | 'listChanged' | 'resourceUpdated';

interface Options {
  readonly name: string;
  /** The sources that it was started for, if it named any. */
  readonly only: readonly string[] | undefined;
  readonly config: Config;
  readonly means: Means;
  /** Absent while no app is running. */
  readonly askUser: AskUser | undefined;
  readonly signal: AbortSignal;
  /** Aborts when this core gives way to another. */
  readonly leaving: AbortSignal;
  readonly publish: <T extends News>(topic: T, payload: Payload<T>) => void;
}

interface Request {
  readonly ticket: string;
  readonly takes: JsonObject;
  readonly signal: AbortSignal;
}

export function openClient({ name, only, config, means, askUser, signal, leaving, publish }: Options) {
  const { gate } = means;
  const terms = termsOf(name, only, config, gate.roster);
  const shelf = createShelf(gate, terms);
  const withSignIn = createSignIns(gate.roster, askUser, signal);
  const offerings = createOfferings({
    gate,
    terms,
    onLate: (kind) => publish('listChanged', kind),
    explain(source, error) {
      throw new Failure(withSignIn(source, source.mask.problem(error)));
    },
  });
  const approverFor = createApprovals({ client: name, guard: gate.guard, askUser, leaving });
  const calls = createCalls({ gate, terms, shelf, offerings, approverFor, withSignIn });
  const searching = createSearching({ means, terms, shelf, calls });
  const { relayFor, answer } = createRelays({
    isOnlyWay: !askUser,
    passesRoots: terms.isBridge && config.root === undefined,
    publish: (news) => publish('relayed', news),
  });
  const occasionOf = (request: Request) => ({
    signal: request.signal,
    relay: relayFor(request.ticket, request.takes),
  });

  const offers = () =>
    terms.sources().map(({ configured, listing, library }) => ({
      slug: configured.slug,
      offers: listing?.offers,
      revision: library.revisions.lists,
    }));
  const told = { tools: shelf.list(true), offers: offers() };
  const unlisted = new WeakSet<Source>();
  let watched: readonly string[] = [];
  let isWanted = false;
  const watch = () => offerings.watch(watched, (uri) => publish('resourceUpdated', uri));

  /** No source starts before the client has asked for something, which Tributary never does of itself. */
  function startSources(): void {
    for (const source of isWanted && !leaving.aborted ? terms.sources() : []) {
      if (source.status === 'connecting') source.connect().catch(ignore);
      // With no tools to call, the client would never learn that it wants a sign-in.
      if (source.listing || !source.problem || unlisted.has(source)) continue;
      unlisted.add(source);
      withSignIn(source, source.problem);
    }
  }

  const changed = throttle(CHANGE_MS, () => {
    if (signal.aborted) return;
    startSources();
    const now = { tools: shelf.list(true), offers: offers() };
    watchRulesOf(now.tools ? terms.sources() : []);
    if (!dequal(now.tools, told.tools)) publish('listChanged', 'tools');
    if (!dequal(now.offers, told.offers))
      for (const kind of ['prompts', 'resources'] as const) publish('listChanged', kind);
    if (watched.length > 0) void watch();
    Object.assign(told, now);
  });
  const watchRulesOf = createRuleWatch(gate.guard, changed, signal);

  return {
    changed,
    answer,
    resources: () => offerings.resources(),
    prompts: () => offerings.prompts(),
    complete: offerings.complete,
    read: (uri: string, request: Request) => offerings.read(uri, occasionOf(request)),
    prompt: (prompt: string, values: Readonly<Record<string, string>>, request: Request) =>
      offerings.prompt(prompt, values, occasionOf(request)),

    watch(uris: readonly string[]): Promise<void> {
      watched = uris;
      return watch();
    },

    greeting() {
      terms.check();
      for (const slug of only ?? []) gate.roster.find(slug);
      const instructions = instructionsFor(gate, terms, !shelf.list(false));
      return { home: digestOf(config.home), instructions, warning: terms.whyNothing() };
    },

    async tools(takes: JsonObject): Promise<JsonObject[]> {
      isWanted = true;
      config.refresh();
      await shelf.warm();
      told.tools = shelf.list(true);
      // The sources start once the list is on its way.
      changed();
      return shelf.list(takesApps(takes)) ?? searching.list;
    },

    /** A server's own error stays one for the client of a bridge. Any other's model is better served by a result. */
    async call(tool: string, args: unknown, request: Request): Promise<ToolResult> {
      isWanted = true;
      config.refresh();
      terms.check();
      const errand = { ...occasionOf(request), deadline: performance.now() + PATIENCE_MS };
      const own = terms.isBridge ? undefined : searching.find(tool);
      try {
        return await (own ? own.run(args, errand) : calls.call(tool, args, errand));
      } catch (error) {
        if (!(error instanceof Failure) || terms.isBridge || error.problem.rpc?.code === LACKS_CAPABILITY)
          throw error;
        throw new Failure({ ...error.problem, rpc: undefined });
      }
    },
  };
}
