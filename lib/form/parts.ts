import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { compact } from '@/lib/base/json/write';
import { canonical } from '@/lib/schema/decimal';
import { resolveRef } from '@/lib/schema/ref';
import { type Constant, constantOf, enumOf } from './constants';
import { typesOf } from './fits';
import { oncePer } from './once';

const TYPES = ['string', 'integer', 'number', 'boolean', 'object', 'array', 'null'];
/** Keywords that imply a type, for a schema that has no `type`. */
const TYPE_KEYWORDS: Record<string, string[]> = {
  object: ['properties', 'additionalProperties', 'patternProperties', 'required'],
  array: ['items', 'prefixItems'],
  string: ['pattern', 'minLength', 'maxLength', 'contentEncoding'],
  number: ['minimum', 'maximum', 'multipleOf'],
};

/**
 * The schemas and all that they reach through `$ref` and `allOf`. Each is listed once, so cycles and repeats cost
 * nothing.
 */
export function partsOf(schemas: JsonNode[], seen = new Set<JsonNode>()): JsonNode[] {
  const parts: JsonNode[] = [];
  const waiting = schemas.toReversed();
  for (let schema = waiting.pop(); schema; schema = waiting.pop()) {
    if (seen.has(schema)) continue;
    seen.add(schema);
    parts.push(schema);
    for (const part of schema.get('allOf')?.items.toReversed() ?? []) waiting.push(part);
    const target = resolveRef(schema);
    if (typeof target === 'object') waiting.push(target);
  }
  return parts;
}

/** The keyword's value in each part that has it, outermost first. */
export function every(parts: JsonNode[], keyword: string): JsonNode[] {
  const values: JsonNode[] = [];
  for (const part of parts) {
    const value = part.get(keyword);
    if (value) values.push(value);
  }
  return values;
}

export const first = (parts: JsonNode[], keyword: string): JsonNode | undefined => every(parts, keyword)[0];

/** Whether a schema allows no value: `false`, or `{"not": {}}` as Go and zod write it. */
export function isFalse(schema: JsonNode): boolean {
  const not = schema.get('not');
  if (not) return not.isTrue || (not.type === 'object' && not.members.length === 0);
  return schema.type === 'boolean' && !schema.isTrue;
}

export const atLeast = (parts: JsonNode[], keyword: string): number =>
  every(parts, keyword).reduce((most, node) => Math.max(most, node.number ?? 0), 0);
export const atMost = (parts: JsonNode[], keyword: string): number =>
  every(parts, keyword).reduce((least, node) => Math.min(least, node.number ?? Infinity), Infinity);

/** The types that all parts allow. Empty if the parts do not state or imply one. */
export function typesIn(parts: JsonNode[]): string[] {
  const lists = every(parts, 'type').map(typesOf);
  if (lists.length === 0)
    return Object.keys(TYPE_KEYWORDS).filter((type) => TYPE_KEYWORDS[type]?.some((sign) => first(parts, sign)));
  const types = [...new Set(lists.flat())].filter(
    (type) =>
      TYPES.includes(type) &&
      lists.every((list) => list.includes(type) || (type === 'integer' && list.includes('number'))),
  );
  return types.includes('number') ? types.filter((type) => type !== 'integer') : types;
}

function listed(part: JsonNode): Constant[] | undefined {
  const only = part.get('const');
  if (only) return [constantOf(only, part.get('title')?.string)];
  if (part.get('type')?.string === 'null') return [constantOf(parseJson('null'))];
  const values = part.get('enum');
  return values?.type === 'array' ? enumOf(values) : undefined;
}

/** For a list of values, the function that keeps only those of another list. */
const within = oncePer((list: Constant[]) => {
  const allowed = new Set(list.map(({ value }) => canonical(value)));
  return oncePer((other: Constant[]) => other.filter(({ value }) => allowed.has(canonical(value))));
});

/** The values that all parts list, if any part lists values. */
export function constantsIn(parts: JsonNode[], more: Constant[][] = []): Constant[] | undefined {
  const [list, ...rest] = [...more, ...parts.map(listed).filter((one) => one !== undefined)];
  return list && rest.reduce((common, other) => within(other)(common), list);
}

/** The one value that the parts allow for a property, if they allow just one. */
export function constantAt(parts: JsonNode[], key: string): JsonNode | undefined {
  const values = constantsIn(partsOf(every(every(parts, 'properties'), key)));
  return values?.length === 1 ? values[0]?.value : undefined;
}

export const keysIn = (parts: JsonNode[]): string[] => [
  ...new Set(every(parts, 'properties').flatMap(({ members }) => members.map(({ key }) => key ?? ''))),
];

export const plainText = (value: JsonNode): string => value.string || compact(value);
