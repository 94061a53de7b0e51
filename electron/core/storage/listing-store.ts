import { z } from 'zod';
import { listsSchema } from '#shared/protocol/resource.ts';
import { serverSkillSchema } from '#shared/protocol/skill.ts';
import { toolSchema } from '#shared/protocol/tool.ts';
import type { Database } from './database.ts';

const listingSchema = z.object({
  tools: z.array(toolSchema),
  skills: z.array(serverSkillSchema).optional(),
  instructions: z.string().optional(),
  offers: z.object({ resources: z.boolean(), prompts: z.boolean() }).optional(),
  warnings: z.array(z.string()),
  listedAt: z.number(),
  /** Which handshake worked, so that the next start need not find out again. */
  era: z.enum(['legacy', 'modern', 'headers']).optional(),
});

const cachedSchema = listingSchema.extend({ lists: listsSchema.optional() });

/** What a source last said of itself. */
export type Listing = Readonly<z.infer<typeof listingSchema>>;
type Cached = Readonly<z.infer<typeof cachedSchema>>;
export type ListingStore = ReturnType<typeof createListingStore>;

/** A cache: a listing is good only for the launch settings, named by `fingerprint`, that produced it. */
export function createListingStore(db: Database) {
  return {
    get(sourceId: string, fingerprint: string): Cached | undefined {
      try {
        const row = db
          .prepare('SELECT listing FROM listings WHERE source_id = ? AND fingerprint = ?')
          .get(sourceId, fingerprint);
        return row && cachedSchema.parse(JSON.parse(String(row.listing)));
      } catch {
        // The server will say it again.
        return undefined;
      }
    },

    put(sourceId: string, fingerprint: string, listing: Cached): void {
      db.writeSometime(() =>
        db
          .prepare('REPLACE INTO listings VALUES (?, ?, ?)')
          .run(sourceId, fingerprint, JSON.stringify(listing)),
      );
    },

    delete(sourceId: string): void {
      db.writeSometime(() => db.prepare('DELETE FROM listings WHERE source_id = ?').run(sourceId));
    },
  };
}
