// A transcript as the messages that one model is sent.
import type { AssistantModelMessage, ModelMessage, ToolResultPart } from 'ai';
import { isObject } from '#shared/json.ts';
import { shortHash } from '#shared/text.ts';
import type { CallPart, Entry, Part, Step, UserEntry } from '#shared/transcript.ts';
import { cleanName } from '../tools/names.ts';
import { budgetOf } from './budget.ts';
import type { Model } from './model.ts';
import { type Image, type ModelResult, modelResult, type ResultLimits } from './model-result.ts';

export type Reader = Pick<Model, 'name' | 'settings'>;
type AssistantPart = Exclude<AssistantModelMessage['content'], string>[number];

export function toMessages(
  entries: readonly Entry[],
  model: Reader,
  { images }: { images: boolean },
): ModelMessage[] {
  const budget = budgetOf(model.settings);
  const limits = { tokens: budget.result, images };
  return entries.flatMap((entry): ModelMessage[] => {
    if (entry.kind === 'user') return [userMessage(entry, { tokens: budget.attachment, images })];
    return entry.kind === 'step' && !entry.abandoned ? stepMessages(entry, model, limits) : [];
  });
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

function stepMessages(step: Step, model: Reader, limits: ResultLimits): ModelMessage[] {
  const own = step.model === model.name;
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
  const inline = model.settings.provider !== 'openai-compatible';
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
