// The agent finds a published server and proposes it. The user fills in its form, of which the model sees nothing.
import { ignore, settlesWithin, unlessAborted } from '#shared/abort.ts';
import type { Call } from '#shared/chats/chat.ts';
import { explain, Failure } from '#shared/failure.ts';
import { factsOf } from '#shared/sources/install-words.ts';
import { slugOf } from '#shared/sources/slug.ts';
import { clip, count } from '#shared/text.ts';
import type { Source } from '../../sources/source.ts';
import { signInFor } from '../../tools/gate.ts';
import { callerFor } from '../caller.ts';
import { ADD_SOURCE } from './definitions.ts';
import { ownTool, type Scene } from './tool.ts';

const MAX_HITS = 8;
const SUMMARY_LENGTH = 160;
/** A first copy of the registry can take minutes, so the search makes do with what has come by then. */
const WAIT_MS = 15_000;

export const addSource = ownTool(ADD_SOURCE, ({ query, name }, scene, call) => {
  if (name) return propose(name, scene, call);
  if (query) return search(query, scene);
  throw new Failure({ code: 'invalid_arguments', message: 'add_source needs a "query" or a "name".' });
});

async function search(query: string, { reach, journal }: Scene): Promise<string> {
  const registry = await reach.registry();
  const wanted = { query, limit: MAX_HITS };
  await unlessAborted(settlesWithin(registry.search({ ...wanted, update: 'wait' }), WAIT_MS), journal.signal);
  const { hits, registry: state } = await unlessAborted(
    registry.search({ ...wanted, update: 'no' }),
    journal.signal,
  );
  const has = new Map(
    reach.gate.roster.all.map(({ configured }) => [configured.definition.installed?.name, configured.slug]),
  );
  const lines = hits.map((hit) => {
    const facts = [
      hit.isWellKnown && 'well known',
      factsOf(hit),
      has.has(hit.name) && `installed as ${has.get(hit.name)}`,
    ];
    return `- ${hit.name} (${facts.filter(Boolean).join(' · ')}): ${clip(hit.description, SUMMARY_LENGTH)}`;
  });
  return [
    hits.length > 0
      ? "Servers, in their publishers' own words:"
      : 'No server matches. Try the name of the product alone.',
    ...lines,
    state.isLoading && 'The registry is still loading, so there may be more.',
    state.problem && `The registry could not be read, so there may be more. ${state.problem.message}`,
    hits.length > 0 &&
      "To offer one, call add_source({ name }). Prefer one that is well known, or from the product's own maker. The user gets a form for its settings, so never ask for a password or a key.",
  ]
    .filter(Boolean)
    .join('\n');
}

async function propose(given: string, scene: Scene, call: Call): Promise<string> {
  const { reach, journal } = scene;
  const { askUser, chatId, gate } = reach;
  const { name, title = name } = (await (await reach.registry()).lookUp(given)).server;
  if (!askUser) {
    const message = `There is nobody to ask. The user can run: tributary install ${name}`;
    throw new Failure({ code: 'needs_approval', message });
  }
  const question = { kind: 'install', name } as const;
  const posted = { id: call.id, chatId, source: { slug: slugOf(title), name: title }, question };
  const { verdict, content } = await askUser(posted, journal.signal);
  if (verdict === 'deny')
    throw new Failure({ code: 'denied', message: `The user did not install ${title}.` });

  const source = await connected(gate.roster.find(String(content?.slug)), scene, call);
  const { slug } = source.configured;
  if (source.problem) return `It is installed as ${slug}, but is not connected. ${explain(source.problem)}`;
  return `It is connected as ${slug}, with ${count(source.listing?.tools.length ?? 0, 'tool')}. Go on with the task.`;
}

/** Waits for its first listing, and before that for the user to sign in or to decline. */
async function connected(source: Source, scene: Scene, call: Call): Promise<Source> {
  const { roster } = scene.reach.gate;
  const connect = () => unlessAborted(roster.current(source).connect().catch(ignore), scene.journal.signal);
  await connect();
  const { id, slug, name } = source.configured;
  const { status, problem } = source;
  const caller = callerFor(scene, { ...call, source: { id, slug, name } });
  if (
    status === 'needs_auth' &&
    problem &&
    roster.canAuthorize(problem) &&
    (await signInFor(roster, source, problem, caller))
  )
    await connect();
  return roster.current(source);
}
