// What one client may use. It is read afresh each time, so a change of the settings holds at once.
import { Failure } from '#shared/failure.ts';
import { RESERVED_SLUG, slugOf } from '#shared/sources/slug.ts';
import type { Config } from '../config/config.ts';
import { settingsFile } from '../config/layer.ts';
import { HELD_BACK } from '../config/settings.ts';
import type { Roster } from '../sources/roster.ts';
import type { Source } from '../sources/source.ts';

export type Terms = ReturnType<typeof termsOf>;

/** `only` is what `--source` names. It can narrow the settings, and never widens them. */
export function termsOf(name: string, only: readonly string[] | undefined, config: Config, roster: Roster) {
  /** Settings that have never been read may be ones that hold this client back. */
  const unread = () =>
    config.current.brokenFiles.find(
      ({ file }) => file === settingsFile(config.home) && !config.hasRead(file),
    );
  const settings = () => (unread() ? HELD_BACK : config.current.clientOf(name));

  function permits({ configured: { slug } }: Source): boolean {
    const lists = [settings().sources, only].filter((list) => list !== undefined);
    // The manual would cost every client tokens, so it is given only where it is named.
    if (lists.length === 0) return slug !== RESERVED_SLUG;
    return lists.every((list) => list.some((each) => each === slug || slugOf(each) === slug));
  }

  return {
    name,
    settings,
    /** It has one source, whose tools, prompts and resources keep their own names. */
    isBridge: only?.length === 1,
    mode: () => settings().mode,
    /** Also those that are disabled, or may not start for another reason. */
    permitted: () => roster.all.filter(permits),
    sources: () => roster.all.filter((source) => source.usable && permits(source)),
    excluded: () => roster.all.filter((source) => !permits(source)).map(({ configured }) => configured.id),

    /** Why it has no source, where that can hardly be what the user meant. */
    whyNothing(): string | undefined {
      const fault = config.current.clientFault(name);
      if (fault) return `${fault} Until that is fixed, this client has no sources.`;
      if (!only || roster.all.some(permits)) return undefined;
      return `${settingsFile(config.home)}: "clients.${name}.sources" leaves out ${only.join(', ')}.`;
    },

    /** Throws why the client is given nothing at all, if that is so. */
    check(): void {
      const broken = unread();
      if (broken) throw new Failure(broken.problem);
    },
  };
}
