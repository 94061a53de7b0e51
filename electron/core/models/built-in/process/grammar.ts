import type { GbnfJsonSchema } from 'node-llama-cpp';
import { isArray, isObject, type JsonObject, mapValues } from '#shared/json.ts';

type Property = [key: string, value: GbnfJsonSchema];

const SCALARS = ['string', 'number', 'integer', 'boolean', 'null'] as const;

/** Each doubles the grammar. */
const MAX_OPTIONAL = 6;

const ANYTHING: GbnfJsonSchema = {
  oneOf: [{ type: SCALARS }, { type: 'array' }, { type: 'object', additionalProperties: true }],
};

/**
 * What a call's arguments are held to as they are written, given a fitted schema. The gate checks the finer
 * points. The library requires every property that it is told of, so each set of optional ones is a branch.
 */
export function grammarOf(schema: JsonObject): GbnfJsonSchema {
  const { all, needed, isOpen } = propertiesOf(schema);
  if (isOpen || all.length - needed.length > MAX_OPTIONAL) return objectGrammar(schema);
  const branches = all.reduce<Property[][]>(
    (sets, property) => [
      ...(needed.includes(property) ? [] : sets),
      ...sets.map((set) => [...set, property]),
    ],
    [[]],
  );
  return { oneOf: branches.map((set) => ({ type: 'object', properties: Object.fromEntries(set) })) };
}

function valueGrammar(schema: unknown): GbnfJsonSchema {
  if (!isObject(schema)) return ANYTHING;
  if (isArray(schema.anyOf)) return { oneOf: schema.anyOf.map(valueGrammar) };
  if (isArray(schema.type)) return { oneOf: schema.type.map((type) => valueGrammar({ ...schema, type })) };
  if (schema.type === 'object') return objectGrammar(schema);
  if (schema.type === 'array') return { type: 'array', items: valueGrammar(schema.items) };
  if (schema.type === 'string' && isArray(schema.enum)) return { enum: schema.enum.map(String) };
  const type = SCALARS.find((scalar) => scalar === schema.type);
  return type ? { type } : ANYTHING;
}

/** Where branches would be too many, anything may follow the required properties. */
function objectGrammar(schema: JsonObject): GbnfJsonSchema {
  const { all, needed, isOpen } = propertiesOf(schema);
  return {
    type: 'object',
    properties: Object.fromEntries(needed),
    additionalProperties: isOpen || needed.length < all.length,
  };
}

function propertiesOf({ properties, required, additionalProperties }: JsonObject) {
  const all = Object.entries(mapValues(isObject(properties) ? properties : {}, valueGrammar));
  return {
    all,
    needed: all.filter(([key]) => isArray(required) && required.includes(key)),
    isOpen: all.length === 0 || isObject(additionalProperties),
  };
}
