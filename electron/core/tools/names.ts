import { shortHash } from '#shared/text.ts';

const MAX_LENGTH = 63;
const LEGAL = /^[A-Za-z0-9_-]{1,63}$/;

interface Named {
  readonly slug: string;
  readonly name: string;
}

/**
 * The name under which a model sees each tool: `mcp__<slug>__<tool>` where that is legal and no other
 * tool's, and otherwise a cleaned one with a hash. The order of the tools never matters.
 */
export function qualifyNames<Item extends Named>(tools: readonly Item[]): Map<Item, string> {
  const plain = Map.groupBy(tools, ({ slug, name }) => `mcp__${slug}__${name}`);
  const names = new Map<Item, string>();
  for (const [name, [only, ...rivals]] of plain)
    if (only && rivals.length === 0 && LEGAL.test(name)) names.set(only, name);

  const taken = new Set(names.values());
  const identity = ({ slug, name }: Named) => `${slug}/${name}`;
  const rest = tools.filter((tool) => !names.has(tool)).sort((a, b) => (identity(a) < identity(b) ? -1 : 1));
  for (const tool of rest) {
    let salt = 0;
    while (taken.has(hashed(tool, salt))) salt++;
    taken.add(hashed(tool, salt));
    names.set(tool, hashed(tool, salt));
  }
  return names;
}

export function cleanName(name: string): string {
  return name.replace(/[^A-Za-z0-9_-]+/g, '_').slice(0, MAX_LENGTH) || '_';
}

function hashed({ slug, name }: Named, salt: number): string {
  const hash = shortHash(`${slug}/${name}${salt ? `/${salt}` : ''}`);
  // The tool's own name says more than its source's, so a long slug gives way first.
  const stem = `mcp__${slug.slice(0, 24)}__${cleanName(name)}`;
  return `${stem.slice(0, MAX_LENGTH - hash.length - 1)}_${hash}`;
}
