import type { protocolRequests } from '#shared/api/protocol.ts';
import type { Progress } from '#shared/chats/chat.ts';
import { Failure } from '#shared/failure.ts';
import { attach, attachable, draftOf } from '../../chats/attachments.ts';
import { diagnosticsOf, trafficOf } from '../../setup/diagnostics.ts';
import type { Desk, Handlers } from './desk.ts';

export function protocolHandlers({
  core: { chats, readDocument },
  session,
  publish,
  tickets: { follow },
}: Desk): Handlers<typeof protocolRequests> {
  const { apps } = session;
  const find = (slug: string) => session.workspace.roster.find(slug);
  const library = (slug: string) => find(slug).library;

  return {
    'resources.list': ({ slug }) => library(slug).resources(),
    'resources.expand': async ({ template, values }) =>
      (await import('../../sources/templates.ts')).expandTemplate(template, values),
    'resources.read': ({ slug, uri }) => library(slug).read(uri, { signal: session.signal }),
    'resources.watch': ({ slug, uri }) => library(slug).watch(uri),
    'resources.attach': async ({ slug, uri, name, ticket }) => ({
      ...attach(
        name,
        await follow(ticket, async (signal) =>
          attachable(await library(slug).read(uri, { signal }), readDocument, signal),
        ),
      ),
      from: { source: slug, uri },
    }),
    'prompts.list': ({ slug }) => library(slug).prompts(),
    'prompts.fill': ({ slug, name, values, ticket }) =>
      follow(ticket, async (signal) => {
        const messages = (await library(slug).fill(name, values, { signal })).map(
          async ({ role, content }) => ({
            role,
            content: await attachable(content, readDocument, signal),
          }),
        );
        return draftOf(name, await Promise.all(messages));
      }),
    'completions.list': ({ slug, ...completion }) => library(slug).complete(completion),

    'try.schema': ({ slug, tool }) => {
      const found = find(slug).listing?.tools.find(({ name }) => name === tool);
      if (!found)
        throw new Failure({ code: 'unknown_tool', message: `There is no longer a tool "${tool}".` });
      return found.inputSchema;
    },
    'try.run': ({ slug, tool, args, ticket = '' }, { call }) => {
      const onProgress = (progress: Progress) => publish('progress', () => ({ id: ticket, progress }));
      return follow(ticket, (signal) => call(slug, tool, args, { signal, onProgress }));
    },
    'traffic.after': ({ slug, serial }) => trafficOf(find(slug), serial),
    'traffic.diagnostics': ({ slug }) => diagnosticsOf(find(slug), session.owner.userHome),

    'apps.open': ({ chatId, callId }) => apps.open(chatId, callId),
    'apps.result': ({ chatId, callId }) => chats.result(chatId, callId),
    'apps.page': ({ url }) => apps.page(url),
    async 'page.gone'(_nothing, { roster }) {
      apps.closeAll();
      await Promise.all(roster.all.map((source) => source.library.watch(undefined)));
    },
    'apps.close': ({ appId }) => apps.close(appId),
    'apps.call': ({ appId, tool, args, ticket }) =>
      follow(ticket, (signal) => apps.call(appId, tool, args, signal)),
    'apps.list': ({ appId }) => apps.list(appId),
    'apps.read': ({ appId, uri, ticket }) => follow(ticket, (signal) => apps.read(appId, uri, signal)),
    'apps.openLink': ({ appId, url, ticket }) =>
      follow(ticket, (signal) => apps.openLink(appId, url, signal)),
    'apps.context': ({ appId, ...context }) => apps.context(appId, context),
    'apps.log': ({ appId, level, text }) => apps.log(appId, level, text),
  };
}
