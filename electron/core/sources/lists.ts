// Reads a server's lists of resources and prompts, within their limits.
import { z } from 'zod';
import { Failure } from '#shared/failure.ts';
import type { JsonObject } from '#shared/json.ts';
import { MAX_ATTACHMENT_MB, MAX_LIST_MB } from '#shared/limits.ts';
import {
  type PromptList,
  promptSchema,
  type ResourceList,
  resourceSchema,
} from '#shared/protocol/resource.ts';
import { clip, count } from '#shared/text.ts';

const MAX_ITEMS = 5000;
const MAX_PAGES = 200;

export type Ask = (method: string, params: JsonObject) => Promise<JsonObject>;

/** Without `ask`, the server offers none. */
export async function resourcesOf(ask: Ask | undefined): Promise<ResourceList> {
  const warnings: string[] = [];
  if (!ask) return { resources: [], templates: [], warnings };
  const { withVariables } = await import('./templates.ts');
  const [resources, templates] = await Promise.all([
    itemsOf(ask, 'resources/list', 'resources', resourceSchema, warnings),
    // Many servers that have no templates do not know the method.
    itemsOf(ask, 'resources/templates/list', 'resourceTemplates', withVariables, warnings).catch(() => []),
  ]);
  return { resources, templates, warnings };
}

export async function promptsOf(ask: Ask | undefined): Promise<PromptList> {
  const warnings: string[] = [];
  return {
    prompts: ask ? await itemsOf(ask, 'prompts/list', 'prompts', promptSchema, warnings) : [],
    warnings,
  };
}

export function readAnswer<Result>(method: string, answer: JsonObject, schema: z.ZodType<Result>): Result {
  if (bytesIn(answer) > MAX_ATTACHMENT_MB * 1e6)
    throw new Failure({
      code: 'too_large',
      message: `It is larger than the limit of ${MAX_ATTACHMENT_MB} MB.`,
    });
  const { data, error } = schema.safeParse(answer);
  if (!error) return data;
  const field = clip(error.issues[0]?.path.join('.') ?? '', 100);
  throw new Failure({
    code: 'invalid_result',
    message: `The server's answer to ${method} cannot be used: ${field} is not what the protocol gives there.`,
  });
}

async function itemsOf<Item>(
  ask: Ask,
  method: string,
  key: string,
  schema: z.ZodType<Item>,
  warnings: string[],
): Promise<Item[]> {
  const pageSchema = z.looseObject({ [key]: z.array(z.unknown()) });
  const cursors = new Set<unknown>();
  let given: unknown[] = [];
  let cursor: unknown;
  let bytes = 0;
  let limit: string | undefined;
  do {
    cursors.add(cursor);
    const page: JsonObject = readAnswer(method, await ask(method, { cursor }), pageSchema);
    given = given.concat(page[key]);
    cursor = page.nextCursor ?? undefined;
    bytes += bytesIn(page);
    limit = limitReached(given.length, cursors.size, bytes);
  } while (!cursors.has(cursor) && !limit);

  const kept = given.slice(0, MAX_ITEMS);
  const items = kept.flatMap((item) => schema.safeParse(item).data ?? []);
  if (cursor !== undefined || given.length > MAX_ITEMS)
    warnings.push(
      `The answer to ${method} ${limit ? `is past the limit of ${limit}` : 'never ends'}, and was cut off.`,
    );
  if (items.length < kept.length)
    warnings.push(
      `The answer to ${method} had ${count(kept.length - items.length, 'item')} that could not be read.`,
    );
  return items;
}

/** In words, the limit that keeps a list from growing further, if one does. */
function limitReached(items: number, pages: number, bytes: number): string | undefined {
  if (items >= MAX_ITEMS) return count(MAX_ITEMS, 'item');
  if (pages >= MAX_PAGES) return count(MAX_PAGES, 'page');
  return bytes >= MAX_LIST_MB * 1e6 ? `${MAX_LIST_MB} MB` : undefined;
}

/** The size of its texts and files. Base64 takes four characters for three bytes. */
function bytesIn(answer: JsonObject): number {
  let bytes = 0;
  JSON.stringify(answer, (key, value: unknown) => {
    if (typeof value !== 'string') return value;
    bytes += key === 'blob' || key === 'data' ? value.length * 0.75 : Buffer.byteLength(value);
    return '';
  });
  return bytes;
}
