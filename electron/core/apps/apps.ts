// MCP Apps: a tool's own interface, shown in a chat. This side holds what an open app is, and may do.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { AppContext, OpenedApp } from '#shared/api/protocol.ts';
import { callsIn } from '#shared/chats/transcript.ts';
import { explain, Failure } from '#shared/failure.ts';
import { APP_MIME_TYPE, APP_SCHEME } from '#shared/protocol/app.ts';
import { type Content, type ToolResult } from '#shared/protocol/tool.ts';
import { tally } from '#shared/tally.ts';
import { clip } from '#shared/text.ts';
import { isWebUrl } from '#shared/url.ts';
import type { Chats } from '../chats/chats.ts';
import type { Ask } from '../inbox/asking.ts';
import type { AskUser } from '../inbox/inbox.ts';
import { stayAwake } from '../sources/sleep/stay-awake.ts';
import type { Source } from '../sources/source.ts';
import { digestOf } from '../system/files.ts';
import { checkIsInChat } from '../tools/catalog.ts';
import type { Gate } from '../tools/gate.ts';
import { promptsFor } from '../tools/prompts.ts';
import { checkResources, readResource } from '../tools/resources.ts';
import { createLine, type Line } from './line.ts';
import { contextAttachment } from './model-context.ts';
import { declaredSchema, MAX_DOMAINS, policyOf } from './policy.ts';

const MAX_APP_MB = 10;
const MAX_REQUESTS_A_SECOND = 50;

const metaSchema = z.object({
  ui: z
    .object({ csp: declaredSchema, availableDisplayModes: z.array(z.string()).optional().catch(undefined) })
    .prefault({}),
});

interface App {
  readonly chatId: string;
  readonly sourceId: string;
  readonly tool: string;
  readonly uri: string;
  readonly url: string;
  readonly html: string;
  readonly policy: string;
  readonly closed: AbortController;
  readonly count: () => number;
  /** By tool. */
  readonly lines: Map<string, Line>;
}

interface Surroundings {
  readonly gate: Gate;
  readonly ask: Ask;
  readonly askUser: AskUser | undefined;
}

/** An app outlasts a change of project, so it is given the session's workspace as that is at each request. */
export function createApps(chats: Chats, current: () => Surroundings) {
  const apps = new Map<string, App>();

  /** By scope as well as name, so a chat's app never reaches another source that has taken that name. */
  const find = (sourceId: string | undefined) =>
    current().gate.roster.all.find(({ configured }) => configured.id === sourceId);

  function sourceOf(sourceId: string | undefined): Source {
    const source = find(sourceId);
    if (!source) throw new Failure({ code: 'unknown_source', message: 'Its source is no longer there.' });
    return source;
  }

  /** Every request of an app starts here. The app never names a source. */
  function enter(appId: string, ...until: AbortSignal[]) {
    const app = apps.get(appId);
    if (!app) throw new Failure({ code: 'app_closed', message: 'The app has been closed.' });
    if (app.count() > MAX_REQUESTS_A_SECOND)
      throw new Failure({
        code: 'rate_limited',
        message: `An app may make ${MAX_REQUESTS_A_SECOND} requests a second.`,
      });
    const { chatId, sourceId, closed, lines, tool, uri } = app;
    const occasion = { chatId, signal: AbortSignal.any([closed.signal, ...until]) };
    return { source: sourceOf(sourceId), occasion, terms: chats.terms.of(chatId), lines, tool, uri };
  }

  return {
    /** Reads the interface of a call in a chat from its server. */
    async open(chatId: string, callId: string): Promise<OpenedApp> {
      const call = callsIn(chats.transcript(chatId).entries).find(({ id }) => id === callId);
      const source = sourceOf(call?.source?.id);
      using _awake = source.keepAwake();
      const closed = new AbortController();
      const [uri, { excluded }] = [call?.app ?? '', chats.terms.of(chatId)];
      const contents = await readResource(current().gate, source, uri, {
        chatId,
        signal: closed.signal,
        excluded,
      });
      const { html, meta } = await pageIn(contents, source, uri);
      const { header, reaches, ignored } = policyOf(meta.ui.csp);
      for (const entry of ignored)
        source.output.add(
          `Its app declared "${clip(entry, 100)}", which is no origin, so it is not allowed.`,
          'warning',
        );

      const id = randomUUID();
      const url = `${APP_SCHEME}://${digestOf(source.configured.id).slice(0, 32)}/${id}`;
      apps.set(id, {
        chatId,
        sourceId: source.configured.id,
        tool: call?.tool ?? '',
        uri,
        url,
        html,
        policy: header,
        closed,
        count: tally(1000),
        lines: new Map(),
      });
      stayAwake(() => find(source.configured.id), closed.signal);
      return { id, url, reaches, modes: meta.ui.availableDisplayModes };
    },

    close(appId: string): void {
      apps.get(appId)?.closed.abort();
      apps.delete(appId);
    },

    closeAll(): void {
      for (const id of apps.keys()) this.close(id);
    },

    /** What is served at an open app's address. */
    page: (url: string) => apps.values().find((app) => app.url === url),

    async call(appId: string, tool: string, args: unknown, signal: AbortSignal): Promise<ToolResult> {
      const { source, occasion, terms, lines } = enter(appId, signal);
      const { gate, askUser } = current();
      const { id, slug, name } = source.configured;
      const about = {
        source: { id, slug, name },
        chatId: occasion.chatId,
        appId,
        by: 'app',
        tool,
        args,
      } as const;
      const prompts = askUser && promptsFor(askUser, about, occasion.signal);
      const { admit } = await import('../tools/gate.ts');
      const inTurn = lines.get(tool) ?? createLine();
      lines.set(tool, inTurn);
      const run = await inTurn(occasion.signal, (asking) =>
        admit(
          gate,
          { source, tool, args },
          {
            ...occasion,
            ...terms,
            audience: 'app',
            approve: prompts && ((...question) => asking(() => prompts.approve(...question))),
          },
        ),
      );
      const outcome = await run();
      return outcome.kind === 'answered'
        ? outcome.result
        : { content: [{ type: 'text', text: explain(outcome.problem) }], isError: true };
    },

    list(appId: string) {
      const { source, terms } = enter(appId);
      checkResources(current().gate, source, terms);
      return source.library.resources();
    },

    read(appId: string, uri: string, signal: AbortSignal) {
      const { source, occasion, terms } = enter(appId, signal);
      return readResource(current().gate, source, uri, { ...occasion, excluded: terms.excluded });
    },

    /** Whether the user let it be opened. */
    async openLink(appId: string, address: string, signal: AbortSignal): Promise<boolean> {
      const { source, occasion, terms } = enter(appId, signal);
      checkIsInChat(source, terms.excluded());
      const url = URL.parse(address);
      if (!isWebUrl(url) || url.href.length > 8000) return false;
      const answer = await current().ask(
        source,
        { kind: 'url', message: 'Its app has a link for you.', url: url.href },
        { ...occasion, appId },
      );
      return answer !== undefined && answer.verdict !== 'deny';
    },

    context(appId: string, context: AppContext) {
      const { source, terms, tool, uri } = enter(appId);
      checkIsInChat(source, terms.excluded());
      return contextAttachment({ source: source.configured, tool, uri }, context);
    },

    log(appId: string, level: string, text: string): void {
      enter(appId).source.output.add(`app: ${text}`, level);
    },
  };
}

async function pageIn([first]: readonly Content[], { library }: Source, uri: string) {
  const malformed = (why: string) => new Failure({ code: 'invalid_app', message: why });
  if (first?.type !== 'resource') throw malformed('It is empty.');
  const { mimeType = '', text, blob = '', _meta } = first.resource;
  if (!/^text\/html\b/i.test(mimeType))
    throw malformed(`It must be ${APP_MIME_TYPE}, and is ${clip(mimeType, 100) || 'of no type'}.`);
  const html = text ?? Buffer.from(blob, 'base64').toString();
  if (html.trim() === '') throw malformed('It is empty.');
  if (Buffer.byteLength(html) > MAX_APP_MB * 1e6)
    throw malformed(`It is larger than the limit of ${MAX_APP_MB} MB.`);

  // A policy may be declared with the contents, or else in the list.
  const listed = () =>
    library.resources().then(
      ({ resources }) => resources.find((each) => each.uri === uri)?._meta,
      () => undefined,
    );
  const { data: meta, error } = metaSchema.safeParse(_meta ?? (await listed()) ?? {});
  if (error?.issues.some(({ code }) => code === 'too_big'))
    throw malformed(`It declares more than the limit of ${MAX_DOMAINS} domains of one kind.`);
  if (!meta) throw malformed('The domains that it declares cannot be read.');
  return { html, meta };
}
