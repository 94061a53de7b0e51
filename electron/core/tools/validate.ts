import {
  Ajv2020,
  type ErrorObject,
  type FuncKeywordDefinition,
  type ValidateFunction,
} from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { Failure } from '#shared/failure.ts';
import { isArray, isObject, type JsonObject, mapValues, parsedOr } from '#shared/json.ts';
import { isLongNumber, looksRounded, mapLeaves, rounded } from '#shared/long-numbers.ts';
import type { Tool, ToolResult } from '#shared/protocol/tool.ts';
import { clip } from '#shared/text.ts';
import { within } from '../system/bounded.ts';
import { regexMatcher } from '../system/patterns.ts';

/** A few hundred bytes of schema and data can take for ever to check. */
const MAX_CHECK_MS = 200;
/** Without these words, a check costs no more than the size of the schema times that of the data. */
const COSTLY_WORDS = /\$\w*ref|uniqueItems|pattern/i;
const SMALL_LENGTH = 2000;
const MAX_VALIDATORS = 200;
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

/** 19.99 over 0.01 is not quite whole in binary, so the quotient may be off in its last digits. */
const MULTIPLE_OF = {
  keyword: 'multipleOf',
  type: 'number',
  schemaType: 'number',
  errors: false,
  error: { message: ({ schema }) => `must be a multiple of ${String(schema)}` },
  validate: (step: number, value: number) =>
    !(Math.abs(value / step - Math.round(value / step)) > Math.abs(value / step) * 8 * Number.EPSILON),
} as const satisfies FuncKeywordDefinition;

/** By their schemas' JSON, since a schema is a new object each time that it crosses to this thread. */
const validators = new Map<string, ValidateFunction | undefined>();

/** Where the checks run on the caller's thread, each call of a tool brings the same object. */
const texts = new WeakMap<JsonObject, string>();

function textOf(schema: JsonObject): string {
  const text = texts.get(schema) ?? JSON.stringify(schema);
  texts.set(schema, text);
  return text;
}

const skipped = (what: string) => `Checking ${what} took over ${MAX_CHECK_MS} ms, so that was skipped.`;

/** Nothing if the check takes too long. Watching the time costs a thread, which a small and plain check is spared. */
function inTime<Data, Value>(
  schema: JsonObject,
  data: Data,
  check: (schema: JsonObject, data: Data) => Value,
) {
  const rules = textOf(schema);
  const isPlain = rules.length <= SMALL_LENGTH && !COSTLY_WORDS.test(rules);
  const isQuick = isPlain && JSON.stringify(data ?? null).length <= SMALL_LENGTH;
  return isQuick ? { value: check(schema, data) } : within(MAX_CHECK_MS, () => check(schema, data));
}

/** The arguments to send. Throws a failure that says what to correct. */
export function checkArguments(
  { name, inputSchema }: Tool,
  args: unknown,
): { args: JsonObject; warning?: string } {
  const invalid = (detail: string) =>
    new Failure({ code: 'invalid_arguments', message: `The arguments do not fit "${name}".`, detail });
  if (!isObject(args)) throw invalid('They must be a JSON object.');

  mapLeaves(args, (leaf) => {
    if (typeof leaf !== 'number' || !looksRounded(leaf)) return leaf;
    throw invalid(`A number as large as ${leaf} may have lost its last digits. Give it as text.`);
  });

  const { value: checked } = inTime(inputSchema, args, fitted) ?? {};
  if (!checked) return { args, warning: skipped("the arguments against the tool's schema") };
  if (checked.errors.length > 0) throw invalid(describe(checked.errors));
  return { args: checked.sent };
}

function fitted(schema: JsonObject, args: JsonObject): { sent: JsonObject; errors: ErrorObject[] } {
  const given = errorsIn(schema, args);
  if (given.length === 0) return { sent: args, errors: given };
  const at = byPlace(given);
  // Models often write null for a value that they mean to leave out.
  const kept = Object.entries(args).filter(([key, value]) => value !== null || !at.has(pointer(key)));
  // Text is the only form in which a script can give a long number.
  const sent = mapPlaces(Object.fromEntries(kept), '', (value, path) => {
    const read = reading(value, at.get(path));
    return isLongNumber(read) ? read : value;
  }) as JsonObject;
  return { sent, errors: errorsIn(schema, sent) };
}

/**
 * A model's arguments, mended where the schema leaves one reading: a number, a truth value, a list or an
 * object that was written as text, a whole number for a text, and nothing in place of a field that is left out.
 * If they would still not fit, they stay as they are, so that the refusal speaks of what the model wrote.
 */
export function repairArguments({ inputSchema }: Tool, given: unknown): unknown {
  return inTime(inputSchema, given, repaired)?.value ?? given;
}

function repaired(schema: JsonObject, given: unknown): unknown {
  let args = typeof given === 'string' ? parsedOr(given, given) : given;
  for (let round = 0; round < MAX_REPAIR_ROUNDS; round++) {
    const errors = errorsIn(schema, args);
    if (errors.length === 0) return args;
    const at = byPlace(errors);
    args = mapPlaces(args, '', (value, path) =>
      (value === null || value === '') && at.has(path) ? undefined : reading(value, at.get(path)),
    );
  }
  return given;
}

function byPlace(errors: readonly ErrorObject[]): ReadonlyMap<string, ErrorObject[]> {
  return Map.groupBy(errors, ({ instancePath }) => instancePath);
}

/** Changes each plain value, knowing its place. A field that is changed to nothing is left out. */
function mapPlaces(value: unknown, path: string, change: (value: unknown, path: string) => unknown): unknown {
  if (isArray(value)) return value.map((item, index) => mapPlaces(item, `${path}/${index}`, change) ?? item);
  if (!isObject(value)) return change(value, path);
  const fields = mapValues(value, (item, key) => mapPlaces(item, path + pointer(key), change));
  return Object.fromEntries(Object.entries(fields).filter(([, item]) => item !== undefined));
}

/** The value as one of the types that its errors ask for, if it can be read as that. */
function reading(value: unknown, errors: readonly ErrorObject[] = []): unknown {
  const wanted = errors.flatMap(({ keyword, params }) =>
    keyword === 'type' ? (params.type as string | string[]) : [],
  );
  if (wanted.includes('string') && (Number.isSafeInteger(value) || isLongNumber(value)))
    return JSON.stringify(value);
  if (typeof value !== 'string' || wanted.length === 0) return value;
  const read = parsedOr(
    value.replace(/^(true|false)$/i, (word) => word.toLowerCase()),
    value,
  );
  const plain = rounded(read);
  const types = [
    isArray(plain) ? 'array' : plain === null ? 'null' : typeof plain,
    ...(Number.isInteger(plain) ? ['integer'] : []),
  ];
  return types.some((type) => wanted.includes(type)) ? read : value;
}

function pointer(key: string): string {
  return `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

/** Throws a failure that names the first field of a form that does not fit. Here formats count too. */
export function checkAnswer(schema: JsonObject, content: JsonObject): void {
  const long = Object.keys(content).find((key) => isLongNumber(content[key]));
  if (long !== undefined)
    throw new Failure({
      code: 'invalid_field',
      message: 'This has more digits than an answer can carry.',
      field: long,
    });
  const [error] = within(MAX_CHECK_MS, () => errorsIn(schema, content, { formats: true }))?.value ?? [];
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
  const errors = inTime(outputSchema, structuredContent, errorsIn)?.value;
  if (!errors) return skipped("the result against the tool's output schema");
  return errors.length > 0
    ? `The result does not match the tool's own output schema: ${describe(errors)}`
    : undefined;
}

/** A schema that cannot be compiled or run is left to the server to enforce. */
function errorsIn(schema: JsonObject, data: unknown, { formats = false } = {}): ErrorObject[] {
  const key = formats ? `formats ${textOf(schema)}` : textOf(schema);
  if (validators.size > MAX_VALIDATORS) validators.clear();
  if (!validators.has(key)) validators.set(key, compile(schema, formats));
  const validate = validators.get(key);
  try {
    return !validate || validate(rounded(data)) ? [] : (validate.errors?.splice(0) ?? []);
  } catch {
    return [];
  }
}

function compile(schema: JsonObject, formats: boolean): ValidateFunction | undefined {
  const options = {
    strict: false,
    allErrors: true,
    validateSchema: false,
    validateFormats: formats,
    meta: false,
  };
  const ajv = new Ajv2020({ ...options, logger: false, code: { regExp } });
  ajv.removeKeyword(MULTIPLE_OF.keyword).addKeyword(MULTIPLE_OF);
  if (formats) addFormats(ajv, ['email', 'uri', 'date', 'date-time']);
  try {
    return ajv.compile({ ...schema, $schema: undefined, $async: undefined });
  } catch {
    return undefined;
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
