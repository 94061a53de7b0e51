import { unlessAborted } from '#shared/abort.ts';
import type { SentTool } from '#shared/chats/opening.ts';
import { Failure } from '#shared/failure.ts';
import { slugOf } from '#shared/sources/slug.ts';
import { clip, oneLine } from '#shared/text.ts';
import { budgetOf } from '../../context/budget.ts';
import { costOf, sentAs } from '../../context/opening/definitions.ts';
import { inHand } from '../../context/opening/in-hand.ts';
import { serverNoteOf, writeNotes } from '../../context/opening/notes.ts';
import { rankDescribed } from '../../meaning/ranking.ts';
import { aliasOf, refsAmong } from '../../scripts/refs.ts';
import type { Source } from '../../sources/source.ts';
import type { Finder } from '../../tools/finder.ts';
import type { FoundTool } from '../../tools/search.ts';
import { suggestion } from '../../tools/suggestion.ts';
import { factsOf, named } from '../stock.ts';
import { MAX_HITS, SEARCH_TOOLS, UNLISTED } from './definitions.ts';
import { ownTool } from './tool.ts';

const DEFAULT_HITS = 5;
const MAX_SKILLS = 3;
const SUMMARY_LENGTH = 120;
const HAVE_IT = 'You have its definition already.';

/** The result names the hits. The new definitions go beside it, and the history puts them where the model takes them. */
export const searchTools = ownTool(SEARCH_TOOLS, async (wanted, scene, call) => {
  const { reach, journal, stock, context } = scene;
  const hits = await unlessAborted(searchAmong(reach.finder, stock.sources, wanted), journal.signal);
  const own = [...stock.own, ...UNLISTED].find(({ name }) => name === wanted.query.trim());
  if (own && !hits.some(({ tool }) => tool.name === own.name))
    return `Found:\n- ${own.name}: ${stock.own.includes(own) ? HAVE_IT : `${own.description ?? ''} Call it with call_tool.`}`;
  // The skills that the model has been told of would be noise beside a tool that surely matches.
  const told = journal.transcript().entries.findLast((entry) => entry.kind === 'opened')?.opening
    .holds.guidance;
  const isSure = hits.some(({ isGuess }) => !isGuess);
  const unknown = stock.skills.filter(({ name }) => !wanted.source && !(isSure && told?.includes(name)));
  const ranking = rankDescribed(unknown, (skill) => skill, wanted.query, reach.byMeaning());
  const skills = (await unlessAborted(ranking, journal.signal)).ranked
    .slice(0, MAX_SKILLS)
    .map(
      ({ name, description }) =>
        `- The skill ${name}, for read_skill: ${clip(oneLine(description), SUMMARY_LENGTH)}`,
    );
  if (hits.length + skills.length === 0)
    return 'No tool matches. Try other words, the language of the source, or its name.';

  const budget = budgetOf(context);
  const hand = inHand(journal.transcript().entries);
  const refOf = refsAmong(reach.gate.roster.all.map(({ configured }) => configured.slug));
  const tools: SentTool[] = [];
  let room = budget.foundTools;
  const lines = hits.map((item) => {
    const line = `- ${labelOf(item.qualifiedName, refOf(item))}`;
    const tool = sentAs(named(item));
    if (hand.has(tool.name)) return `${line}: ${HAVE_IT}`;
    if (costOf(tool) <= room) {
      room -= costOf(tool);
      tools.push(tool);
      return line;
    }
    const way =
      costOf(tool) <= budget.foundTools
        ? 'a search for its name'
        : `tools.describe({ ref: "${refOf(item)}" }) in exec`;
    return `${line}: ${clip(oneLine(tool.description), SUMMARY_LENGTH)} [No room for its definition: ${way} gives it.]`;
  });

  const met = new Set([...hand.keys()].map((name) => stock.known.get(name)?.source));
  const newcomers = [...new Set(hits.map((item) => item.source))].filter((each) => !met.has(each));
  const notes = writeNotes(
    newcomers.map((each) => serverNoteOf(factsOf(reach.gate, each))),
    Math.min(budget.notes, budget.result),
  );
  journal.emit({ type: 'found', id: call.id, found: { tools, notes } });
  return {
    content: [{ type: 'text', text: ['Found:', ...lines, ...skills].join('\n') }],
    structuredContent: {
      tools: hits.map(({ source: { configured }, tool, qualifiedName }) => ({
        source: configured.name,
        name: tool.name,
        qualifiedName,
      })),
    },
  };
});

export async function searchAmong(
  finder: Finder,
  all: readonly Source[],
  { query, source: slug, limit: asked = DEFAULT_HITS }: ReturnType<typeof SEARCH_TOOLS.parse>,
): Promise<FoundTool[]> {
  const limit = Math.min(Math.max(1, asked), MAX_HITS);
  const sources = all.filter(({ configured }) => !slug || aliasOf(configured.slug) === aliasOf(slugOf(slug)));
  if (slug && sources.length === 0) {
    const slugs = all.map(({ configured }) => configured.slug);
    const message = `There is no source "${slug}" in this chat.`;
    throw new Failure({ code: 'unknown_source', message, detail: suggestion(slug, slugs) });
  }
  const ranked = await finder.search(sources, query, limit);
  // Whoever names a source and matches nothing in it is best served by what it does have.
  if (ranked.length === 0 && slug)
    return finder
      .list(sources)
      .slice(0, limit)
      .map((item) => ({ ...item, isGuess: false }));
  const exact = ranked.filter(({ tool, qualifiedName }) => [tool.name, qualifiedName].includes(query.trim()));
  return exact.length > 0 ? exact : ranked;
}

/**
 * Adds the ref only where the rule in the description of `exec` would not give it.
 * A small model that is shown one for each tool writes that in place of a call.
 */
function labelOf(qualifiedName: string, ref: string): string {
  const usual = qualifiedName.replaceAll('__', '.').replaceAll('-', '_');
  return ref === usual ? qualifiedName : `${qualifiedName} (in exec: ${ref})`;
}
