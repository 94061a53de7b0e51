import { Ajv2020, type ErrorObject, type ValidateFunction } from 'ajv/dist/2020.js';
import { Failure } from '#shared/failure.ts';
import { isObject, type JsonObject } from '#shared/json.ts';
import { clip } from '#shared/text.ts';
import type { Tool, ToolResult } from '#shared/tool.ts';
import { regexMatcher } from '../system/patterns.ts';

const MAX_ERRORS = 5;

const regExp = Object.assign(
  (pattern: string) => ({ test: regexMatcher(pattern), toString: () => pattern }),
  { code: 'regexMatcher' },
);

const validators = new WeakMap<JsonObject, ValidateFunction | undefined>();

/** The arguments to send. Throws a failure that says what to correct. */
export function checkArguments({ name, inputSchema }: Tool, args: unknown): Record<string, unknown> {
  const invalid = (detail: string) =>
    new Failure({ code: 'invalid_arguments', message: `The arguments do not fit "${name}".`, detail });
  if (!isObject(args)) throw invalid('They must be a JSON object.');

  // Models often write null for a value that they mean to leave out.
  const rejected = errorsIn(inputSchema, args).map(({ instancePath }) => instancePath);
  const pointer = (key: string) => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
  const sent = Object.fromEntries(
    Object.entries(args).filter(([key, value]) => value !== null || !rejected.includes(pointer(key))),
  );

  const errors = rejected.length > 0 ? errorsIn(inputSchema, sent) : [];
  if (errors.length > 0) throw invalid(describe(errors));
  return sent;
}

/** A warning if a result breaks its tool's own output schema. The result is used all the same. */
export function checkResult(
  { outputSchema }: Tool,
  { structuredContent, isError }: ToolResult,
): string | undefined {
  if (!outputSchema || isError) return undefined;
  if (structuredContent === undefined) return 'The tool promises structured content, but sent none.';
  const errors = errorsIn(outputSchema, structuredContent);
  return errors.length > 0
    ? `The result does not match the tool's own output schema: ${describe(errors)}`
    : undefined;
}

/** A schema that cannot be compiled or run is left to the server to enforce. */
function errorsIn(schema: JsonObject, data: unknown): ErrorObject[] {
  try {
    if (!validators.has(schema)) {
      validators.set(schema, undefined);
      const options = {
        strict: false,
        allErrors: true,
        validateSchema: false,
        validateFormats: false,
        meta: false,
      };
      const ajv = new Ajv2020({ ...options, logger: false, code: { regExp } });
      validators.set(schema, ajv.compile({ ...schema, $schema: undefined, $async: undefined }));
    }
    const validate = validators.get(schema);
    return !validate || validate(data) ? [] : (validate.errors ?? []);
  } catch {
    return [];
  }
}

function describe(errors: readonly ErrorObject[]): string {
  const sentences = errors.slice(0, MAX_ERRORS).map(({ instancePath, message = 'is not valid', params }) => {
    const { allowedValues, additionalProperty } = params as JsonObject;
    const extra = allowedValues ?? additionalProperty;
    const where = instancePath ? `"${instancePath.slice(1).replaceAll('/', '.')}"` : 'It';
    return `${where} ${message}${extra === undefined ? '' : `: ${clip(JSON.stringify(extra), 200)}`}.`;
  });
  return [...new Set(sentences)].join(' ');
}
