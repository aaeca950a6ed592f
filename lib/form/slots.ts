import type { JsonNode } from '@/lib/base/json/node';
import { draftOf } from '@/lib/schema/dialect';
import { type Entry, type Member, positionsIn, UNSET } from './draft';
import { oncePer, sameItems } from './once';
import { atLeast, atMost, every, first, isFalse } from './parts';
import { dependentsOf, type Shape, type Slot } from './shape';

export interface Property extends Slot {
  key: string;
}

/** For the first part of a shape, its properties as they were last worked out, and all that they followed from. */
const latest = new WeakMap<JsonNode, { from: unknown[]; properties: Property[] }>();

/** The properties that an object's form shows, in the schema's order. It is the same array while they stay the same. */
export function propertiesOf(shape: Shape, entry: Entry): Property[] {
  const dependents = dependentsOf(shape.parts, entry);
  const [owner] = shape.parts;
  const from = [...shape.parts, '', ...shape.undecided, '', ...dependents, ...[...shape.tags].flat()];
  const last = owner && latest.get(owner);
  if (last && sameItems(last.from, from)) return last.properties;
  const properties = readProperties(shape, dependents);
  if (owner) latest.set(owner, { from, properties });
  return properties;
}

/** The position of each property, by its key. */
export const orderOf = oncePer((properties: Property[]) => new Map(properties.map(({ key }, at) => [key, at])));

/** The members that no property shows, and so get rows of their own, with their positions. */
export function undeclaredIn(entry: Entry, properties: Property[]): [number, Member][] {
  if (entry.kind !== 'object') return [];
  const order = orderOf(properties);
  const positions = positionsIn(entry);
  return [...entry.members.entries()].filter(([at, { key }]) => !order.has(key) || positions.get(key) !== at);
}

function readProperties(shape: Shape, dependents: JsonNode[]): Property[] {
  const lists = [...every(shape.parts, 'required'), ...dependents];
  const required = new Set([
    ...shape.tags.keys(),
    ...lists.flatMap(({ items }) => items.flatMap((key) => key.string ?? [])),
  ]);
  const byKey = (parts: JsonNode[]): Map<string, JsonNode[]> => {
    const schemas = new Map<string, JsonNode[]>();
    for (const schema of every(parts, 'properties').flatMap(({ members }) => members)) {
      schemas.set(schema.key ?? '', [...(schemas.get(schema.key ?? '') ?? []), schema]);
    }
    return schemas;
  };
  const declared = byKey(shape.parts);
  const offered = byKey(shape.undecided);
  return [...new Set([...declared.keys(), ...offered.keys(), ...required])]
    .map((key) => ({
      key,
      schemas: declared.get(key) ?? offered.get(key)?.slice(0, 1) ?? extraSlot(shape).schemas,
      required: required.has(key),
      tag: shape.tags.get(key),
    }))
    .filter(({ schemas }) => !schemas.some(isFalse));
}

const patternsOf = (shape: Shape): JsonNode[] =>
  every(shape.parts, 'patternProperties').flatMap(({ members }) => members);
const extrasOf = (shape: Shape): JsonNode[] => [
  ...every(shape.parts, 'additionalProperties'),
  ...every(shape.parts, 'unevaluatedProperties'),
];

/**
 * The slot of a key that the user adds. Patterns are not run here, so a pattern's schema applies only if it is the only
 * one.
 */
export function extraSlot(shape: Shape): Slot {
  const patterns = patternsOf(shape);
  const extras = extrasOf(shape).filter((schema) => !isFalse(schema));
  if (patterns.length === 0) return { schemas: extras, required: true };
  return { schemas: patterns.length === 1 && extras.length === 0 ? patterns : [], required: true };
}

/**
 * Whether the form offers "Add key". A schema that lists properties and merely does not forbid others does not qualify.
 */
export function offersNewKeys(shape: Shape): boolean {
  if (patternsOf(shape).length > 0) return true;
  const extras = extrasOf(shape);
  return (
    !extras.some(isFalse) &&
    (extras.length > 0 || every(shape.parts, 'properties').every(({ members }) => members.length === 0))
  );
}

function tupleIn(part: JsonNode): { positions: JsonNode[]; rest?: JsonNode } {
  const items = part.get('items');
  if (items?.type === 'array') return { positions: items.items, rest: part.get('additionalItems') };
  return { positions: ((draftOf(part) ?? 2020) === 2020 && part.get('prefixItems')?.items) || [], rest: items };
}

/** How many positions have a schema of their own. */
export const tupleLength = (shape: Shape): number =>
  shape.parts.reduce((most, part) => Math.max(most, tupleIn(part).positions.length), 0);

/** An array's rows: its items, and any positions of a tuple that have none yet. */
export function itemsOf(shape: Shape, entry: Entry): Entry[] {
  const held = entry.kind === 'array' ? entry.items : [];
  return Array.from({ length: Math.max(tupleLength(shape), held.length) }, (_, at) => held[at] ?? UNSET);
}

export function itemSlot(shape: Shape, index: number): Slot {
  const schemas = shape.parts.map(tupleIn).flatMap(({ positions, rest }) => positions[index] ?? rest ?? []);
  const optional =
    index < tupleLength(shape) && first(shape.parts, 'minItems') && index >= atLeast(shape.parts, 'minItems');
  return { schemas, required: !optional };
}

export function offersNewItem(shape: Shape, count: number): boolean {
  const { schemas } = itemSlot(shape, count);
  return count < atMost(shape.parts, 'maxItems') && schemas.length > 0 && !schemas.some(isFalse);
}
