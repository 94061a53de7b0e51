// Brings a value into the shape that the protocol's own schema gives it, as far as its meaning is not in doubt.
import { specTypeSchemas, type StandardSchemaWithJSON } from '@modelcontextprotocol/client';
import { isArray, isObject, type JsonObject, parsedOr } from '#shared/json.ts';
import { isLongNumber, rounded } from '#shared/long-numbers.ts';
import { described, within } from '#shared/protocol/field-words.ts';
import { clip } from '#shared/text.ts';
import { respelled } from './spelling.ts';

export type TypeName = keyof typeof specTypeSchemas;

/** The part of JSON Schema that the protocol's types use. */
interface Shape {
  readonly type?: keyof typeof TYPE_WORDS;
  readonly const?: string;
  readonly enum?: readonly string[];
  readonly pattern?: string;
  readonly format?: string;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly items?: Shape;
  readonly maxItems?: number;
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly additionalProperties?: Shape | false;
  readonly required?: readonly string[];
  readonly anyOf?: readonly Shape[];
  readonly oneOf?: readonly Shape[];
  readonly $ref?: string;
}

export interface Fitting {
  /** Gains a sentence for each repair. */
  readonly repairs: string[];
  /** What stands in for a required field that cannot be used, if anything can. */
  readonly standIn?: (key: string, owner: JsonObject) => unknown;
}

/** Why a value cannot be used, as the start of a sentence that names it. */
export class Unfit {
  readonly reason: string;
  /** Where the fault is, if in one field. */
  readonly at: string | undefined;

  constructor(reason: string, at?: string) {
    this.reason = reason;
    this.at = at;
  }
}

const TYPE_WORDS = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  object: 'an object',
  array: 'a list',
  null: 'null',
};
const TRUTHS = new Map(Object.entries({ true: true, 1: true, false: false, 0: false }));

const shapes = new Map<TypeName, Shape>();

/** The value as that type, or `Unfit`. A part that can be done without loses only itself. What fits is not copied. */
export function fit(value: unknown, type: TypeName, at: string, fitting: Fitting): unknown {
  return fitShape(value, shapeOf(type), at, fitting);
}

/** The same for the `params` of a request or a notification. */
export function fitParams(params: unknown, type: TypeName, fitting: Fitting): unknown {
  return fitShape(params, shapeOf(type).properties?.params ?? {}, 'params', fitting);
}

function shapeOf(type: TypeName): Shape {
  const { jsonSchema } = (specTypeSchemas[type] as unknown as StandardSchemaWithJSON)['~standard'];
  const shape = shapes.get(type) ?? jsonSchema.input({ target: 'draft-2020-12' });
  shapes.set(type, shape);
  return shape;
}

function fitShape(value: unknown, shape: Shape, at: string, fitting: Fitting): unknown {
  const branches = shape.anyOf ?? shape.oneOf;
  if (branches) return fitBest(value, branches, at, fitting);
  // The SDK copies data of the type "any JSON", which a long number would not survive.
  if (!shape.type) return shape.$ref ? rounded(value) : value;

  const read = readAs(value, shape);
  if (read === undefined || !isAllowed(read, shape)) {
    const choices = shape.const === undefined ? shape.enum : [shape.const];
    const wanted = choices?.map((choice) => `"${choice}"`).join(' or ') ?? TYPE_WORDS[shape.type];
    const why = read === undefined || choices ? `, not ${wanted}` : ', which is not allowed there';
    return new Unfit(described(at, value) + (value === undefined ? '' : why), at);
  }
  if (read !== value && !isLongNumber(value))
    fitting.repairs.push(`${described(at, value)}, and was read as ${TYPE_WORDS[shape.type]}.`);
  if (isArray(read)) return fitItems(read, shape, at, fitting);
  return isObject(read) ? fitFields(read, shape, at, fitting) : read;
}

/** The value as the shape's type, or nothing. */
function readAs(given: unknown, { type, enum: choices, const: only }: Shape): unknown {
  const isNumber = typeof given === 'number' || isLongNumber(given);
  switch (type) {
    case 'string':
      if (isNumber) return JSON.stringify(given);
      if (typeof given !== 'string') return undefined;
      return (choices ?? [only]).find((choice) => choice === given.toLowerCase()) ?? given;
    case 'number':
    case 'integer': {
      const read = rounded(typeof given === 'string' ? parsedOr(given, undefined) : given);
      return (type === 'integer' ? Number.isInteger : Number.isFinite)(read) ? read : undefined;
    }
    case 'boolean':
      return TRUTHS.get(typeof given === 'string' ? given.toLowerCase() : JSON.stringify(given));
    // PHP and Lua have one type for both of these.
    case 'object':
      if (isArray(given)) return given.length === 0 ? {} : undefined;
      return isObject(given) ? given : undefined;
    case 'array':
      return given == null ? undefined : listOf(given);
    default:
      return given === null ? null : undefined;
  }
}

/** An object whose keys are all positions is a list with gaps. Any other value is a list's only item. */
export function listOf(given: unknown): readonly unknown[] {
  if (isArray(given)) return given;
  return isObject(given) && Object.keys(given).every((key) => /^\d+$/.test(key))
    ? Object.values(given)
    : [given];
}

/** A field that should be a list, as one. Nothing if it is missing. */
export function itemsOf(owner: JsonObject, key: string, repairs: string[]): readonly unknown[] | undefined {
  const given = owner[key];
  if (given == null) return undefined;
  if (!isArray(given)) repairs.push(`${described(key, given)}, and was read as a list.`);
  return listOf(given);
}

function isAllowed(value: unknown, shape: Shape): boolean {
  const { minimum = -Infinity, maximum = Infinity, pattern } = shape;
  if (typeof value === 'number') return value >= minimum && value <= maximum;
  if (typeof value !== 'string') return true;
  if (shape.format === 'uri') return URL.canParse(value);
  const choices = shape.const === undefined ? shape.enum : [shape.const];
  return (choices?.includes(value) ?? true) && (!pattern || new RegExp(pattern).test(value));
}

function fitItems(items: readonly unknown[], shape: Shape, at: string, fitting: Fitting): readonly unknown[] {
  const fitted = items
    .slice(0, shape.maxItems)
    .map((item, index) => fitOrLeaveOut(item, shape.items ?? {}, `${at}[${index}]`, fitting))
    .filter((item) => item !== undefined);
  return fitted.length === items.length && fitted.every((item, index) => item === items[index])
    ? items
    : fitted;
}

function fitFields(given: JsonObject, shape: Shape, at: string, fitting: Fitting): JsonObject | Unfit {
  const { properties = {}, required = [], additionalProperties } = shape;
  const others = additionalProperties === false ? {} : additionalProperties;
  const owner = respelled(given, Object.keys(properties), fitting.repairs);
  const changes: [string, unknown][] = [];
  for (const key of required.concat(Object.keys(owner).filter((each) => !required.includes(each)))) {
    const inner = (Object.hasOwn(properties, key) ? properties[key] : others) ?? {};
    const fitted = required.includes(key)
      ? fitRequired(owner, key, inner, within(at, key), fitting)
      : fitOrLeaveOut(owner[key], inner, within(at, key), fitting);
    if (fitted instanceof Unfit) return fitted;
    if (fitted === undefined || fitted !== owner[key]) changes.push([key, fitted]);
  }
  if (changes.length === 0) return owner;
  const fields = new Map([...Object.entries(owner), ...changes]);
  return Object.fromEntries(fields.entries().filter(([, value]) => value !== undefined));
}

function fitRequired(owner: JsonObject, key: string, shape: Shape, at: string, fitting: Fitting): unknown {
  const fitted = tentatively(owner[key], shape, at, fitting);
  if (!(fitted instanceof Unfit)) return fitted;
  const obvious = shape.type === 'array' ? [] : shape.const;
  const standIn = fitting.standIn?.(key, owner) ?? (owner[key] == null ? obvious : undefined);
  if (standIn === undefined) return fitted;
  fitting.repairs.push(`${fitted.reason}, so ${clip(JSON.stringify(standIn), 60)} stands in for ${key}.`);
  return standIn;
}

function fitOrLeaveOut(value: unknown, shape: Shape, at: string, fitting: Fitting): unknown {
  const fitted = value === undefined ? undefined : tentatively(value, shape, at, fitting);
  if (!(fitted instanceof Unfit)) return fitted;
  fitting.repairs.push(`${fitted.reason}, so ${fitted.at === at ? 'it' : at} was left out.`);
  return undefined;
}

/** Repairs to a value that turns out to be unfit are not worth a word. */
function tentatively(value: unknown, shape: Shape, at: string, { repairs, standIn }: Fitting): unknown {
  const before = repairs.length;
  const fitted = fitShape(value, shape, at, { repairs, standIn });
  if (fitted instanceof Unfit) repairs.length = before;
  return fitted;
}

/** Takes the branch that needs the fewest repairs. One that the value's own tag names speaks for all in a refusal. */
function fitBest(value: unknown, branches: readonly Shape[], at: string, fitting: Fitting): unknown {
  const fields = isObject(value) ? Object.entries(value) : [];
  const named = branches.filter(({ properties = {} }) =>
    fields.some(([key, field]) => field !== undefined && properties[key]?.const === field),
  );
  if (named[0] && !named[1]) return tentatively(value, named[0], at, fitting);
  const trials = (named.length > 0 ? named : branches).map((branch) => {
    const repairs: string[] = [];
    return { repairs, fitted: fitShape(value, branch, at, { ...fitting, repairs }) };
  });
  const [best] = trials
    .filter(({ fitted }) => !(fitted instanceof Unfit))
    .sort((a, b) => a.repairs.length - b.repairs.length);
  for (const repair of best?.repairs ?? []) fitting.repairs.push(repair);
  return (best ?? trials[0])?.fitted;
}
