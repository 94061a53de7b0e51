import type { GbnfJsonSchema } from 'node-llama-cpp';
import { isArray, isObject, type JsonObject, mapValues } from '#shared/json.ts';

const SCALARS = ['string', 'number', 'integer', 'boolean', 'null'] as const;

const ANYTHING: GbnfJsonSchema = {
  oneOf: [{ type: SCALARS }, { type: 'array' }, { type: 'object', additionalProperties: true }],
};

/**
 * What a call's arguments are held to as they are written, given a fitted schema. It takes all that the schema
 * takes, and leaves the finer points to the gate.
 */
export function grammarOf(schema: unknown): GbnfJsonSchema {
  if (!isObject(schema)) return ANYTHING;
  if (isArray(schema.anyOf)) return { oneOf: schema.anyOf.map(grammarOf) };
  if (isArray(schema.type)) return { oneOf: schema.type.map((type) => grammarOf({ ...schema, type })) };
  if (schema.type === 'object') return objectGrammar(schema);
  if (schema.type === 'array') return { type: 'array', items: grammarOf(schema.items) };
  if (schema.type === 'string' && isArray(schema.enum)) return { enum: schema.enum.map(String) };
  const type = SCALARS.find((scalar) => scalar === schema.type);
  return type ? { type } : ANYTHING;
}

/** The library makes every property that it is given required, so the optional ones are left open. */
function objectGrammar({ properties, required, additionalProperties }: JsonObject): GbnfJsonSchema {
  const all = Object.entries(isObject(properties) ? properties : {});
  const needed = all.filter(([key]) => isArray(required) && required.includes(key));
  return {
    type: 'object',
    properties: mapValues(Object.fromEntries(needed), grammarOf),
    additionalProperties: all.length === 0 || needed.length < all.length || isObject(additionalProperties),
  };
}
