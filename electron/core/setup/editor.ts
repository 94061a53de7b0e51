import { ignore } from '#shared/abort.ts';
import { Failure } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import type { Offer } from '#shared/problem.ts';
import type { Definition, Lifecycle } from '#shared/sources/definition.ts';
import type { Denial, SandboxOffer } from '#shared/sources/sandbox-schemas.ts';
import { isPlaceholder } from '#shared/sources/secret-look.ts';
import type { Destination, Trial } from '#shared/sources/source.ts';
import type { SourceDraft, Submission } from '#shared/sources/source-draft.ts';
import { showInvisible } from '#shared/text.ts';
import { audienceOf, deleteSecret, writeSecret } from '../auth/source-secrets.ts';
import {
  addSources,
  changeSource,
  checkEditable,
  findSource,
  followRename,
  removeSource,
} from '../config/edit.ts';
import { checkDraft, placeholderFailure } from '../config/form/check-draft.ts';
import { bareToken, draftOf } from '../config/form/draft.ts';
import { sourcesFile } from '../config/layer.ts';
import { sourceId } from '../config/merge.ts';
import { checkIsNotOwnGateway } from '../config/own-gateway.ts';
import { planChange } from '../config/writing/plan.ts';
import {
  credentialPlace,
  referencesOf,
  separateSecrets,
  soleReference,
  splitScheme,
  withoutSecrets,
} from '../config/secrets.ts';
import { referencesIn } from '../config/variables.ts';
import type { Guard } from '../permissions/guard.ts';
import type { SourceContext } from '../sources/context.ts';
import type { Roster } from '../sources/roster.ts';
import { forgetSource } from '../tools/forget.ts';
import { prepare, prepareNew, type Prepared } from './submission.ts';

export type Editor = ReturnType<typeof createEditor>;

/** Everything that the user can change about a source. Secrets go to the keychain before the file names them. */
export function createEditor(context: SourceContext, roster: Roster, guard: Guard) {
  const { config, keychain } = context;
  let trial: { readonly abort: AbortController; readonly done: Promise<Trial> } | undefined;

  async function cancelTest(): Promise<void> {
    trial?.abort.abort(new Failure({ code: 'cancelled', message: 'The test was cancelled.' }));
    await trial?.done.catch(ignore);
  }

  /** Secrets are bound to the address in the definition, which an untrusted project could have chosen. */
  function trusted(slug: string) {
    const source = roster.find(slug);
    if (!source.configured.trusted && source.problem) throw new Failure(source.problem);
    return source;
  }

  function destinationsOf({ editing }: Prepared): Destination[] {
    return editing
      ? planChange(editing.source, config.root, editing.change)
      : [{ file: sourcesFile(config.home), shared: false }];
  }

  /** A new test ends the one before. */
  function tryOut(prepared: Prepared): Promise<Trial> {
    const abort = new AbortController();
    const done = cancelTest().then(async () =>
      (await import('./trial.ts')).tryOut(context, prepared, abort.signal),
    );
    trial = { abort, done };
    return done;
  }

  async function store(prepared: Prepared, signsOut = false): Promise<void> {
    const { slug, scope, definition, typedSecrets, editing } = prepared;
    for (const { file } of destinationsOf(prepared)) checkEditable(file);

    const drawer = keychain.drawer(sourceId(scope, slug));
    const renamed = editing && editing.source.slug !== slug ? keychain.drawer(editing.source.id) : undefined;
    await renamed?.copyTo(drawer);
    for (const [name, value] of typedSecrets) await writeSecret(drawer, definition, name, value);
    if (!editing) {
      await addSources(config, [prepared]);
      return;
    }

    const before = roster.find(editing.source.slug);
    await changeSource(config, editing.source.slug, editing.change, () => {
      if (renamed) guard.move(editing.source, { id: sourceId(scope, slug), scope, slug });
      // Whatever else is corrected in the form, the rules go as far as a secret would.
      if (audienceOf(definition) === audienceOf(editing.source.definition))
        guard.recognize({ scope, slug }, definition);
    });
    // Under the new name its drawer holds a copy.
    if (signsOut) await roster.signOut(roster.find(slug));
    await renamed?.empty();
    if (renamed) await followRename(config, editing.source.slug, slug);
    const kept = referencesOf(findSource(config, slug).definition).map(({ name }) => name);
    for (const { name } of referencesOf(editing.source.definition))
      if (!kept.includes(name)) await deleteSecret(drawer, name);
    if (typedSecrets.size > 0 && roster.find(slug) === before) roster.credentialsChanged(before);
  }

  return {
    cancelTest,
    tryOut,
    store,

    /** Throws for a form that cannot be saved. */
    destinations: (submission: Submission) => destinationsOf(prepare(context, submission)),

    async draft(slug: string): Promise<SourceDraft> {
      const { configured, access } = trusted(slug);
      const draft = draftOf(configured.name, withoutSecrets(configured.definition));
      // A URL alone is enough to sign in with.
      const isSignedIn = draft.auth === 'none' && (await access.summary()).kind === 'oauth';
      return isSignedIn ? { ...draft, auth: 'oauth' } : draft;
    },

    async test(submission: Submission): Promise<Trial> {
      const prepared = prepare(context, submission);
      if (submission.editing) trusted(submission.editing.slug);
      return tryOut(prepared);
    },

    async save(submission: Submission): Promise<string> {
      await cancelTest();
      config.reload();
      const prepared = prepare(context, submission);
      await store(prepared, endsSignIn(submission));
      return prepared.slug;
    },

    /** A source that was written out, not filled into a form. It passes the form's checks. */
    async add(name: string, given: Definition): Promise<string> {
      const draft = draftOf(name, given);
      checkDraft(draft);
      checkIsNotOwnGateway(given, config.home);
      const { definition, secrets } = separateSecrets(given);
      for (const [key, value] of secrets)
        if (isPlaceholder(value)) throw placeholderFailure(draft, key, value);
      const prepared = prepareNew(context, name, definition, secrets);
      await store(prepared);
      return prepared.slug;
    },

    async setEnabled(slug: string, enabled: boolean): Promise<void> {
      const [off, on] = [{ enabled: false }, {}];
      await changeSource(config, slug, enabled ? { before: off, after: on } : { before: on, after: off });
      await roster.retired();
    },

    async setLifecycle(slug: string, lifecycle: Lifecycle): Promise<void> {
      await changeSource(config, slug, { before: {}, after: { lifecycle } });
    },

    /** It is no longer told of the open project. */
    async keepToFolders(slug: string): Promise<void> {
      await changeSource(config, slug, { before: {}, after: { roots: false } });
    },

    async offerSandbox(submission: Submission): Promise<SandboxOffer> {
      if (submission.editing) trusted(submission.editing.slug);
      return (await import('./sandbox-editor.ts')).offerSandbox(context, submission);
    },

    /** Gives a confined source what it was refused. */
    allow: async (slug: string, denial: Denial) =>
      (await import('./sandbox-editor.ts')).allow(context, trusted(slug), denial),

    /** Also revokes its sign-in, and deletes its secrets, permissions, pins and guide. */
    async remove(slug: string): Promise<void> {
      const source = roster.find(slug);
      await removeSource(config, source.configured.slug);
      await roster.retired();
      if (config.current.sources.every(({ id }) => id !== source.configured.id))
        await forgetSource(context, guard, source);
    },

    /** Gives `${secret:NAME}`, or an unset `${NAME}`, a value for this source. */
    async setSecret(slug: string, name: string, value: string): Promise<void> {
      const source = trusted(slug);
      await writeSecret(keychain.drawer(source.configured.id), source.configured.definition, name, value);
      roster.credentialsChanged(source);
    },

    /** Accepts the issuer or the resource that a check has just refused, which must be the one that was shown. */
    async acceptOffer(slug: string, shown: Offer): Promise<void> {
      const { access, problem, configured } = trusted(slug);
      if (![access.problem, problem].some((each) => canonical(each?.offer) === canonical(shown)))
        throw new Failure({ code: 'invalid_field', message: 'The value has changed since it was shown.' });
      const { oauth } = configured.definition;
      const after = { oauth: { ...oauth, [shown.field]: shown.value } };
      await changeSource(config, slug, { before: { oauth }, after });
    },

    /** Replaces the token that the source sends, or gives it its first. */
    async setToken(slug: string, token: string): Promise<void> {
      const source = trusted(slug);
      const { id, definition } = source.configured;
      const given = credentialPlace(definition);
      // A key in the URL is the credential too, if there is no other.
      const inUrl = given
        ? undefined
        : referencesIn(definition.api ?? definition.url ?? '').find(({ kind }) => kind === 'secret');
      const place = given ?? { field: 'headers', name: 'Authorization', value: 'Bearer ' };
      const [scheme, credential] = splitScheme(place.value);
      const reference = inUrl ?? soleReference(credential);
      const secret = reference?.kind === 'secret' ? reference.name : 'TOKEN';
      if (place.field === 'headers' && !inUrl) checkHeaderValue(bareToken(token));
      await writeSecret(keychain.drawer(id), definition, secret, bareToken(token));
      if (reference?.kind !== 'secret') {
        const values = { ...definition[place.field], [place.name]: `${scheme}\${secret:${secret}}` };
        await changeSource(config, slug, {
          before: definition,
          after: { ...definition, [place.field]: values },
        });
      }
      // The field stays where it is, for the verdict.
      roster.credentialsChanged(
        source,
        source.problem?.remedy === 'enter_token' ? source.problem : undefined,
      );
    },
  };
}

/** A sign-in is for one address, and for one way of signing in. */
function endsSignIn({ draft, editing }: Submission): boolean {
  const terms = ({ url, auth, grant }: SourceDraft) => canonical([url.trim(), auth, grant]);
  return editing?.opened.auth === 'oauth' && terms(editing.opened) !== terms(draft);
}

function checkHeaderValue(token: string): void {
  const [odd] = /[^ -~]/u.exec(token) ?? [];
  if (odd === undefined) return;
  const message = `The token holds "${showInvisible(odd)}", which a header cannot carry. It may have been copied in part.`;
  throw new Failure({ code: 'invalid_secret', message });
}
