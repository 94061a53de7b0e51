import { Ajv2020, type ErrorObject, type ValidateFunction } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { Failure } from '#shared/failure.ts';
import { isArray, isObject, type JsonObject, mapValues, parsedOr } from '#shared/json.ts';
import { clip } from '#shared/text.ts';
import type { Tool, ToolResult } from '#shared/tool.ts';
import { regexMatcher } from '../system/patterns.ts';

const MAX_ERRORS = 5;
/** Text that is read as an object can hold more that needs mending. */
const MAX_REPAIR_ROUNDS = 4;
const FORMAT_WORDS: Partial<Record<string, string>> = {
  email: 'an email address',
  uri: 'a full address, such as https://example.com',
  date: 'a date, such as 2030-01-31',
  'date-time': 'a date and time, such as 2030-01-31T09:30:00Z',
};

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
  const sent = Object.fromEntries(
    Object.entries(args).filter(([key, value]) => value !== null || !rejected.includes(pointer(key))),
  );

  const errors = rejected.length > 0 ? errorsIn(inputSchema, sent) : [];
  if (errors.length > 0) throw invalid(describe(errors));
  return sent;
}

/**
 * A model's arguments, mended where the schema leaves one reading: a number, a truth value, a list or an
 * object that was written as text, a whole number for a text, and nothing in place of a field that is left out.
 * If they would still not fit, they stay as they are, so that the refusal speaks of what the model wrote.
 */
export function repairArguments({ inputSchema }: Tool, given: unknown): unknown {
  let args = typeof given === 'string' ? parsedOr(given, given) : given;
  for (let round = 0; round < MAX_REPAIR_ROUNDS; round++) {
    const errors = errorsIn(inputSchema, args);
    if (errors.length === 0) return args;
    args = repaired(
      args,
      '',
      Map.groupBy(errors, ({ instancePath }) => instancePath),
    );
  }
  return given;
}

function repaired(value: unknown, path: string, errors: ReadonlyMap<string, ErrorObject[]>): unknown {
  if (isArray(value)) return value.map((item, index) => repaired(item, `${path}/${index}`, errors));
  if (isObject(value)) {
    const isBlank = ([key, item]: [string, unknown]) =>
      (item === null || item === '') && errors.has(path + pointer(key));
    const kept = Object.entries(value).filter((entry) => !isBlank(entry));
    return mapValues(Object.fromEntries(kept), (item, key) => repaired(item, path + pointer(key), errors));
  }
  const wanted = (errors.get(path) ?? []).flatMap(({ keyword, params }) =>
    keyword === 'type' ? (params.type as string | string[]) : [],
  );
  if (Number.isSafeInteger(value) && wanted.includes('string')) return String(value);
  if (typeof value !== 'string') return value;
  const read = parsedOr(
    value.replace(/^(true|false)$/i, (word) => word.toLowerCase()),
    value,
  );
  // A number that is too long for a double would act on something else.
  if (typeof read === 'number' && !(Math.abs(read) <= Number.MAX_SAFE_INTEGER)) return value;
  const types = [
    isArray(read) ? 'array' : read === null ? 'null' : typeof read,
    ...(Number.isInteger(read) ? ['integer'] : []),
  ];
  return types.some((type) => wanted.includes(type)) ? read : value;
}

function pointer(key: string): string {
  return `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

/** Throws a failure that names the first field of a form that does not fit. Here formats count too. */
export function checkAnswer(schema: JsonObject, content: JsonObject): void {
  const [error] = errorsIn(schema, content, { formats: true });
  if (!error) return;
  const { missingProperty, format } = error.params as { missingProperty?: string; format?: string };
  const [field = missingProperty] = error.instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const message = missingProperty
    ? 'This is required.'
    : format
      ? `Enter ${FORMAT_WORDS[format] ?? `a valid ${format}`}.`
      : `This ${(error.message ?? 'is not valid').replace('NOT', 'not')}.`;
  throw new Failure({ code: 'invalid_field', message, field });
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
function errorsIn(schema: JsonObject, data: unknown, { formats = false } = {}): ErrorObject[] {
  try {
    if (!validators.has(schema)) {
      validators.set(schema, undefined);
      const options = {
        strict: false,
        allErrors: true,
        validateSchema: false,
        validateFormats: formats,
        meta: false,
      };
      const ajv = new Ajv2020({ ...options, logger: false, code: { regExp } });
      if (formats) addFormats(ajv, ['email', 'uri', 'date', 'date-time']);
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
