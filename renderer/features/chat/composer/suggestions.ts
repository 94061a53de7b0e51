// What the composer offers after `/` at the start of a message, and after `@` anywhere in it.
import { useState } from 'react';
import { isLeftOut } from '#shared/chats/left-out.ts';
import { explain, toProblem } from '#shared/failure.ts';
import type { SourceSummary } from '#shared/sources/source.ts';
import { matches } from '#shared/text.ts';
import { request, requestUntil, useLoaded } from '../../../base/api.ts';
import { promptBlank, templateBlank } from '../../resources/blanks.ts';
import { addToDraft } from '../../resources/draft-dialog.tsx';
import { canList, listKey } from '../../resources/lists.ts';
import { useWorkspace } from '../../workspace/store.ts';
import { attachResource, loadIntoDraft } from './drafts.ts';

const MAX_SHOWN = 50;
/** One slow source must not hold up the others' suggestions. */
const PATIENCE_MS = 3000;

export interface Suggestion {
  readonly label: string;
  readonly source?: string;
  readonly detail?: string;
  /** The words after a command are for it. Otherwise they stay in the message. */
  readonly takesWords?: boolean;
  readonly choose: (words: string) => unknown;
}

/** `from` and `to` are where the sign and its query stand in the text. */
export interface Trigger {
  readonly sign: string;
  readonly query: string;
  /** What follows a command's name. */
  readonly words: string;
  readonly from: number;
  readonly to: number;
}

export function triggerIn(text: string, caret: number): Trigger | undefined {
  const [command, name = ''] = /^\s*\/([^\s/]{0,200})(?:(?<=\/mcp) list\s*$)?(?:\s+|$)/.exec(text) ?? [];
  if (command) return { sign: '/', query: name, words: text.slice(command.length), from: 0, to: text.length };
  const [, query] =
    /(?:^|\s)@((?:\S(?:(?!\s@).)*)?)$/.exec(text.slice(Math.max(0, caret - 200), caret)) ?? [];
  if (query === undefined) return undefined;
  return { sign: '@', query, words: '', from: caret - query.length - 1, to: caret };
}

interface Setting {
  readonly draftKey: string;
  readonly excluded: readonly string[];
  readonly commands: readonly Suggestion[];
}

/** `problems` are the lists that could not be had. */
export function useSuggestions(trigger: Trigger | undefined, { draftKey, excluded, commands }: Setting) {
  const { sign, query = '', words = '' } = trigger ?? {};
  const what = sign === '/' ? 'prompts' : 'resources';
  // One that is asleep with no lists kept is woken for them, once.
  const hasList = (source: SourceSummary) =>
    canList(source, what) || (source.status === 'asleep' && source.offers[what]);
  const sources = useWorkspace((workspace) => workspace.sources).filter(
    (source) => sign && !isLeftOut(excluded, source) && hasList(source),
  );
  const key = JSON.stringify([sign, draftKey, sources.map(listKey)]);
  const [arrivals, setArrivals] = useState(0);
  const { value } = useLoaded(key + String(arrivals), async () => {
    const problems: string[] = [];
    const lists = sources.map(async (source) => {
      const list = (sign === '/' ? promptsOf : resourcesOf)(source, draftKey);
      try {
        const inTime = await Promise.race([
          list,
          new Promise<undefined>((wake) => setTimeout(wake, PATIENCE_MS)),
        ]);
        if (inTime) return inTime;
        problems.push(`${source.name} has not answered yet.`);
        list.then(
          () => setArrivals((count) => count + 1),
          () => undefined,
        );
      } catch (error) {
        problems.push(`${source.name}: ${explain(toProblem(error))}`);
      }
      return [];
    });
    const skills = sign === '/' ? [skillsOf(draftKey, excluded)] : [];
    return { sign, offered: (await Promise.all([...skills, ...lists])).flat(), problems };
  });

  const loaded = value?.sign === sign ? value : undefined;
  const starts = ({ label }: Suggestion) =>
    label.toLowerCase().replace(/^\//, '').startsWith(query.toLowerCase());
  const fits = ({ label, source, detail }: Suggestion) => {
    if (words !== '') return label === `/${query}`;
    // Past a space, the words may be the message's own, so they have to stand in the name as they are.
    if (/\s/.test(query)) return label.toLowerCase().includes(query.toLowerCase());
    return matches(query, label, source, sign === '@' ? detail : '');
  };
  const matching = [...(sign === '/' ? commands.filter(starts) : []), ...(loaded?.offered ?? [])].filter(
    fits,
  );
  const items = [...new Set([...matching.filter(starts), ...matching])].slice(0, MAX_SHOWN);
  return { items, isLoading: !loaded, problems: loaded?.problems ?? [] };
}

async function skillsOf(draftKey: string, excluded: readonly string[]): Promise<Suggestion[]> {
  const inChat = useWorkspace.getState().sources.filter((source) => !isLeftOut(excluded, source));
  const attach = async (name: string, signal: AbortSignal) => ({
    attachments: [await requestUntil(signal, 'skills.attach', { name, excluded: [...excluded] })],
  });
  return (await request('skills.list'))
    .filter(
      ({ isOff, fault, sourceId }) =>
        !isOff && !fault && (!sourceId || inChat.some(({ id }) => id === sourceId)),
    )
    .map(({ name, description }) => ({
      label: `/${name}`,
      source: 'Skill',
      detail: description,
      choose: () => loadIntoDraft(draftKey, `/${name}`, (signal) => attach(name, signal)),
    }));
}

async function promptsOf(source: SourceSummary, draftKey: string): Promise<Suggestion[]> {
  const { prompts } = await request('prompts.list', { slug: source.slug });
  return prompts.map((prompt) => ({
    label: `/${prompt.name}`,
    source: source.name,
    detail: prompt.description,
    takesWords: prompt.arguments.length > 0,
    choose: (words) => addToDraft(draftKey, promptBlank(source, prompt), words),
  }));
}

async function resourcesOf(source: SourceSummary, draftKey: string): Promise<Suggestion[]> {
  const { resources, templates } = await request('resources.list', { slug: source.slug });
  return [
    ...resources.map(({ name, title = name, uri }) => ({
      label: title,
      source: source.name,
      detail: uri,
      choose: () => attachResource(draftKey, source.slug, uri, title),
    })),
    ...templates.map((template) => ({
      label: template.title ?? template.name,
      source: source.name,
      detail: template.uriTemplate,
      choose: () => addToDraft(draftKey, templateBlank(source, template)),
    })),
  ];
}
