// What a model is told before the chat: its job, the sources and their tools.
import type { ModelSettings } from '#shared/settings.ts';
import type { Mode } from '#shared/tool.ts';
import type { Entry } from '#shared/transcript.ts';
import { budgetOf } from '../context/budget.ts';
import { definitionOf, type Opening } from '../context/opening/definitions.ts';
import { allFit, foundTools } from '../context/opening/found-tools.ts';
import { indexOf, instructionsFor } from '../context/opening/instructions.ts';
import { guideOf, serverNoteOf, writeNotes } from '../context/opening/notes.ts';
import type { Source } from '../sources/source.ts';
import { catalogOf, type CatalogTool, visibleIn, wordingOf } from '../tools/catalog.ts';
import type { Gate } from '../tools/gate.ts';
import { resourcesAllowed } from '../tools/resources.ts';
import { EXEC, READ_RESULT, SEARCH_TOOLS } from './own/definitions.ts';
import { LIST_RESOURCES, READ_RESOURCE } from './own/resource-definitions.ts';

export interface Offer extends Opening {
  /** Those that the offer was made for. */
  readonly settings: ModelSettings;
  /** Also those that are not on offer: one can still be called, or is refused with the reason. */
  readonly known: ReadonlyMap<string, CatalogTool>;
  /** The sources in the chat, all of their tools, and those of them that are on offer. */
  readonly sources: readonly Source[];
  readonly available: readonly CatalogTool[];
  readonly shown: readonly CatalogTool[];
  readonly searching: boolean;
  /** The sources whose resources it can read. */
  readonly libraries: readonly Source[];
}

export interface Setting {
  readonly settings: ModelSettings;
  readonly mode: Mode;
  readonly project: string | undefined;
  readonly excluded: readonly string[];
  readonly entries: readonly Entry[];
}

export function makeOffer(
  { pool, guard }: Gate,
  { settings, mode, project, excluded, entries }: Setting,
): Offer {
  const budget = budgetOf(settings);
  const sources = pool.reachable(excluded);
  const known = catalogOf(pool.all, guard).filter(({ source }) => source.usable);
  const available = visibleIn(known).filter(({ source }) => !excluded.includes(source.configured.slug));

  const libraries = sources.filter(
    (source) => source.listing?.offers?.resources && resourcesAllowed({ guard }, source),
  );
  const always = [EXEC, READ_RESULT, ...(libraries.length > 0 ? [LIST_RESOURCES, READ_RESOURCE] : [])];
  const count = budget.maxTools - always.length;
  const searching = !allFit(available, { tokens: budget.allTools, count });
  const own = searching ? [SEARCH_TOOLS, ...always] : always;
  const shown = searching
    ? foundTools(entries, available, { tokens: budget.foundTools, count: count - 1 })
    : available;

  // While the model searches, a server's instructions come with the first of its tools that is found.
  const notes = [
    ...sources.map((source) => guideOf(source, guard)),
    ...(searching ? [] : sources.map(serverNoteOf)),
  ];
  return {
    settings,
    instructions: instructionsFor({
      mode,
      project,
      searching,
      index: indexOf(sources, searching ? available : [], budget.index),
      notes: writeNotes(notes, budget.notes),
    }),
    tools: new Map([
      ...own.map((tool) => [tool.name, definitionOf(tool)] as const),
      ...shown.map((item) => [item.qualifiedName, definitionOf(wordingOf(item))] as const),
    ]),
    known: new Map(known.map((item) => [item.qualifiedName, item])),
    sources,
    libraries,
    available,
    shown,
    searching,
  };
}
