import { controlOf } from './control';
import { oncePer } from './once';
import { placesIn, type Row } from './outline';
import { partsOf } from './parts';
import { type Slot, shapeOf } from './shape';

/** Objects that refer to each other can hold endlessly many fields, so a search follows them only this far. */
const MAX_LEVELS = 4;
const MAX_ROWS = 10_000;

/** Rules out most fields more quickly than working out their shape would. */
function mayHaveFields({ schemas }: Slot): boolean {
  const type = schemas[0]?.get('type')?.string;
  if (type !== undefined) return type === 'object';
  return partsOf(schemas).some((part) => part.get('properties') || part.get('oneOf') || part.get('anyOf'));
}

/** The fields that a row would get from Fill in, one level deep. They are kept, since each search asks again. */
const known = new WeakMap<Slot, { row: Row; fields: Row[] }>();

function fieldsOf(row: Row): Row[] {
  const { id, pointer, slot, entry } = row;
  if (entry.kind !== 'unset' && entry.kind !== 'literal') return [];
  const last = known.get(slot);
  if (last?.row.id === id && last.row.pointer === pointer && last.row.entry === entry) return last.fields;
  const shape = mayHaveFields(slot) && shapeOf(slot, entry);
  const isObject = shape && controlOf(slot, shape, entry, id.split('/').length - 1) === 'object';
  const fields = isObject ? placesIn(row, shape).map((place) => ({ ...place, inner: 0 })) : [];
  known.set(slot, { row, fields });
  return fields;
}

/** A form's rows, with the fields of the objects that are not filled in. Only a search needs those. */
export const withClosedRows = oncePer((rows: Row[]): Row[] => {
  const all: Row[] = [];
  let left = MAX_ROWS;
  function add(row: Row, around: Row[]): void {
    all.push(row);
    // A recursive object is searched once.
    const repeats = around.some(({ slot }) => slot.schemas[0] === row.slot.schemas[0]);
    if (left <= 0 || repeats || around.length === MAX_LEVELS) return;
    const fields = fieldsOf(row);
    if (fields.length === 0) return;
    left -= fields.length;
    const within = [...around, row];
    for (const field of fields) add(field, within);
  }
  for (const row of rows) add(row, []);
  return all;
});
