// The manual in docs/, as a source. It is bundled at build time, so it is there offline and matches this version.
import { basename } from 'node:path';
import MiniSearch from 'minisearch';
import { z } from 'zod';
import { RESERVED_SLUG } from '#shared/sources/slug.ts';
import { clip } from '#shared/text.ts';
import { once } from '../system/once.ts';
import { normalizeTerm, splitTerms } from '../system/words.ts';
import { type BuiltIn, Declined, defineTool } from './tool.ts';

const FILES = import.meta.glob<string>('../../../docs/*.md', { query: '?raw', import: 'default' });
const MAX_RESULTS = 3;
const MAX_SECTION_LENGTH = 3000;

export function docsSource(): BuiltIn {
  const pages = new Map(
    Object.entries(FILES).map(([path, load]) => [basename(path, '.md'), () => load().then(unpadded)]),
  );
  const names = [...pages.keys()].join(', ');
  const index = once(async () =>
    indexOf(await Promise.all([...pages].map(async ([page, load]) => [page, await load()] as const))),
  );

  const search = defineTool('search_docs', {
    description:
      "Searches Tributary's own manual. Use it for questions about this app: its sources, sign-in, config, permissions, models, commands and error messages.",
    readOnly: true,
    input: { query: z.string().describe('A question, a few words, or an error code') },
    run: async ({ query }) => {
      const found = (await index())(query).slice(0, MAX_RESULTS);
      const excerpts = found.map(
        ({ page, text }) => `From the page "${page}":\n\n${clip(text.trim(), MAX_SECTION_LENGTH)}`,
      );
      return excerpts.join('\n\n---\n\n') || `Nothing matches. The pages are: ${names}.`;
    },
  });
  const read = defineTool('read_doc', {
    description: `Reads one page of Tributary's manual: ${names}.`,
    readOnly: true,
    input: { page: z.string() },
    run: ({ page }) => {
      const load = pages.get(basename(page.toLowerCase().replace(/#.*/, ''), '.md'));
      if (!load) throw new Declined(`There is no page "${page}". The pages are: ${names}.`);
      return load();
    },
  });
  return { name: RESERVED_SLUG, tools: [search, read] };
}

/** The padding that aligns a table would only cost tokens. */
function unpadded(text: string): string {
  return text.replace(/ {2,}\|/g, ' |').replace(/-{4,}/g, '---');
}

function indexOf(pages: readonly (readonly [page: string, text: string])[]) {
  const sections = pages
    .flatMap(([page, whole]) =>
      whole.split(/^(?=## )/m).map((text) => ({ page, heading: text.split('\n', 1).join(), text })),
    )
    .filter(({ heading, text }) => text.trim() !== heading.trim())
    .map((section, id) => ({ ...section, id }));
  const index = new MiniSearch({
    fields: ['page', 'heading', 'text'],
    tokenize: splitTerms,
    processTerm: normalizeTerm,
    searchOptions: { boost: { heading: 3, page: 2 }, prefix: true, fuzzy: 0.15 },
  });
  index.addAll(sections);
  return (query: string) =>
    index.search(query.slice(0, 500)).flatMap(({ id }) => sections[id as number] ?? []);
}
