import type { sourceRequests } from '#shared/api/sources.ts';
import { problemIn } from '#shared/failure.ts';
import { setUsualLifecycle } from '../../config/edit.ts';
import { referencesOf } from '../../config/secrets.ts';
import { detailOf, memoryViewOf } from '../../setup/views.ts';
import { workspaceViewOf } from '../views.ts';
import type { Desk, Handlers } from './desk.ts';

export function sourceHandlers({ core, session, pages }: Desk): Handlers<typeof sourceRequests> {
  const { guard } = core;
  const find = (slug: string) => session.workspace.roster.find(slug);
  return {
    'workspace.get': () => workspaceViewOf(core, session),
    'workspace.files': (_nothing, { config, roster }) => [
      ...config.files.map(({ path }) => path),
      ...roster.all.map(({ configured }) => guard.rulesFile(configured)),
    ],
    'paths.locate': async ({ path }, { roster }) => (await import('../paths.ts')).locate(roster.all, path),
    'project.switch': ({ root }) => session.openProject(root).then(() => session.workspace.project),
    'project.trust': ({ digest }, { config }) => config.trust(digest),
    'project.distrust': (_nothing, { config }) => config.distrust(),

    'sources.recheck': (_nothing, { config, roster }) => {
      // An edit on a network drive, made from another computer, gives no event.
      config.refresh();
      roster.recheck();
      // A command that worked alone may have added calls meanwhile.
      core.events.emit('activity');
    },
    'sources.detail': ({ slug }, { roster }) => detailOf(find(slug), roster.all, guard),
    'sources.memory': ({ slug }) => memoryViewOf(find(slug)),
    'sources.connectAll': (_nothing, { roster }) => roster.connectAll(),
    'sources.reconnect': ({ slug }) => find(slug).server.restart(),
    'sources.draft': ({ slug }, { editor }) => editor.draft(slug),
    'sources.test': (submission, { editor }) => editor.test(submission),
    'sources.cancelTest': (_nothing, { editor }) => editor.cancelTest(),
    'sources.destinations': (submission, { editor }) => editor.destinations(submission),
    'sources.save': async (submission, { editor }) => ({ slug: await editor.save(submission) }),
    'sources.setEnabled': ({ slug, enabled }, { editor }) => editor.setEnabled(slug, enabled),
    'sources.setLifecycle': ({ slug, lifecycle }, { config, editor }) =>
      slug === undefined ? setUsualLifecycle(config, lifecycle) : editor.setLifecycle(slug, lifecycle),
    'sources.remove': ({ slug }, { registrar, editor }) =>
      find(slug).configured.scope.kind === 'script' ? registrar.remove(slug) : editor.remove(slug),
    'sources.keep': ({ slug }, { keep }) => keep(slug),
    'sources.setSecret': async ({ slug, name, value }, { editor }) => {
      const { definition, origin } = find(slug).configured;
      await editor.setSecret(slug, name, value);
      return {
        isUsed: referencesOf(definition).some((each) => each.name === name),
        file: origin?.place.file,
      };
    },
    'sources.setToken': async ({ slug, token }, { editor }) => {
      await editor.setToken(slug, token);
      await find(slug)
        .connect()
        .catch((error: unknown) => {
          // Any other failure is no fault of the token, and the source's page shows it.
          if (problemIn(error)?.remedy === 'enter_token') throw error;
        });
    },
    'sources.acceptOffer': ({ slug, offer }, { editor }) => editor.acceptOffer(slug, offer),
    'sources.keepToFolders': ({ slug }, { editor }) => editor.keepToFolders(slug),
    'sandbox.offer': (submission, { editor }) => editor.offerSandbox(submission),
    'sandbox.allow': ({ slug, denial }, { editor }) => editor.allow(slug, denial),
    'sources.signIn': ({ slug }, { roster }) => roster.signIn(find(slug)),
    'sources.leavePage': ({ id }) => pages.leave(id),
    'sources.cancelSignIn': ({ slug }) => find(slug).access.cancel(),
    'sources.signOut': ({ slug }, { roster }) => roster.signOut(find(slug)),
    'sources.accept': ({ slug, digest }) => guard.accept(find(slug), digest),
    'sources.saveGuide': ({ slug, text }) => guard.saveGuide(find(slug).configured, text),

    'rules.preview': ({ slug, list, pattern }, { rules }) => rules.preview(slug, list, pattern),
    'rules.add': ({ slug, list, pattern }, { rules }) => rules.addRule(slug, list, pattern),
    'rules.remove': ({ slug, list, pattern }) => guard.removeRule(find(slug).configured, list, pattern),
    'rules.settle': ({ slug, keep }) => guard.settle(find(slug).configured, keep),
    'rules.trustHints': ({ slug, trust }) => guard.setTrustHints(find(slug).configured, trust),
    'rules.treat': ({ slug, tool, treatment }, { rules }) => rules.setTreatment(slug, tool, treatment),
    'rules.markSafe': ({ sourceId, tool }, { rules }) => rules.markSafe(sourceId, tool),
    'rules.settleSuggestion': ({ slug, safe }) => guard.settleSuggestion(find(slug).configured, safe),
    'activity.page': ({ before, client }, { gate }) => gate.activity.page(before, client),

    'import.scan': async (_nothing, { importer }) => importer.preview(await importer.fromClients()),
    'import.paste': ({ text }, { importer }) => importer.fromPaste(text),
    'import.file': async ({ path }, { importer }) => importer.preview(await importer.fromFile(path)),
    'import.apply': ({ id, slugs }, { importer }) => importer.applyPreview(id, slugs),
  };
}
