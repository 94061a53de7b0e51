import { Failure } from '#shared/failure.ts';
import { slugOf } from '#shared/slug.ts';
import { clip, oneLine } from '#shared/text.ts';
import { budgetOf } from '../../context/budget.ts';
import { costOf } from '../../context/opening/found-tools.ts';
import { serverNoteOf, writeNotes } from '../../context/opening/notes.ts';
import { aliasOf, refsAmong } from '../../sandbox/refs.ts';
import { wordingOf } from '../../tools/catalog.ts';
import { suggestion } from '../../tools/suggestion.ts';
import { MAX_HITS, SEARCH_TOOLS } from './definitions.ts';
import { ownTool } from './tool.ts';

const DEFAULT_HITS = 5;
const SUMMARY_LENGTH = 120;
const HEADING = 'These are now among your tools. Call the one that you need:';

/** The definitions are not in the result: the next request has them among its tools. */
export const searchTools = ownTool(
  SEARCH_TOOLS,
  async ({ query, limit = DEFAULT_HITS, source }, { reach, offer }) => {
    const { finder, gate } = reach;
    const sources = offer.sources.filter(
      ({ configured }) => !source || aliasOf(configured.slug) === aliasOf(slugOf(source)),
    );
    if (source && sources.length === 0) {
      const slugs = offer.sources.map(({ configured }) => configured.slug);
      const message = `There is no source "${source}" in this chat.`;
      throw new Failure({ code: 'unknown_source', message, detail: suggestion(source, slugs) });
    }
    const most = Math.min(Math.max(1, limit), MAX_HITS);
    const ranked = await finder.search(sources, query, most);
    // Whoever names a source and matches nothing in it is best served by what it does have.
    const hits = ranked.length === 0 && source ? finder.list(sources).slice(0, most) : ranked;
    if (hits.length === 0)
      return 'No tool matches. Try other words, the language of the source, or its name.';

    const budget = budgetOf(offer.settings);
    const refOf = refsAmong(gate.pool.all.map(({ configured }) => configured.slug));
    let room = budget.foundTools;
    const lines = hits.map((item) => {
      const fits = costOf(item) <= room;
      if (fits) room -= costOf(item);
      const summary = clip(oneLine(wordingOf(item).description ?? ''), SUMMARY_LENGTH);
      const remark = fits ? '' : ' [No room for its definition: in exec, tools.describe({ ref }) gives it.]';
      return `- ${labelOf(item.qualifiedName, refOf(item))}: ${summary}${remark}`;
    });
    const met = new Set(offer.shown.map((item) => item.source));
    const newcomers = [...new Set(hits.map((item) => item.source))].filter((each) => !met.has(each));
    const notes = writeNotes(newcomers.map(serverNoteOf), Math.min(budget.notes, budget.result));

    return {
      content: [{ type: 'text', text: [HEADING, ...lines, ...notes].join('\n') }],
      structuredContent: {
        tools: hits.map(({ source: { configured }, tool, qualifiedName }) => ({
          source: configured.name,
          name: tool.name,
          qualifiedName,
        })),
      },
    };
  },
);

/**
 * Adds the ref only where the rule in the description of `exec` would not give it.
 * A small model that is shown one for each tool writes that in place of a call.
 */
function labelOf(qualifiedName: string, ref: string): string {
  const usual = qualifiedName.replaceAll('__', '.').replaceAll('-', '_');
  return ref === usual ? qualifiedName : `${qualifiedName} (in exec: ${ref})`;
}
