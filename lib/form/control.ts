import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { compact } from '@/lib/base/json/write';
import { type Entry, isNull, isSet, tryJson, UNSET } from './draft';
import { choiceOfItems, optionsOf, selectedIn } from './options';
import { every, first, keysIn } from './parts';
import { type Shape, type Slot, shapeOf } from './shape';
import { extraSlot, itemSlot, offersNewKeys, propertiesOf, tupleLength } from './slots';
import { holds } from './union';

export type Control = 'text' | 'number' | 'checkbox' | 'select' | 'multiple' | 'object' | 'array' | 'json';

/** Beyond these a value is edited as JSON, which is quicker to draw and to read. */
const MAX_ROWS = 5000;
const MAX_DEPTH = 24;
const MAX_CHECKBOXES = 30;
const LIMITS = { minimum: '≥', exclusiveMinimum: '>', maximum: '≤', exclusiveMaximum: '<', multipleOf: 'step' };

/** The slot for a tool's arguments, from a schema or its text. A missing or unparsable schema allows any object. */
export function rootSlot(given: JsonNode | string | undefined): Slot {
  const schema = typeof given === 'object' ? given.alone : tryJson(given ?? '{}');
  const object = parseJson('{"type":"object"}');
  return { schemas: schema instanceof Error ? [object] : [schema, object], required: true };
}

function arrayControl(shape: Shape, items: Entry[]): Control {
  const choice = choiceOfItems(shape);
  const count = choice ? optionsOf(choice).length : 0;
  if (choice && count > 0 && count <= MAX_CHECKBOXES && items.length <= count) {
    const chosen = new Set(items.map((item) => selectedIn(choice, item)));
    if (chosen.size === items.length && !chosen.has(-1)) return 'multiple';
  }
  const untyped = tupleLength(shape) === 0 && shapeOf(itemSlot(shape, 0), UNSET).type === 'any';
  return untyped || items.length > MAX_ROWS ? 'json' : 'array';
}

function objectControl(shape: Shape, entry: Entry, depth: number): Control {
  const count = entry.kind === 'object' ? entry.members.length : 0;
  if (count > MAX_ROWS && count > MAX_ROWS + keysIn(shape.parts).length) return 'json';
  if (depth === 0 || !offersNewKeys(shape) || propertiesOf(shape, entry).length > 0) return 'object';
  return shapeOf(extraSlot(shape), UNSET).type === 'any' ? 'json' : 'object';
}

/** The control for a value. Whatever no other control can show exactly gets JSON. */
export function controlOf(slot: Slot, shape: Shape, entry: Entry, depth: number): Control {
  if (entry.kind === 'json' || shape.type === 'any' || depth > MAX_DEPTH) return 'json';
  if (isNull(entry) && depth === 0) return 'json';
  if (shape.type === 'enum') return !isSet(entry) || selectedIn(shape, entry) >= 0 ? 'select' : 'json';
  if (!holds([shape.type], entry)) return 'json';
  switch (shape.type) {
    case 'string':
      // A text area turns a carriage return into a line feed.
      return entry.kind === 'string' && entry.text.includes('\r') ? 'json' : 'text';
    case 'number':
    case 'integer':
      return 'number';
    case 'boolean':
      if (isNull(entry) && !shape.nullable) return 'json';
      return slot.required && !shape.nullable ? 'checkbox' : 'select';
    case 'array':
      return arrayControl(shape, entry.kind === 'array' ? entry.items : []);
    case 'object':
      return objectControl(shape, entry, depth);
  }
}

/** The type and its limits in a few words, such as `integer ≥ 1`. */
export function summaryOf({ type, parts }: Shape): string {
  if (type === 'enum') return '';
  const limits = Object.entries(LIMITS).flatMap(([keyword, sign]) =>
    every(parts, keyword)
      // zod bounds every integer by 2^53, which tells the reader nothing.
      .filter(({ number }) => number !== undefined && Math.abs(number) !== Number.MAX_SAFE_INTEGER)
      .map(({ text }) => `${sign} ${text}`),
  );
  const format = first(parts, 'format')?.string ?? first(parts, 'contentEncoding')?.string;
  const pattern = format ? undefined : first(parts, 'pattern')?.string;
  return [type === 'any' ? 'any JSON' : (format ?? type), ...limits, pattern].filter(Boolean).join(' ');
}

/** The placeholder of an empty input, which says whether the value is null, empty or not set. */
export function placeholderOf(shape: Shape, entry: Entry): string {
  if (isNull(entry)) return 'null';
  if (isSet(entry)) return entry.kind === 'string' ? 'empty string' : 'empty';
  const preset = first(shape.parts, 'default');
  return preset ? `not set · default ${compact(preset).slice(0, 200)}` : 'not set';
}

/** The base64 variant that the field takes, if its schema or name suggests that it holds a file. */
export function encodingOf({ parts }: Shape, name: string): 'base64' | 'base64url' | undefined {
  const said = ['contentEncoding', 'format', 'description'].map((keyword) => first(parts, keyword)?.string);
  const words = [name, ...said].join(' ');
  if (/base-?64-?url/i.test(words)) return 'base64url';
  return /base[-_ ]?64/i.test(words) || said[1] === 'byte' ? 'base64' : undefined;
}
