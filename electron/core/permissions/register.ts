// Which server each name stood for when it was last seen. The home has one register, and so has each project.
import { join } from 'node:path';
import { z } from 'zod';
import { canonical } from '#shared/json.ts';
import type { Scope } from '../config/layer.ts';
import { readText, stampOf, writeText } from '../system/files.ts';
import { identitySchema } from './identity.ts';

const knownSchema = z.object({
  slug: z.string(),
  /** The file that defined it, and its server. Rules that were written ahead of their source have neither. */
  file: z.string().optional(),
  server: identitySchema.optional(),
  formerly: z.array(z.string()).optional(),
  /** Set while no file defines it: the sources that it may have become. */
  heirs: z.array(z.string()).optional(),
  /** Set while it has rules that were made for another server: that server, and the patterns added since. */
  inherited: z.object({ from: identitySchema, confirmed: z.array(z.string()) }).optional(),
});

export type Known = Readonly<z.infer<typeof knownSchema>>;

type Names = ReturnType<typeof namesOf>;

/** A search looks up every source, so neither name is found by going through the list. The first entry counts. */
function namesOf(all: readonly Known[]) {
  const lastFirst = all.toReversed();
  return {
    all,
    bySlug: new Map(lastFirst.map((known) => [known.slug, known])),
    byFormerSlug: new Map(lastFirst.flatMap((known) => (known.formerly ?? []).map((slug) => [slug, known]))),
  };
}

export function createRegister(home: string) {
  const parsed = new Map<string, { stamp: string; names: Names }>();

  const folders = { home: join(home, 'sources'), script: join(home, 'registered') };

  /** Where the scope's sources have their folders. */
  const folderOf = (scope: Scope) =>
    scope.kind === 'project' ? join(home, 'projects', scope.id, 'sources') : folders[scope.kind];
  const fileOf = (scope: Scope) => join(folderOf(scope), 'known.json');

  /** One that is missing or damaged starts again from the sources as they are. */
  function read(scope: Scope): Names {
    const file = fileOf(scope);
    const stamp = stampOf(file);
    const last = parsed.get(file);
    if (last?.stamp === stamp) return last.names;
    try {
      const names = namesOf(z.array(knownSchema).parse(JSON.parse(readText(file) ?? '[]')));
      parsed.set(file, { stamp, names });
      return names;
    } catch {
      return namesOf([]);
    }
  }

  const all = (scope: Scope) => read(scope).all;

  function replace(scope: Scope, known: readonly Known[]): void {
    if (canonical(known) === canonical(all(scope))) return;
    writeText(fileOf(scope), `${JSON.stringify(known)}\n`);
    parsed.delete(fileOf(scope));
  }

  return {
    folderOf,
    read,
    all,
    replace,
    get: (scope: Scope, slug: string) => read(scope).bySlug.get(slug),

    /** Without `fields`, the name is forgotten. */
    update(scope: Scope, slug: string, fields: Partial<Known> | undefined): void {
      replace(
        scope,
        all(scope).flatMap((known) => (known.slug !== slug ? known : fields ? { ...known, ...fields } : [])),
      );
    },
  };
}
