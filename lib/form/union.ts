import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { canonical } from '@/lib/schema/decimal';
import { refOf } from '@/lib/schema/ref';
import { bareConstantsOf, type Constant, constantOf } from './constants';
import { type Entry, isNull, isSet } from './draft';
import { fits } from './fits';
import { oncePer } from './once';
import { constantAt, constantsIn, first, isFalse, keysIn, partsOf, plainText, typesIn } from './parts';

export interface Option {
  label: string;
  schema: JsonNode;
  types: string[];
  keys: string[];
  /** The discriminator: the property that distinguishes this option from the others, and its value here. */
  tag?: { key: string; value: JsonNode };
}

/** A union is either a list of values, or options with a form each. Null is a state of the field, not an option. */
export type Union = { constants: Constant[] } | { options: Option[] };

const DESCRIBING = ['type', 'properties', 'items', 'prefixItems', 'const', 'enum', 'anyOf', 'oneOf', '$ref'];

const nameOf = (ref: string | undefined): string | undefined => ref?.split(/[/#]/).at(-1) || undefined;

/** OpenAPI names the tag in `discriminator.mapping`, or by the option's own name. */
function mappedTag(discriminator: JsonNode | undefined, schema: JsonNode): JsonNode | undefined {
  const name = nameOf(refOf(schema));
  if (!discriminator || name === undefined) return undefined;
  const mapped = discriminator.get('mapping')?.members.find((one) => nameOf(one.string) === name);
  return parseJson(JSON.stringify(mapped?.key ?? name));
}

function labelOf(schema: JsonNode, parts: JsonNode[], tag: JsonNode | undefined): string {
  const named = schema.get('title')?.string ?? (tag && plainText(tag)) ?? first(parts, 'title')?.string;
  const values = constantsIn(parts)?.map(({ value }) => plainText(value));
  const [type = 'any JSON'] = typesIn(parts);
  const detail = keysIn(parts).slice(0, 3).join(', ') || first(parts, 'format')?.string;
  const item = first(parts, 'items')?.get('type')?.string;
  const described = item ? `array of ${item}` : detail ? `${type} (${detail})` : type;
  return named ?? nameOf(refOf(schema)) ?? values?.slice(0, 4).join(' | ') ?? described;
}

function read(list: JsonNode): Union {
  const bare = bareConstantsOf(list);
  if (bare) return { constants: bare };
  const owner = list.parent as JsonNode;
  // An option may refer back to the schema that lists it, so that schema counts as seen.
  const all = list.items
    .filter((schema) => !isFalse(schema))
    .map((schema) => ({ schema, parts: partsOf([schema], new Set([owner])) }));
  const lists = all.map(({ parts }) => constantsIn(parts));
  if (lists.length > 0 && lists.every((values) => values !== undefined)) {
    const titled = (values: Constant[], at: number): Constant[] =>
      values.length === 1
        ? values.map((one) => constantOf(one.value, one.title ?? all[at]?.schema.get('title')?.string))
        : values;
    return { constants: lists.flatMap(titled) };
  }
  // A union such as "a or b is required" only constrains the value, and gives the user nothing to choose.
  if (!all.some(({ parts }) => DESCRIBING.some((keyword) => first(parts, keyword)))) return { options: [] };
  const real = all.filter(
    ({ parts }, at) => `${typesIn(parts)}` !== 'null' && `${lists[at]?.map((c) => c.value.text)}` !== 'null',
  );
  const discriminator = owner.get('discriminator');
  const key =
    discriminator?.get('propertyName')?.string ??
    keysIn(real[0]?.parts ?? []).find((name) => real.length > 1 && real.every(({ parts }) => constantAt(parts, name)));
  const options = real.map(({ schema, parts }): Option => {
    const value = key === undefined ? undefined : (constantAt(parts, key) ?? mappedTag(discriminator, schema));
    const tag = key !== undefined && value ? { key, value } : undefined;
    return { label: labelOf(schema, parts, value), schema, types: typesIn(parts), keys: keysIn(parts), tag };
  });
  const counts = new Map<string, number>();
  for (const { label } of options) counts.set(label, (counts.get(label) ?? 0) + 1);
  const distinct = (label: string, at: number): string => (counts.get(label) === 1 ? label : `${label} #${at + 1}`);
  return { options: options.map((option, at) => ({ ...option, label: distinct(option.label, at) })) };
}

/** Reads the list of an `anyOf` or `oneOf`. */
export const unionOf: (list: JsonNode) => Union = oncePer(read);

/** Whether the entry is something that a control for one of these types can hold. */
export function holds(types: string[], entry: Entry): boolean {
  if (types.length === 0 || entry.kind === 'json' || entry.kind === 'unset' || isNull(entry)) return true;
  const type = entry.kind === 'literal' ? 'boolean' : entry.kind;
  return types.includes(type) || (type === 'number' && types.includes('integer'));
}

/** The index of the option that best fits a value that was not typed in the form, such as pasted JSON. */
export function likeliestOption(options: Option[], entry: Entry, value: JsonNode | undefined, former = 0): number {
  const preferred = options[former] ? former : 0;
  if (!isSet(entry) || isNull(entry)) return preferred;
  const scores = options.map(({ schema, types, keys, tag }) => {
    if (!holds(types, entry)) return -1;
    if (!value) return 0;
    const held = tag && value.get(tag.key);
    const tagged = held && canonical(held) === canonical(tag.value);
    const known = keys.filter((key) => value.get(key)).length / (value.members.length + 1);
    return (tagged ? 4 : 0) + (fits([schema], value) === false ? 0 : 2) + known;
  });
  const best = scores.reduce((a, b) => Math.max(a, b));
  return scores[preferred] === best ? preferred : scores.indexOf(best);
}
