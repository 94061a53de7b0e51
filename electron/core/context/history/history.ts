// A transcript as the messages that one model is sent.
import type { AssistantModelMessage, ModelMessage, ToolResultPart } from 'ai';
import { isObject } from '#shared/json.ts';
import type { ModelSettings } from '#shared/settings.ts';
import { shortHash } from '#shared/text.ts';
import type { CallPart, Entry, Part, Step, UserEntry } from '#shared/transcript.ts';
import { nameOf } from '../../models/model.ts';
import { cleanName } from '../../tools/names.ts';
import { budgetOf } from '../budget.ts';
import type { View } from '../view.ts';
import { type Image, type ModelResult, modelResult, type ResultLimits } from './model-result.ts';

export interface Reader {
  readonly settings: ModelSettings;
  readonly images: boolean;
  /** The share of their usual budgets that results and attachments get. */
  readonly squeeze?: number;
}

type AssistantPart = Exclude<AssistantModelMessage['content'], string>[number];

export function toMessages({ summary, request, entries, thinned }: View, reader: Reader): ModelMessage[] {
  const messages = [
    ...(request ? entryMessages(request, reader, true) : []),
    ...entries.flatMap((entry, index) => entryMessages(entry, reader, index < thinned)),
  ];
  if (summary === undefined) return messages;
  // Some models insist that the roles take turns.
  const notes: ModelMessage[] = [
    { role: 'user', content: 'Sum up our chat so far.' },
    { role: 'assistant', content: summary },
  ];
  return [...notes, ...messages];
}

/** Of a `thinned` entry's results and attachments, only the short ones and the handles are left. */
export function entryMessages(
  entry: Entry,
  { settings, images, squeeze = 1 }: Reader,
  thinned: boolean,
): ModelMessage[] {
  const { attachment, result } = budgetOf(settings);
  const limits = (tokens: number) =>
    thinned ? { tokens: 0, images: false } : { tokens: tokens * squeeze, images };
  if (entry.kind === 'user') return [userMessage(entry, limits(attachment))];
  return entry.kind === 'step' && !entry.abandoned ? stepMessages(entry, settings, limits(result)) : [];
}

/** A message's attachments share one budget, and the rest of a long one is there under its handle. */
function userMessage({ text, attachments }: UserEntry, { tokens, images }: ResultLimits): ModelMessage {
  if (attachments.length === 0) return { role: 'user', content: text.toWellFormed() };
  const parts = attachments.flatMap(({ id, name, content }) => {
    const shown = modelResult(
      id,
      { kind: 'answered', result: { content }, ms: 0 },
      { tokens: tokens / attachments.length, images },
    );
    // An attachment must not be able to end its own label.
    const body = shown.text.replace(/<(?=\s*\/\s*attachment)/gi, '&lt;');
    const labelled = `<attachment name=${JSON.stringify(name)}>\n${body}\n</attachment>`;
    return [{ type: 'text', text: labelled } as const, ...shown.images.map(filePart)];
  });
  return {
    role: 'user',
    content: text.trim() ? [...parts, { type: 'text', text: text.toWellFormed() }] : parts,
  };
}

function stepMessages(step: Step, settings: ModelSettings, limits: ResultLimits): ModelMessage[] {
  const own = step.model === nameOf(settings);
  // What a script called is its own business: the model sees only what it returned.
  const parts = step.parts.filter((part) => part.kind !== 'call' || part.parent === undefined);
  const content = parts.flatMap((part) => assistantPart(part, own));
  if (content.every(({ type }) => type === 'reasoning')) return [];

  const results = parts.flatMap((part) =>
    part.kind === 'call' && part.state.tag === 'ended'
      ? [{ call: part, ...modelResult(part.id, part.state.outcome, limits) }]
      : [],
  );
  if (results.length === 0) return [{ role: 'assistant', content }];

  // In the chat completions format, only the user's messages can hold images.
  const inline = settings.provider !== 'openai-compatible';
  const apart = inline ? [] : results.flatMap(({ images }) => images.map(filePart));
  const caption = { type: 'text', text: 'The images that the tools above returned:' } as const;
  return [
    { role: 'assistant', content },
    {
      role: 'tool',
      content: results.map((result) => ({
        type: 'tool-result',
        ...identity(result.call, own),
        output: output(result, inline),
      })),
    },
    ...(apart.length > 0 ? [{ role: 'user' as const, content: [caption, ...apart] }] : []),
  ];
}

/** Reasoning and signatures mean something only to the model that made them. */
function assistantPart(part: Part, own: boolean): AssistantPart[] {
  const providerOptions = own ? (part.providerData as AssistantModelMessage['providerOptions']) : undefined;
  switch (part.kind) {
    case 'text':
      return part.text.trim() === '' ? [] : [{ type: 'text', text: part.text, providerOptions }];
    case 'reasoning':
      return own ? [{ type: 'reasoning', text: part.text, providerOptions }] : [];
    case 'call': {
      const { input } = part.request;
      return [
        { type: 'tool-call', ...identity(part, own), input: isObject(input) ? input : {}, providerOptions },
      ];
    }
  }
}

/** Providers disagree on what an id may look like. Nine letters and digits suit them all. */
function identity({ id, request }: CallPart, own: boolean) {
  return {
    toolCallId: own && request.id ? request.id : `id0${shortHash(id)}`,
    toolName: cleanName(request.name),
  };
}

function output({ text, images, isError }: ModelResult, inline: boolean): ToolResultPart['output'] {
  if (isError) return { type: 'error-text', value: `Error: ${text}` };
  if (!inline || images.length === 0) return { type: 'text', value: text };
  const caption = { type: 'text', text } as const;
  return { type: 'content', value: [caption, ...images.map(filePart)] };
}

export function filePart({ data, mediaType }: Image) {
  return { type: 'file', mediaType, data: { type: 'data', data } } as const;
}
