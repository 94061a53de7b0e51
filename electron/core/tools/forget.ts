import type { Guard } from '../permissions/guard.ts';
import type { SourceContext } from '../sources/context.ts';
import type { Source } from '../sources/source.ts';

/** For a source that has ended: revokes its sign-in, and deletes its secrets, permissions, pins and guide. */
export async function forgetSource(
  { listings, keychain }: SourceContext,
  guard: Guard,
  { configured, access }: Source,
): Promise<void> {
  listings.delete(configured.id);
  guard.forget(configured);
  await access.signOut();
  await keychain.drawer(configured.id).empty();
}
