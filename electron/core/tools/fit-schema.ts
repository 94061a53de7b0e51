// One schema that a provider refuses fails the whole request. Every schema is therefore fitted to what the
// strictest of them takes. Fitting only ever loosens; the gate checks arguments against the original.
import { canonical, isArray, isObject, type JsonObject, resolvePointer } from '#shared/json.ts';
import { shortHash } from '#shared/text.ts';

const LEGAL_KEY = /^[a-zA-Z0-9_.-]{1,64}$/;
const MAX_DEPTH = 8;
/** References can multiply a small schema without bound. */
const MAX_NODES = 3000;

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const BOUNDS = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
];

export interface Fitted {
  readonly schema: JsonObject;
  /** Gives arguments that were written for the fitted schema the server's own keys back. */
  readonly restore: (args: unknown) => unknown;
}

export function fitSchema(root: JsonObject): Fitted {
  const ownKeys = new Map<string, string>();
  let nodes = 0;

  const legalKey = (key: string): string => {
    if (LEGAL_KEY.test(key) && key !== '__proto__') return key;
    const legal = `${key.replace(/[^a-zA-Z0-9_.-]+/g, '_').slice(0, 56)}_${shortHash(key)}`;
    ownKeys.set(legal, key);
    return legal;
  };

  /** Folds `$ref` and `allOf` into one plain schema. A reference back into `trail` ends in a bare type. */
  const flatten = (given: unknown, trail: readonly string[]): [JsonObject, readonly string[]] => {
    if (!isObject(given)) return [{}, trail];
    const { $ref, allOf, ...own } = given;
    const parts = isArray(allOf) ? [...allOf] : [];
    let seen = trail;
    if (typeof $ref === 'string') {
      const target = resolvePointer(root, $ref);
      const stop = trail.includes($ref) || ++nodes > MAX_NODES;
      parts.unshift(
        stop && isObject(target) ? { type: target.type, description: target.description } : target,
      );
      seen = [...trail, $ref];
    }
    const flat = parts.map((part) => flatten(part, seen));
    return [
      mergeAll([...flat.map(([schema]) => schema), own]),
      [...new Set([seen, ...flat.map(([, inner]) => inner)].flat())],
    ];
  };

  const fit = (given: unknown, outerTrail: readonly string[], depth: number): JsonObject => {
    const [flat, trail] = flatten(given, outerTrail);
    const inner = (schema: unknown) => fit(schema, trail, depth + 1);
    const open = depth < MAX_DEPTH && ++nodes <= MAX_NODES;
    const branches = [flat.anyOf, flat.oneOf].find(isArray) ?? [];
    const mergesBranches = branches.length > 0 && (depth === 0 || isObject(flat.properties));
    const schema = mergesBranches
      ? mergeAny(
          flat,
          branches.map((branch) => flatten(branch, trail)[0]),
        )
      : flat;

    const types = depth === 0 ? ['object'] : typesOf(schema);
    const fitted: Record<string, unknown> = annotationsOf(schema);
    if (branches.length > 0 && !mergesBranches && open) return { ...fitted, anyOf: branches.map(inner) };
    if (types.length > 0) fitted.type = types.length === 1 ? types[0] : types;

    if (types.includes('array')) {
      const items = [schema.prefixItems, schema.items].flat().filter(isObject);
      fitted.items = open && items.length > 0 ? inner(items.length === 1 ? items[0] : { anyOf: items }) : {};
    }
    if (types.includes('object')) {
      const properties = open && isObject(schema.properties) ? schema.properties : {};
      const required = requiredOf(schema).filter((key) => Object.hasOwn(properties, key));
      fitted.properties = Object.fromEntries(
        Object.entries(properties).map(([key, value]) => [legalKey(key), inner(value)]),
      );
      if (required.length > 0) fitted.required = required.map(legalKey);
      if (open && isObject(schema.additionalProperties))
        fitted.additionalProperties = inner(schema.additionalProperties);
      // A server that turns the schema into a grammar would otherwise let the model write only {}.
      else if (depth > 0 && Object.keys(properties).length === 0 && schema.additionalProperties !== false)
        fitted.additionalProperties = {};
    }
    if (depth === 0) delete fitted.enum;
    return fitted;
  };

  const restore = (value: unknown): unknown => {
    if (isArray(value)) return value.map(restore);
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [ownKeys.get(key) ?? key, restore(item)]),
    );
  };
  return { schema: fit(root, ['#'], 0), restore };
}

function typesOf(schema: JsonObject): string[] {
  const declared = [schema.type].flat().map((type) => (typeof type === 'string' ? type.toLowerCase() : ''));
  const types = TYPES.filter((type) => declared.includes(type));
  if (types.length > 0) return types;
  if (isObject(schema.properties)) return ['object'];
  if (schema.items !== undefined) return ['array'];
  return choicesOf(schema)?.every((choice) => typeof choice === 'string') ? ['string'] : [];
}

function choicesOf(schema: JsonObject): readonly unknown[] | undefined {
  if ('const' in schema) return [schema.const];
  return isArray(schema.enum) && schema.enum.length > 0 ? schema.enum : undefined;
}

/** The keywords that guide a model and that every provider takes. The others that matter become words. */
function annotationsOf(schema: JsonObject): Record<string, unknown> {
  const choices = choicesOf(schema);
  const plainChoices = choices?.every((choice) => typeof choice === 'string' && choice !== '');
  const hints = [
    choices && !plainChoices && `One of: ${choices.map((choice) => JSON.stringify(choice)).join(', ')}.`,
    typeof schema.format === 'string' && `Format: ${schema.format}.`,
    typeof schema.pattern === 'string' && `Pattern: ${schema.pattern}`,
  ];
  const description = [schema.description ?? schema.title, ...hints]
    .filter((text) => typeof text === 'string' && text)
    .join(' ');
  return {
    ...(description && { description }),
    ...(plainChoices && { enum: choices }),
    ...(schema.default != null && { default: schema.default }),
    ...Object.fromEntries(
      BOUNDS.filter((key) => typeof schema[key] === 'number').map((key) => [key, schema[key]]),
    ),
  };
}

function requiredOf(schema: JsonObject): string[] {
  return isArray(schema.required)
    ? [...new Set(schema.required.filter((key) => typeof key === 'string'))]
    : [];
}

function propertiesOf(schema: JsonObject): [string, unknown][] {
  return isObject(schema.properties) ? Object.entries(schema.properties) : [];
}

function mergeAll(schemas: readonly JsonObject[]): JsonObject {
  const merged = schemas.reduce((all, schema) => ({ ...all, ...schema }), {});
  if (!schemas.some(({ properties }) => isObject(properties))) return merged;
  return {
    ...merged,
    properties: Object.fromEntries(schemas.flatMap(propertiesOf)),
    required: schemas.flatMap(requiredOf),
  };
}

/** One object that takes what any branch takes, and requires what all of them do. */
function mergeAny(base: JsonObject, branches: readonly JsonObject[]): JsonObject {
  const variants = Map.groupBy([base, ...branches].flatMap(propertiesOf), ([key]) => key);
  const properties = [...variants].map(([key, pairs]) => {
    const distinct = [...new Map(pairs.map(([, schema]) => [canonical(schema), schema])).values()];
    return [key, distinct.length === 1 ? distinct[0] : { anyOf: distinct }] as const;
  });
  const [first = [], ...others] = branches.map(requiredOf);
  const common = first.filter((key) => others.every((required) => required.includes(key)));
  const sets = branches.map((branch) => requiredOf(branch).join(' + ')).filter(Boolean);
  const hint = new Set(sets).size > 1 && `Give one of these sets of fields: ${sets.join('; ')}.`;
  return {
    ...base,
    description: [base.description, hint].filter((text) => typeof text === 'string').join(' '),
    properties: Object.fromEntries(properties),
    required: [...requiredOf(base), ...common],
  };
}
