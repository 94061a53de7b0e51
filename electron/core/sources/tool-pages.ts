import { specTypeSchemas } from '@modelcontextprotocol/client';
import { canonical, compact, isArray, isDeeperThan, isObject, type JsonObject } from '#shared/json.ts';
import { clip } from '#shared/text.ts';
import { type Tool, toolSchema } from '#shared/tool.ts';

const MAX_PAGES = 1000;
const MAX_SCHEMA_DEPTH = 100;

/**
 * Mends the pages of one `tools/list` before the SDK sees them, because it throws the whole list away for
 * one invalid tool, and follows a cursor that goes round in circles.
 */
export class ToolPages {
  readonly warnings: string[] = [];
  readonly #cursors = new Set<string>();
  readonly #tools = new Map<unknown, string>();

  mend({ tools, nextCursor, ...rest }: JsonObject): JsonObject {
    if (!isArray(tools)) return rest;
    return compact({
      ...rest,
      tools: tools.flatMap((tool) => this.#admit(tool)),
      nextCursor: this.#follow(nextCursor),
    });
  }

  #follow(cursor: unknown): string | undefined {
    if (typeof cursor !== 'string') return undefined;
    if (this.#cursors.has(cursor) || this.#cursors.size >= MAX_PAGES) {
      this.warnings.push('The list of tools never ended, so it was cut off. Some tools may be missing.');
      return undefined;
    }
    this.#cursors.add(cursor);
    return cursor;
  }

  #admit(given: unknown): JsonObject[] {
    const tool = isObject(given) ? repair(given) : {};
    const name = typeof tool.name === 'string' ? `The tool "${clip(tool.name, 100)}"` : 'A tool with no name';
    const fault = faultIn(tool);
    const earlier = this.#tools.get(tool.name);
    if (fault) this.warnings.push(`${name} was left out: ${fault}.`);
    else if (earlier && earlier !== canonical(tool))
      this.warnings.push(`${name} is listed twice. The first one counts.`);
    if (fault || earlier) return [];
    this.#tools.set(tool.name, canonical(tool));
    return [tool];
  }
}

/** A listed tool as Tributary keeps it. Early apps named their interface with one flat key. */
export function toolOf({ _meta = {}, ...tool }: JsonObject & { _meta?: JsonObject }): Tool {
  const { resourceUri = _meta['ui/resourceUri'], visibility } = isObject(_meta.ui) ? _meta.ui : {};
  const ui = compact({
    resourceUri: typeof resourceUri === 'string' && resourceUri.startsWith('ui://') ? resourceUri : undefined,
    visibility: isArray(visibility) ? visibility.filter((each) => typeof each === 'string') : undefined,
  });
  return toolSchema.parse(Object.keys(ui).length > 0 ? { ...tool, ui } : tool);
}

/** Forgives what leaves no doubt about the meaning, and drops the parts that a call can do without. */
function repair(tool: JsonObject): JsonObject {
  const { name, title, description, inputSchema, outputSchema, annotations, _meta } = tool;
  return compact({
    name,
    title,
    description,
    inputSchema: isObject(inputSchema) ? { type: 'object', ...compact(inputSchema) } : inputSchema,
    outputSchema:
      isObject(outputSchema) && !faultIn({ name, inputSchema: outputSchema }) ? outputSchema : undefined,
    annotations: isObject(annotations) ? compact(annotations) : undefined,
    _meta,
  });
}

function faultIn(tool: JsonObject): string | undefined {
  if (tool.name === '') return 'its name is empty';
  if (isDeeperThan(tool, MAX_SCHEMA_DEPTH))
    return `its schema is nested past the limit of ${MAX_SCHEMA_DEPTH} levels`;
  const [issue] = specTypeSchemas.Tool['~standard'].validate(tool).issues ?? [];
  if (!issue) return undefined;
  const path = issue.path?.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
  return `its ${path ?? 'definition'} is not valid (${issue.message})`;
}
