import { shortHash } from '#shared/text.ts';

const MAX_LENGTH = 63;
const LEGAL = /^[A-Za-z0-9_-]+$/;
/** The tool's own name says more than its source's, so a slug gives way first, down to `slugLength`. */
const FOR_MODELS = { prefix: 'mcp__', length: MAX_LENGTH, slugLength: 24 };

interface Named {
  readonly slug: string;
  readonly name: string;
}

/**
 * The name under which a model sees each tool: `mcp__<slug>__<tool>` where that is legal and no other
 * tool's, and otherwise a cleaned one with a hash. The order of the tools never matters.
 */
export function qualifyNames<Item extends Named>(
  tools: readonly Item[],
  naming = FOR_MODELS,
): Map<Item, string> {
  const plain = Map.groupBy(tools, ({ slug, name }) => `${naming.prefix}${slug}__${name}`);
  const names = new Map<Item, string>();
  for (const [name, [only, ...rivals]] of plain)
    if (only && rivals.length === 0 && LEGAL.test(name) && name.length <= naming.length)
      names.set(only, name);

  const taken = new Set(names.values());
  const identity = ({ slug, name }: Named) => `${slug}/${name}`;
  const rest = tools.filter((tool) => !names.has(tool)).sort((a, b) => (identity(a) < identity(b) ? -1 : 1));
  for (const tool of rest) {
    let name = hashed(tool, 0, naming);
    for (let salt = 1; taken.has(name); salt++) name = hashed(tool, salt, naming);
    taken.add(name);
    names.set(tool, name);
  }
  return names;
}

export function cleanName(name: string): string {
  return name.replace(/[^A-Za-z0-9_-]+/g, '_').slice(0, MAX_LENGTH) || '_';
}

function hashed(
  { slug, name }: Named,
  salt: number,
  { prefix, length, slugLength }: typeof FOR_MODELS,
): string {
  const hash = shortHash(`${slug}/${name}${salt ? `/${salt}` : ''}`);
  const stem = `${prefix}${slug.slice(0, slugLength)}__${cleanName(name)}`;
  return `${stem.slice(0, length - hash.length - 1)}_${hash}`;
}
