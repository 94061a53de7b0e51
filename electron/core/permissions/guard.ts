import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { dequal } from 'dequal/lite';
import { ignore } from '#shared/abort.ts';
import { Failure, toProblem } from '#shared/failure.ts';
import type { ServerSkill } from '#shared/protocol/skill.ts';
import type { Tool } from '#shared/protocol/tool.ts';
import type { Definition } from '#shared/sources/definition.ts';
import { RULE_LISTS, type RuleList } from '#shared/sources/permissions.ts';
import type { SourceDetail } from '#shared/sources/source.ts';
import { appendItem, removeItems, setValue } from '../config/jsonc/jsonc-edit.ts';
import { privateFolder } from '../config/layer.ts';
import { isPinned, sourceId, type SourceSpec } from '../config/merge.ts';
import { asPin, type PinStore } from '../storage/pin-store.ts';
import { readText, rewriteText, withLock, writeText } from '../system/files.ts';
import { escapeRegex, namesMatching } from '../system/patterns.ts';
import { globOf, isGlobOf, readingsOf } from './globs.ts';
import { identityOf, UNKNOWN } from './identity.ts';
import { acceptedHint, changesIn, compareWithPins, type Pinned } from './pins.ts';
import type { Standing } from './policy.ts';
import { createRegister } from './register.ts';
import { brokenRules, parseRules, type Past, PERMITTING, type Rules } from './rules.ts';

export interface Reviewed extends Pinned {
  readonly standing: Standing;
  /** Whether the server's word that sending it twice is harmless can be taken. */
  readonly repeatable: boolean;
}

/** A source, as far as permissions are concerned. */
export interface Guarded {
  readonly configured: SourceSpec;
  readonly listing: { readonly tools: readonly Tool[]; readonly skills?: readonly ServerSkill[] } | undefined;
}

type Place = Pick<SourceSpec, 'id' | 'scope' | 'slug'>;

/** What chats hold about a source. */
interface InChats {
  readonly move: (from: Place, to: Place) => Promise<void>;
  readonly revokeAll: (sourceId: string, tool?: string) => Promise<void>;
}

export type Guard = ReturnType<typeof createGuard>;

/** The rule that covers one tool and no other. */
export function exactRule(list: RuleList, tool: string): string {
  return list === 'allowedMcpPatterns' ? `^${escapeRegex(tool)}$` : globOf(tool);
}

export function review(pinned: readonly Pinned[], rules: Rules, sensitive: readonly string[]): Reviewed[] {
  const names = pinned.map(({ tool }) => tool.name);
  // Where that cannot be told in time, every tool asks.
  const asking = namesMatching(sensitive, names, { read: readingsOf }) ?? new Set(names);
  return pinned.map((item) => {
    const { name } = item.tool;
    const hinted = (hint: Parameters<typeof acceptedHint>[1]) => rules.trustHints && acceptedHint(item, hint);
    const standing: Standing = {
      unreadable: rules.problem !== undefined,
      blocked: rules.find('blockedTools', name) !== undefined,
      sensitive: asking.has(name),
      changed: item.state === 'changed',
      safe: rules.find('allowedMcpPatterns', name)
        ? 'safe_pattern'
        : hinted('readOnlyHint')
          ? 'safe_hint'
          : undefined,
      alwaysAllowed: rules.find('alwaysAllow', name) !== undefined,
    };
    return { ...item, standing, repeatable: hinted('readOnlyHint') || hinted('idempotentHint') };
  });
}

/** Keeps what the user has decided about each source. It is read afresh for every call, so an edit holds at once. */
export function createGuard(home: string, pins: PinStore, inChats: InChats, onChange: () => void) {
  const parsed = new Map<string, { text: string; past: Past; rules: Rules }>();
  const register = createRegister(home);
  const reviews = new WeakMap<
    object,
    { inputs: readonly unknown[]; tools: Reviewed[]; acceptedUnder?: Rules }
  >();

  const folderOf = ({ scope, slug }: Place) =>
    join(register.folderOf(scope), scope.kind === 'script' ? scope.id : slug);
  const rulesFile = (source: Place) => join(folderOf(source), 'permissions.json');
  const guideFile = (source: Place) => join(folderOf(source), 'guide.md');

  const hasFolder = (place: Place) => existsSync(folderOf(place));
  const isTaken = (place: Place) => register.get(place.scope, place.slug) !== undefined || hasFolder(place);

  function pastOf({ scope, slug }: Place, names = register.read(scope)): Past {
    const known = names.bySlug.get(slug);
    return { formerly: known?.formerly, confirmed: known?.inherited?.confirmed };
  }

  /** A command that is still running knows a source by the name that it had at the start. */
  function underItsName(source: Place, names = register.read(source.scope)): Place {
    const renamed = names.byFormerSlug.get(source.slug);
    return renamed && !isTaken(source) ? { ...source, slug: renamed.slug } : source;
  }

  function rulesOf(given: Place): Rules {
    const names = register.read(given.scope);
    const source = underItsName(given, names);
    const file = rulesFile(source);
    try {
      const [text, past] = [readText(file) ?? '', pastOf(source, names)];
      const known = parsed.get(file);
      if (known?.text === text && dequal(known.past, past)) return known.rules;
      const rules = parseRules(text, file, source.slug, past);
      parsed.set(file, { text, past, rules });
      return rules;
    } catch (error) {
      return brokenRules(error);
    }
  }

  function toolsOf({ configured, listing }: Guarded): Reviewed[] {
    if (!listing) return [];
    const rules = rulesOf(configured);
    const known = reviews.get(listing);
    // Tools that the user has accepted, under rules that still stand, need no news from another process.
    const readPins = known?.acceptedUnder === rules ? pins.lastKnown : pins.get;
    const pinned = isPinned(configured) ? readPins(configured.id) : undefined;
    const sensitive = configured.definition.sensitive_tools;
    const inputs = [rules, pinned, sensitive];
    if (known?.inputs.every((input, index) => input === inputs[index])) return known.tools;
    const tools = review(compareWithPins(listing.tools, pinned), rules, sensitive ?? []);
    const isAccepted = tools.every(({ state }) => state === 'same');
    reviews.set(listing, { inputs, tools, acceptedUnder: isAccepted ? rules : undefined });
    return tools;
  }

  /** In the order in which they are listed. */
  function skillsOf({ configured, listing }: Guarded): Pinned[] {
    return listing?.skills?.length ? compareWithPins(listing.skills.map(asPin), pins.get(configured.id)) : [];
  }

  const pinnedOf = (source: Guarded): Pinned[] => [...toolsOf(source), ...skillsOf(source)];

  /**
   * `check` sees the rules as they would be, and can throw to leave the file as it is. `confirms` is a pattern that
   * the user has now chosen for this very server.
   */
  function edit(
    given: Place,
    change: (text: string, rules: Rules) => string,
    { check, confirms }: { check?: (rules: Rules) => void; confirms?: string } = {},
  ): Promise<void> {
    return withLock(home, 'permissions', () => {
      const source = underItsName(given);
      const { scope, slug } = source;
      const file = rulesFile(source);
      const text = readText(file) ?? '';
      const { formerly, inherited } = register.get(scope, slug) ?? {};
      const confirmed = inherited?.confirmed.concat(confirms ?? []);
      const edited = change(text, parseRules(text, file, slug, pastOf(source)));
      const rules = parseRules(edited, file, slug, { formerly, confirmed });
      check?.(rules);
      if (edited !== text) rewriteText(file, edited);
      if (inherited && confirmed)
        register.update(scope, slug, {
          inherited: rules.held.length > 0 ? { ...inherited, confirmed } : undefined,
        });
      onChange();
    });
  }

  const without = (text: string, rules: Rules, list: RuleList, unwanted: (pattern: string) => boolean) =>
    removeItems(text, list, (index) => unwanted(rules.lists[list][index]?.pattern ?? ''));

  /** For a source that gets another slug, in a form or by hand. */
  function move(from: Place, to: Place): void {
    const { scope } = from;
    // If the old name is free, another process has seen the rename first.
    if (isTaken(from) && register.get(scope, to.slug)?.server) setAside(to);
    pins.move(from.id, to.id);
    inChats.move(from, to).catch(ignore);
    // A folder that is still there is one that the user has made for the new name.
    if (hasFolder(from) && !hasFolder(to)) renameSync(folderOf(from), folderOf(to));
    const [own, next] = [privateFolder(home, from.id), privateFolder(home, to.id)];
    if (existsSync(own) && !existsSync(next)) renameSync(own, next);

    const known = register.get(scope, from.slug);
    if (!known) return;
    const formerly = [...new Set([...(known.formerly ?? []), from.slug])];
    register.replace(scope, [
      ...register.all(scope).filter(({ slug }) => slug !== from.slug && slug !== to.slug),
      { ...known, slug: to.slug, formerly },
      ...(hasFolder(from) ? [{ slug: from.slug, server: UNKNOWN, heirs: [to.slug] }] : []),
    ]);
  }

  /** What an earlier source left under a name is kept, under one that no source can have. */
  function setAside(place: Place, count = 1): void {
    const slug = `${place.slug}.${count}`;
    const aside = { id: sourceId(place.scope, slug), scope: place.scope, slug };
    if (isTaken(aside)) setAside(place, count + 1);
    else move(place, aside);
  }

  const revokeGrants = ({ id }: Place) => void inChats.revokeAll(id).catch(ignore);

  return {
    register,
    /** Whether a server has ever listed its tools under this name. */
    wasUsed: ({ id }: Place) => pins.has(id),
    rulesFile,
    rulesOf,
    toolsOf,
    skillsOf,
    pinnedOf,
    move,
    /** For a script's server that is about to be written into the config. */
    adopt(from: Place, to: Place & { readonly definition: Definition }): void {
      if (isTaken(to)) setAside(to);
      mkdirSync(register.folderOf(to.scope), { recursive: true });
      move(from, to);
      register.update(to.scope, to.slug, { server: identityOf(to.definition) });
    },
    revokeGrants,
    /** Takes a new definition to be of the server that the name already stood for. */
    recognize: ({ scope, slug }: Omit<Place, 'id'>, definition: Definition) =>
      register.update(scope, slug, { server: identityOf(definition) }),

    addRule: (source: Place, list: RuleList, pattern: string) =>
      edit(
        source,
        (text, rules) =>
          rules.lists[list].some((rule) => rule.pattern === pattern) ? text : appendItem(text, list, pattern),
        { confirms: list === 'blockedTools' ? undefined : pattern },
      ),
    removeRule: (source: Place, list: RuleList, pattern: string) =>
      edit(source, (text, rules) => without(text, rules, list, (each) => each === pattern)),
    setTrustHints: (source: Place, trust: boolean) =>
      edit(source, (text) => setValue(text, ['trustHints'], trust ? undefined : false)),

    /** Marks these as safe, and records that the user has been asked. */
    settleSuggestion: (source: Place, safe: readonly string[]) =>
      edit(source, (text) =>
        safe.reduce(
          (sofar, tool) => appendItem(sofar, 'allowedMcpPatterns', exactRule('allowedMcpPatterns', tool)),
          setValue(text, ['suggestSafe'], false),
        ),
      ),

    /** Takes a tool's own rules out of every list, and puts one into `list`. No chat's grant outranks that. */
    moveTool: (source: Place, tool: string, list: RuleList | undefined, check: (rules: Rules) => void) =>
      edit(
        source,
        (text, rules) => {
          const isOwn = (each: RuleList) => (pattern: string) =>
            each === 'allowedMcpPatterns' ? pattern === exactRule(each, tool) : isGlobOf(tool, pattern);
          const cleared = RULE_LISTS.reduce((sofar, each) => without(sofar, rules, each, isOwn(each)), text);
          return list ? appendItem(cleared, list, exactRule(list, tool)) : cleared;
        },
        { check, confirms: list && exactRule(list, tool) },
      ).then(() => inChats.revokeAll(source.id, tool)),

    /** Keeps or removes the rules that were made for another server of this name. */
    async settle(source: Place, keep: boolean): Promise<void> {
      if (keep) register.update(source.scope, source.slug, { inherited: undefined });
      await edit(source, (text, rules) =>
        PERMITTING.reduce(
          (sofar, list) => without(sofar, rules, list, (each) => rules.held.includes(each)),
          text,
        ),
      );
    },

    /** Pins the tools as they are now, provided that the changes are still the ones that `digest` names. */
    async accept(source: Guarded, digest: string): Promise<void> {
      const tools = pinnedOf(source);
      if (changesIn(tools).digest !== digest) {
        throw new Failure({
          code: 'tool_changed',
          message: 'The tools have just changed again. Review them once more.',
        });
      }
      await pins.accept(
        source.configured.id,
        tools.filter(({ state }) => state !== 'same').map(({ tool }) => tool),
      );
      onChange();
    },

    /** One that cannot be read is empty, and says why. */
    guide(source: Place): SourceDetail['guide'] {
      try {
        return { text: readText(guideFile(source)) ?? '' };
      } catch (error) {
        return { text: '', problem: toProblem(error) };
      }
    },
    saveGuide(source: Place, text: string): void {
      writeText(guideFile(source), text);
      onChange();
    },

    forget(source: Place): void {
      pins.delete(source.id);
      revokeGrants(source);
      register.update(source.scope, source.slug, undefined);
      rmSync(folderOf(source), { recursive: true, force: true });
    },
  };
}
