import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { type Entry, entryOf, type Member, UNSET } from './draft';
import { fits } from './fits';
import { atLeast, first } from './parts';
import { type Shape, type Slot, shapeOf } from './shape';
import { itemSlot, propertiesOf, tupleLength } from './slots';

/** Required objects can nest endlessly, or double at each level. Past this many fields, they start closed. */
const MAX_FIELDS = 500;
const MAX_ROUNDS = 5;
const EMPTY_TEXT = parseJson('""');

interface Walk {
  /** Optional fields start at their defaults too. */
  prefill: boolean;
  left: number;
  within: JsonNode[];
}

const walkOf = (prefill: boolean): Walk => ({ prefill, left: MAX_FIELDS, within: [] });

export const picksOf = (shape: Shape): number[] | undefined =>
  shape.choices.length > 0 ? shape.choices.map(({ picked }) => picked) : undefined;

function filledObject(slot: Slot, picks: number[] | undefined, walk: Walk): Entry {
  const members: Member[] = [];
  const filled = (): Entry => ({ kind: 'object', members: [...members], picks });
  const done = new Set<string>();
  // An initial value can satisfy a condition that adds more fields, so repeat until none is added.
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const entry = filled();
    const fresh = propertiesOf(shapeOf(slot, entry), entry).filter(({ key }) => !done.has(key));
    if (fresh.length === 0) break;
    const conditional =
      round === 0 ? new Set(propertiesOf(shapeOf(slot, { ...UNSET, picks }), UNSET).map((p) => p.key)) : undefined;
    for (const property of fresh.filter(({ key }) => !conditional || conditional.has(key))) {
      done.add(property.key);
      const value = start(property, walk);
      if (value.kind !== 'unset') members.push({ key: property.key, value });
    }
  }
  return filled();
}

function empty(slot: Slot, shape: Shape, walk: Walk): Entry {
  const picks = picksOf(shape);
  const unset: Entry = { kind: 'unset', picks };
  const inner = (): Walk => Object.assign(walk, { within: [...walk.within, ...shape.parts] });
  switch (shape.type) {
    case 'string':
      return fits(
        shape.parts.filter((part) => !part.get('anyOf') && !part.get('oneOf')),
        EMPTY_TEXT,
      )
        ? { kind: 'string', text: '', picks }
        : unset;
    case 'boolean':
      return { kind: 'literal', text: 'false', picks };
    case 'enum':
      return shape.constants.length === 1 && shape.constants[0]
        ? { ...entryOf(shape.constants[0].value), picks }
        : unset;
    case 'object':
      return filledObject(slot, picks, inner());
    case 'array': {
      const length = tupleLength(shape);
      if (length === 0 && atLeast(shape.parts, 'minItems') > 0) return unset;
      inner();
      return { kind: 'array', items: Array.from({ length }, (_, at) => start(itemSlot(shape, at), walk)), picks };
    }
    default:
      return unset;
  }
}

function start(slot: Slot, walk: Walk): Entry {
  if (!slot.required && !walk.prefill) return UNSET;
  const shape = shapeOf(slot, UNSET);
  const preset = slot.tag ?? first(shape.parts, 'default');
  if (preset) return entryOf(preset);
  if (!slot.required) return UNSET;
  const { within } = walk;
  const nests = shape.type === 'object' || shape.type === 'array';
  const repeats = shape.parts.some((part) => within.includes(part) && (part.get('properties') || part.get('type')));
  if (walk.left-- <= 0 ? nests : nests && repeats) return UNSET;
  const entry = empty(slot, shape, walk);
  walk.within = within;
  return entry;
}

/** The initial value of a slot: unset if it is optional, else its default, else the empty value if that is valid. */
export const initialOf = (slot: Slot, prefill: boolean): Entry => start(slot, walkOf(prefill));

/** The value of a slot after the user opens it, or selects the union options `picks`. */
export const openedOf = (slot: Slot, picks: number[] | undefined, prefill: boolean): Entry =>
  empty(slot, shapeOf(slot, { kind: 'unset', picks }), walkOf(prefill));
