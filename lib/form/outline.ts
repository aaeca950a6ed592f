import { pointerStepOf } from '@/lib/base/json/path';
import { controlOf } from './control';
import { type Entry, isSet, positionsIn, UNSET } from './draft';
import { oncePer, sameItems } from './once';
import { type Shape, type Slot, shapeOf } from './shape';
import { extraSlot, itemSlot, itemsOf, type Property, propertiesOf, tupleLength, undeclaredIn } from './slots';

/** One field of a form, drawn or not. */
export interface Row {
  /** Its JSON Pointer, except that an undeclared key, which can be retyped or repeated, goes by its position. */
  id: string;
  pointer: string;
  slot: Slot;
  entry: Entry;
  /** How many of the rows that follow are inside it. */
  inner: number;
}

type Place = Omit<Row, 'inner'>;

export const rowIdOf = (parent: string, step: string | number): string => parent + pointerStepOf(step);
/** No pointer has `~k`. */
export const undeclaredRowIdOf = (parent: string, position: number): string => `${parent}/~k${position}`;
export const parentOf = (idOrPointer: string): string => idOrPointer.slice(0, idOrPointer.lastIndexOf('/'));

const idsByParent = oncePer((_properties: Property[]) => new Map<string, string[]>());

/** The ids of an object's properties. They are kept, since making and hashing thousands would slow each keystroke. */
export function rowIdsOf(parent: string, properties: Property[]): string[] {
  const known = idsByParent(properties);
  const ids = known.get(parent) ?? properties.map(({ key }) => rowIdOf(parent, key));
  known.set(parent, ids);
  return ids;
}

/** Whether the row itself holds something that is sent. An object or an array with rows leaves that to them. */
export const isSent = ({ entry, inner }: Row): boolean =>
  inner === 0 ? isSet(entry) : entry.kind === 'object' && !entry.members.some(({ value }) => isSet(value));

/** The fields directly within an object or an array. */
export function placesIn({ id, pointer, entry }: Place, shape: Shape): Place[] {
  const place = (step: string | number, slot: Slot, value: Entry): Place => {
    const inner = rowIdOf(pointer, step);
    return { id: id === pointer ? inner : rowIdOf(id, step), pointer: inner, slot, entry: value };
  };
  if (shape.type === 'array') {
    const fixed = tupleLength(shape);
    const rest = itemSlot(shape, fixed);
    return itemsOf(shape, entry).map((item, at) => place(at, at < fixed ? itemSlot(shape, at) : rest, item));
  }
  const members = entry.kind === 'object' ? entry.members : [];
  const positions = positionsIn(entry);
  const properties = propertiesOf(shape, entry);
  const ids = rowIdsOf(id, properties);
  const pointers = rowIdsOf(pointer, properties);
  const extra = extraSlot(shape);
  return [
    ...properties.map((slot, at) => ({
      id: ids[at] as string,
      pointer: pointers[at] as string,
      slot,
      entry: members[positions.get(slot.key) ?? -1]?.value ?? UNSET,
    })),
    ...undeclaredIn(entry, properties).map(([at, { key, value }]) => ({
      ...place(key, extra, value),
      id: undeclaredRowIdOf(id, at),
    })),
  ];
}

/** A keystroke replaces only the entries around one field, so the rows within all others are kept. */
const known = new WeakMap<Entry, { place: Place; rows: Row[] }>();

function rowsWithin(place: Place, depth: number): Row[] {
  const { id, pointer, slot, entry } = place;
  const last = known.get(entry);
  if (last?.place.id === id && last.place.pointer === pointer && sameItems(last.place.slot.schemas, slot.schemas))
    return last.rows;
  const shape = shapeOf(slot, entry);
  const control = controlOf(slot, shape, entry, depth);
  const rows: Row[] = [];
  for (const each of control === 'object' || control === 'array' ? placesIn(place, shape) : []) {
    const inner = each.entry.kind === 'object' || each.entry.kind === 'array' ? rowsWithin(each, depth + 1) : [];
    rows.push({ id: each.id, pointer: each.pointer, slot: each.slot, entry: each.entry, inner: inner.length });
    for (const row of inner) rows.push(row);
  }
  known.set(entry, { place, rows });
  return rows;
}

/** Every field of a form, from top to bottom. */
export const outlineOf = (slot: Slot, root: Entry): Row[] => rowsWithin({ id: '', pointer: '', slot, entry: root }, 0);
