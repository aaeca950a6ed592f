import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { evaluate } from '@/lib/schema/evaluate';
import { formatHints } from '@/lib/schema/formats';
import { rootOf } from '@/lib/schema/ref';
import { rootSlot } from './control';
import { type Entry, entryOf, isSet, type Member, memberAt, UNSET, write } from './draft';
import { picksOf } from './initial';
import { atLeast, atMost, every, first } from './parts';
import { sampleOf } from './sample';
import { type Shape, type Slot, shapeOf } from './shape';
import { extraSlot, itemSlot, offersNewItem, offersNewKeys, propertiesOf, tupleLength } from './slots';

const FORMATS = new Map(
  Object.entries({
    date: '2025-01-31',
    'date-time': '2025-01-31T09:30:00Z',
    time: '09:30:00Z',
    duration: 'PT5M',
    email: 'user@example.com',
    'idn-email': 'user@example.com',
    hostname: 'example.com',
    'idn-hostname': 'example.com',
    ipv4: '192.0.2.1',
    ipv6: '2001:db8::1',
    uri: 'https://example.com/',
    url: 'https://example.com/',
    iri: 'https://example.com/',
    uuid: '3f2b8c1e-5a47-4d09-9b6e-7c1d2e3f4a5b',
    uuid4: '3f2b8c1e-5a47-4d09-9b6e-7c1d2e3f4a5b',
    'json-pointer': '/example',
    'relative-json-pointer': '0/example',
    byte: 'ZXhhbXBsZQ==',
    base64: 'ZXhhbXBsZQ==',
    base64url: 'ZXhhbXBsZQ',
  }),
);
/** A default that would show nothing. */
const BLANK = /^(null|""|\[\s*\]|\{\s*\})$/;
const MAX_VALUES = 3000;
const MAX_DEPTH = 12;
const MAX_REPEATS = 1000;
/** Optional fields are filled down to this depth, which keeps recursive examples short. */
const RICH_DEPTH = 2;

interface Search {
  valid(slot: Slot, entry: Entry): boolean;
  left: number;
}

/** `variant` makes the items of a list differ. */
interface Place {
  depth: number;
  variant: number;
}

function* strings({ parts }: Shape, variant: number): Generator<string> {
  const format = FORMATS.get((first(parts, 'format') ?? first(parts, 'contentEncoding'))?.string ?? '');
  if (format)
    yield variant === 0
      ? format
      : format.replace(/1|example/, (found) => (found === '1' ? `${variant + 1}` : found + variant));
  if (format) yield format;
  const least = Math.min(atLeast(parts, 'minLength'), 100_000);
  const most = atMost(parts, 'maxLength');
  const suffix = variant === 0 ? '' : String(variant + 1);
  yield 'example'.slice(0, Math.max(0, most - suffix.length)).padEnd(least - suffix.length, 'x') + suffix;
  for (const { string: pattern } of every(parts, 'pattern')) {
    const stretches = new Set([1, 3, 0, 2, 8, least, least - 1, least - 2, Math.ceil(least / 2)]);
    for (const shift of [0, 1, 7, 11, 19]) {
      for (const stretch of stretches) {
        const sample = sampleOf(pattern ?? '', stretch, variant + shift);
        if (sample !== undefined) yield sample.padEnd(least, 'x');
      }
    }
  }
}

function* numbers({ parts }: Shape, variant: number): Generator<string> {
  const bounds = (...keywords: string[]): JsonNode[] =>
    keywords.flatMap((keyword) => every(parts, keyword)).filter(({ type }) => type === 'number');
  const lows = bounds('minimum', 'exclusiveMinimum');
  const highs = bounds('maximum', 'exclusiveMaximum');
  const low = Math.max(...lows.map(({ text }) => Number(text)));
  const high = Math.min(...highs.map(({ text }) => Number(text)));
  const step = first(parts, 'multipleOf')?.number ?? 1;
  const up = Math.ceil(low / step) + variant;
  const down = Math.floor(high / step) - variant;
  const steps = [1 + variant, up, up + 1, down, down - 1].map((count) => count * step);
  for (const number of [...steps, low + (high - low) / (2 + variant), 0]) {
    if (Number.isFinite(number)) yield String(Number(number.toPrecision(15)));
  }
  for (const { text } of [...lows, ...highs]) {
    yield text;
    if (/^-?\d+$/.test(text)) yield* [String(BigInt(text) + 1n), String(BigInt(text) - 1n)];
  }
}

function objectOf(slot: Slot, base: Shape, place: Place, search: Search, wanted: (key: string) => boolean): Entry {
  const members: Member[] = [];
  const filled = (): Entry => ({ kind: 'object', members: [...members], picks: picksOf(base) });
  const inner = { ...place, depth: place.depth + 1 };
  const tried = new Set<string>();
  // Fields that no condition governs come first, and each value can then bring more.
  for (let shape = base; ; shape = shapeOf(slot, filled())) {
    const entry = filled();
    const fresh = propertiesOf(shape, entry).filter(
      ({ key, required }) => memberAt(entry, key) < 0 && (required || wanted(key)) && !tried.has(`${required} ${key}`),
    );
    if (fresh.length === 0) break;
    for (const property of fresh) {
      tried.add(`${property.required} ${property.key}`);
      const value = exampleFor(property, inner, search);
      if (property.required || search.valid(property, value)) members.push({ key: property.key, value });
    }
  }
  const isMap = offersNewKeys(base) && extraSlot(base).schemas.some(({ members }) => members.length > 0);
  const count = Math.min(Math.max(atLeast(base.parts, 'minProperties'), Number(isMap && wanted(''))), MAX_REPEATS);
  const pattern = first(base.parts, 'patternProperties')?.members[0]?.key;
  const names = every(base.parts, 'propertyNames');
  for (let variant = 0; members.length < count; variant++) {
    const name =
      names.length > 0 ? exampleFor({ schemas: names, required: true }, { ...inner, variant }, search) : UNSET;
    const key = name.kind === 'string' ? name.text : (pattern && sampleOf(pattern, 1, variant)) || `key${variant + 1}`;
    members.push({ key, value: exampleFor(extraSlot(base), inner, search) });
  }
  return filled();
}

function arrayOf(shape: Shape, place: Place, search: Search, least: number): Entry {
  const length = Math.min(Math.max(least, atLeast(shape.parts, 'minItems'), tupleLength(shape)), MAX_REPEATS);
  const contained = every(shape.parts, 'contains');
  const items = Array.from({ length: Math.max(length, contained.length) }, (_, at) => {
    const { schemas } = itemSlot(shape, at);
    const slot = { schemas: at === 0 ? [...contained, ...schemas] : schemas, required: true };
    return exampleFor(slot, { depth: place.depth + 1, variant: place.variant + at }, search);
  });
  return { kind: 'array', items };
}

function* candidates(slot: Slot, shape: Shape, place: Place, search: Search): Generator<Entry> {
  const { depth, variant } = place;
  const given = [...every(shape.parts, 'examples').flatMap(({ items }) => items), ...every(shape.parts, 'example')];
  const presets = [...given, ...every(shape.parts, 'default').filter(({ text }) => !BLANK.test(text))];
  if (!slot.tag) yield* presets.slice(variant).map(entryOf);
  const rich = depth < RICH_DEPTH;
  switch (shape.type) {
    case 'enum':
      for (const { value } of shape.constants.slice(variant).concat(shape.constants)) yield entryOf(value);
      return;
    case 'boolean':
      return yield* [variant === 0, variant !== 0].map((value): Entry => ({ kind: 'literal', text: String(value) }));
    case 'integer':
    case 'number':
      for (const text of numbers(shape, variant)) yield { kind: 'number', text };
      return;
    case 'array':
      if (depth <= RICH_DEPTH && offersNewItem(shape, 0)) yield arrayOf(shape, place, search, 1);
      return yield arrayOf(shape, place, search, 0);
    case 'object':
      if (rich) yield objectOf(slot, shape, place, search, () => true);
      yield objectOf(slot, shape, place, search, () => false);
      // For rules such as "exactly one of a and b".
      for (const one of propertiesOf(shape, UNSET).filter(({ required }) => !required)) {
        yield objectOf(slot, shape, place, search, (key) => key === one.key);
      }
      return;
    default:
      for (const text of strings(shape, variant)) yield { kind: 'string', text };
      if (shape.type === 'any') yield* ['1', 'true', '{}', '[]'].map((text) => entryOf(parseJson(text)));
  }
}

function exampleFor(slot: Slot, place: Place, search: Search): Entry {
  if (place.depth > MAX_DEPTH || search.left-- <= 0) return UNSET;
  const opening = shapeOf(slot, UNSET);
  const nothing: Entry = { kind: 'literal', text: 'null' };
  if (opening.nullable && place.depth > RICH_DEPTH && opening.type === 'object') return nothing;
  const others = opening.choices[0]?.options.slice(1).map((_, at) => shapeOf(slot, { kind: 'unset', picks: [at + 1] }));
  const shapes = [opening, ...(others ?? [])];
  const nests = ({ type }: Shape): number =>
    Number(place.depth > RICH_DEPTH && (type === 'object' || type === 'array'));
  let fallback: Entry | undefined;
  for (const shape of shapes.toSorted((a, b) => nests(a) - nests(b))) {
    for (const entry of candidates(slot, shape, place, search)) {
      if (search.valid(slot, entry)) return entry;
      fallback ??= entry;
      if (search.left <= 0) return fallback;
    }
  }
  return opening.nullable ? nothing : (fallback ?? UNSET);
}

/** Finds a value for any slot within `root`: one that fits, or the nearest. It validates, so keep it in a worker. */
export function examplesIn(root: Slot): (slot: Slot, variant?: number) => Entry {
  const document = root.schemas[0] as JsonNode;
  const valid: Search['valid'] = ({ schemas }, entry) => {
    const { text } = write(entry);
    const own = schemas.filter((schema) => rootOf(schema) === document);
    if (!isSet(entry) || text === undefined) return false;
    return own.every((schema) => evaluate(schema, text).violations.length + formatHints(schema, text).length === 0);
  };
  return (slot, variant = 0) =>
    exampleFor(slot, { depth: slot === root ? 0 : 1, variant }, { valid, left: MAX_VALUES });
}

/** Arguments that fit the schema, or the nearest that a short search finds. */
export function exampleOf(schemaText: string): string {
  const slot = rootSlot(schemaText);
  return write(examplesIn(slot)(slot)).text ?? '{}';
}
