import type { commandRequests } from '#shared/api/commands.ts';
import { Failure, toProblem } from '#shared/failure.ts';
import type { Attachment } from '#shared/protocol/resource.ts';
import type { Outcome } from '#shared/protocol/tool.ts';
import type { Reading } from '../../guidance/skill.ts';
import { loneAuthor } from '../../scripts/lone-author.ts';
import { reviewOf } from '../../setup/importer.ts';
import { connectAfresh, survey } from '../../setup/survey.ts';
import { summaryOf, targetOf } from '../../setup/views.ts';
import { firstListings } from '../../sources/first-listing.ts';
import { describeTool, wordingOf } from '../../tools/catalog.ts';
import { chatListOf } from '../views.ts';
import type { Workspace } from '../workspace.ts';
import type { Desk, Handlers } from './desk.ts';

export function commandHandlers({ core, session: { signal } }: Desk): Handlers<typeof commandRequests> {
  const { guard, chats } = core;
  return {
    'sources.find': ({ slug }, { roster }) => summaryOf(roster.find(slug), guard),
    'sources.connect': async ({ slug }, { roster }) => {
      const source = roster.find(slug);
      await connectAfresh(source, signal);
      return summaryOf(source, guard);
    },
    'sources.survey': (wanted, { gate }) => survey(gate, wanted, signal),
    'sources.add': async ({ name, definition }, { editor }) => ({ slug: await editor.add(name, definition) }),

    'tools.call': async ({ slug, tool, args }, { roster, call }) => {
      const source = roster.find(slug);
      const outcome = await call(slug, tool, args, { signal, verbatim: true }).catch(
        (error: unknown): Outcome => ({
          kind: 'failed',
          problem: toProblem(error),
        }),
      );
      const { follower } = core;
      const { configured } = source;
      const ofRules = [
        ...follower.failures(),
        ...follower.lostBlocks(configured),
        ...follower.heldRules(configured),
      ];
      return { outcome, warnings: [...ofRules, ...source.server.warnings] };
    },
    'tools.describe': async ({ slug, tool }, { roster }) => {
      const source = roster.find(slug);
      const isKnown = source.status === 'asleep' && source.listing?.tools.some(({ name }) => name === tool);
      if (!isKnown) await connectAfresh(source, signal);
      return describeTool(roster.all, guard, source, tool);
    },
    'tools.search': async ({ query, limit }, { roster, finder }) => {
      await firstListings(roster.all);
      return (await finder.search(roster.all, query, limit)).map((item) => ({
        slug: item.source.configured.slug,
        name: item.tool.name,
        qualifiedName: item.qualifiedName,
        description: wordingOf(item).description ?? '',
      }));
    },
    'scripts.run': async ({ code, mode }, { runScript, askUser }) => {
      const outcome = await runScript(code, loneAuthor(mode, askUser, signal));
      return { ...outcome, logs: [...outcome.logs] };
    },

    'chats.ask': async ({ continues, model, sources, ...message }, workspace) => {
      const { roster, models, project } = workspace;
      const latest = continues ? chatListOf(core).find((chat) => chat.project === project) : undefined;
      if (continues && !latest)
        throw new Failure({ code: 'unknown_chat', message: 'There is no chat to continue.' });
      const wanted = sources?.map((slug) => roster.find(slug));
      const excluded =
        wanted && roster.all.filter((each) => !wanted.includes(each)).map(({ configured }) => configured.id);
      const skills = await skillNamedIn(message.text, workspace, { signal, excluded: () => excluded ?? [] });
      return chats.send(workspace, {
        ...message,
        attachments: [...skills, ...message.attachments],
        chatId: latest?.id,
        model: model === undefined ? undefined : models.named(model),
        excluded,
        once: true,
      });
    },

    'import.run': async ({ path, dryRun }, { importer }) => {
      const { candidates, warnings } = await (path === undefined
        ? importer.fromClients()
        : importer.fromFile(path));
      const fresh = candidates.filter(({ sameAs }) => !sameAs);
      const present = candidates.flatMap(({ name, sameAs }) =>
        sameAs ? `"${name}" is already there, as "${sameAs}".` : [],
      );
      if (!dryRun) await importer.apply(fresh);
      return {
        sources: fresh.map((each) => ({
          slug: each.slug,
          definition: each.definition,
          target: targetOf(each.definition),
          review: reviewOf(each),
          secrets: each.secrets.size,
        })),
        warnings: [...warnings, ...present],
      };
    },
  };
}

/** A prompt may begin with a path, so a slash that names no skill is only text. */
async function skillNamedIn(
  text: string,
  { roster, means }: Workspace,
  reading: Reading,
): Promise<Attachment[]> {
  const [, name] = /^\s*\/([^\s/]+)(?:\s|$)/.exec(text) ?? [];
  if (name === undefined) return [];
  await firstListings(roster.all.filter(({ configured }) => name.startsWith(`${configured.slug}:`)));
  const guidance = await means.guidance();
  return guidance.all().some((skill) => skill.name === name) ? [await guidance.attach(name, reading)] : [];
}
