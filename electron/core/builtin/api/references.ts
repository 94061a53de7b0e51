import { isArray, isObject, type JsonObject, resolvePointer } from '#shared/json.ts';

/** Beyond this many, the schemas that one operation refers to are left open. */
const MAX_DEFINITIONS = 60;

function target(document: JsonObject, ref: string): unknown {
  const found = resolvePointer(document, ref);
  if (found !== undefined) return found;
  throw new Error(
    `the reference ${ref} ${ref.startsWith('#') ? 'leads nowhere' : 'is to another file, which is not read'}.`,
  );
}

export function follow(document: JsonObject, value: unknown, hops = 0): unknown {
  if (!isObject(value) || typeof value.$ref !== 'string') return value;
  if (hops > 20) throw new Error(`the reference ${value.$ref} goes round in a circle.`);
  return follow(document, target(document, value.$ref), hops + 1);
}

/** Copies schemas out of the document. What they refer to goes into `$defs`, so each tool stands alone. */
export function schemaCopier(document: JsonObject) {
  const refs = new Map<string, string>();

  /** The properties that only a response has, through references and `allOf`. */
  function readOnlyIn(given: unknown, depth = 0): string[] {
    const schema = follow(document, given);
    if (!isObject(schema) || depth > 5) return [];
    const isReadOnly = (property: unknown) =>
      [property, follow(document, property)].some((each) => isObject(each) && each.readOnly === true);
    const own = Object.entries(isObject(schema.properties) ? schema.properties : {}).flatMap(
      ([key, property]) => (isReadOnly(property) ? [key] : []),
    );
    return [
      ...own,
      ...(isArray(schema.allOf) ? schema.allOf : []).flatMap((part) => readOnlyIn(part, depth + 1)),
    ];
  }

  function copy(schema: unknown, inherited: readonly string[] = []): JsonObject {
    if (!isObject(schema)) return {};
    const readOnly = '$ref' in schema ? inherited : [...inherited, ...readOnlyIn(schema)];
    const writable = (key: unknown) => !readOnly.includes(key as string);
    const entries = Object.entries(schema).flatMap(([keyword, value]): [string, unknown][] => {
      if (
        value === undefined ||
        /^(x-|examples?$|xml$|externalDocs$|discriminator$|nullable$|\$id$)/.test(keyword)
      )
        return [];
      if (keyword === 'required') return isArray(value) ? [[keyword, value.filter(writable)]] : [];
      if (keyword === '$ref' && typeof value === 'string') {
        if (!refs.has(value))
          refs.set(value, `${value.split('/').at(-1)?.replace(/\W/g, '_') ?? ''}_${refs.size}`);
        return [[keyword, `#/$defs/${refs.get(value) ?? ''}`]];
      }
      if (/^(properties|patternProperties)$/.test(keyword) && isObject(value)) {
        return [
          [
            keyword,
            Object.fromEntries(
              Object.entries(value).flatMap(([key, inner]) => (writable(key) ? [[key, copy(inner)]] : [])),
            ),
          ],
        ];
      }
      if (!/^(items|prefixItems|additionalProperties|allOf|anyOf|oneOf|not|if|then|else)$/.test(keyword))
        return [[keyword, value]];
      // Documents often say oneOf of shapes that overlap, which would reject what the API takes.
      return [
        [
          keyword === 'oneOf' ? 'anyOf' : keyword,
          isArray(value)
            ? value.map((part) => copy(part, keyword === 'allOf' ? readOnly : []))
            : isObject(value)
              ? copy(value)
              : value,
        ],
      ];
    });
    const copied = Object.fromEntries(entries);
    return schema.nullable === true || schema['x-nullable'] === true
      ? { anyOf: [copied, { type: 'null' }] }
      : copied;
  }

  function definitions() {
    const $defs: Record<string, JsonObject> = {};
    let copied = 0;
    // Copying one can add more, and the loop goes on to those.
    for (const [ref, name] of refs)
      $defs[name] = copied++ < MAX_DEFINITIONS ? copy(target(document, ref)) : {};
    return refs.size > 0 ? { $defs } : {};
  }
  return { copy, definitions };
}
