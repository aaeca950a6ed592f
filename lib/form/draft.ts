import { type JsonNode, JsonSyntaxError, parseJson } from '@/lib/base/json/node';
import { pointerOf } from '@/lib/base/json/path';
import { compact, pretty } from '@/lib/base/json/write';
import type { Violation } from '@/lib/schema/validate';
import { oncePer } from './once';

export interface Member {
  key: string;
  value: Entry;
  /** The user typed this member's key, so it stays in its own row even if the key matches a declared property. */
  added?: true;
}

type Value =
  | { kind: 'unset' }
  /** `number` and `json` hold text as typed, valid or not; `literal` is true, false or null. */
  | { kind: 'string' | 'number' | 'literal' | 'json'; text: string }
  | { kind: 'array'; items: Entry[] }
  /** `hidden` holds the members whose schema condition no longer applies. They are kept but not sent. */
  | { kind: 'object'; members: Member[]; hidden?: Member[] };

/** An entry is never changed, since what follows from it is remembered. */
export type Entry = Value & {
  /** The index of the selected option, for each union in the value's schema. */
  picks?: number[];
  /** The picks from before the value was edited as JSON. They decide between options that fit it equally well. */
  formerPicks?: number[];
  /** What a field held before it was switched to JSON, for the choices within it. */
  was?: Entry;
  /** Values typed under the union options that are not selected. They are never sent. */
  others?: Entry[];
};

/**
 * Everything typed into a form. What is sent follows from the draft alone, never from the schema, and the form shows
 * every value that is sent. So a schema that changes can neither drop a value nor slip one in.
 */
export interface Draft {
  root: Entry;
  /** The JSON view's text, if that view was edited last. While the text is invalid, `root` is the last valid value. */
  json?: string;
}

export interface Written {
  /** The JSON text. Undefined if the value is not set, or has faults. */
  text: string | undefined;
  /** An error for each typed value that is not valid JSON. */
  faults: Violation[];
}

export const UNSET: Entry = { kind: 'unset' };
export const NULL: Entry = { kind: 'literal', text: 'null' };
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

export const isNull = (entry: Entry): boolean => entry.kind === 'literal' && entry.text === 'null';
export const isSet = (entry: Entry): boolean =>
  entry.kind === 'number' || entry.kind === 'json' ? entry.text.trim() !== '' : entry.kind !== 'unset';

/** For each key, the position of the member that a declared property of that name shows. */
export const positionsIn = oncePer((entry: Entry): Map<string, number> => {
  const positions = new Map<string, number>();
  if (entry.kind === 'object') entry.members.forEach(({ key, added }, at) => void (added || positions.set(key, at)));
  return positions;
});

export const memberAt = (entry: Entry, key: string): number => positionsIn(entry).get(key) ?? -1;

export const memberOf = (entry: Entry, key: string): Entry =>
  (entry.kind === 'object' && entry.members[memberAt(entry, key)]?.value) || UNSET;

export function tryJson(text: string): JsonNode | JsonSyntaxError {
  try {
    return parseJson(text);
  } catch (error) {
    if (error instanceof JsonSyntaxError) return error;
    throw error;
  }
}

export function entryOf(node: JsonNode): Entry {
  switch (node.type) {
    case 'object':
      return { kind: 'object', members: node.members.map((one) => ({ key: one.key ?? '', value: entryOf(one) })) };
    case 'array':
      return { kind: 'array', items: node.items.map(entryOf) };
    case 'string':
      return { kind: 'string', text: node.string ?? '' };
    default:
      return { kind: node.type === 'number' ? 'number' : 'literal', text: node.text };
  }
}

/** The draft after the JSON view's text was edited. */
export function withJson(draft: Draft | undefined, json: string): Draft {
  const node = tryJson(json);
  return {
    root:
      node instanceof Error
        ? (draft?.root ?? { kind: 'object', members: [] })
        : keepChoices(entryOf(node), draft?.root),
    json,
  };
}

/** A draft that sends exactly these arguments. */
export function draftOf(jsonText: string): Draft {
  const node = tryJson(jsonText);
  return withJson(undefined, node instanceof Error ? jsonText : pretty(node));
}

/** Unset items at an array's end are left out. */
const sentItems = (items: Entry[]): Entry[] => items.slice(0, items.findLastIndex(isSet) + 1);

/** The entry as indented text, with every value as typed, valid or not. */
function typedText(entry: Entry, indent: string): string {
  const deeper = `${indent}  `;
  const block = (open: string, lines: string[], close: string): string =>
    lines.length === 0 ? open + close : `${open}\n${deeper}${lines.join(`,\n${deeper}`)}\n${indent}${close}`;
  switch (entry.kind) {
    case 'json': {
      const node = tryJson(entry.text);
      return node instanceof Error ? entry.text : pretty(node, indent);
    }
    case 'array': {
      const lines = sentItems(entry.items).map((item) => typedText(item, deeper));
      return block('[', lines, ']');
    }
    case 'object': {
      const lines = entry.members
        .filter(({ value }) => isSet(value))
        .map(({ key, value }) => `${JSON.stringify(key)}: ${typedText(value, deeper)}`);
      return block('{', lines, '}');
    }
    default:
      return scalarText(entry);
  }
}

function scalarText(entry: Entry): string {
  if (!('text' in entry)) return '';
  return entry.kind === 'string' ? JSON.stringify(entry.text) : entry.text.trim();
}

/** The entry as text to edit. */
export const editableText = oncePer((entry: Entry) => (entry.kind === 'json' ? entry.text : typedText(entry, '')));

const faulty = (message: string): Written => ({ text: undefined, faults: [{ pointer: '', message }] });

/** A keystroke replaces only the entries around one field, so the text of all others is kept. */
const joinedText = oncePer((entry: Entry): Written => {
  if (entry.kind === 'json') return writeJson(entry.text);
  const faults: Violation[] = [];
  const inner = (step: string | number, value: Entry): string | undefined => {
    const written = isSet(value) ? compactText(value) : faulty('Needs a value, because later items have one.');
    for (const { pointer, message } of written.faults) faults.push({ pointer: pointerOf([step]) + pointer, message });
    return written.text;
  };
  const members = entry.kind === 'object' ? entry.members.filter(({ value }) => isSet(value)) : [];
  const text =
    entry.kind === 'array'
      ? `[${sentItems(entry.items).map((item, index) => inner(index, item))}]`
      : `{${members.map(({ key, value }) => `${JSON.stringify(key)}:${inner(key, value)}`)}}`;
  return { text: faults.length > 0 ? undefined : text, faults };
});

function compactText(entry: Entry): Written {
  if (entry.kind === 'array' || entry.kind === 'object' || entry.kind === 'json') return joinedText(entry);
  const text = scalarText(entry);
  if (entry.kind !== 'number' || NUMBER.test(text)) return { text, faults: [] };
  return faulty('Is not a number as JSON writes one, such as 12, -0.5 or 1e6.');
}

export const write = (entry: Entry): Written => (isSet(entry) ? compactText(entry) : { text: undefined, faults: [] });

function writeJson(json: string): Written {
  const node = tryJson(json);
  return node instanceof Error ? faulty(node.message) : { text: compact(node), faults: [] };
}

/** The arguments that the draft sends. */
export function argumentsOf({ root, json }: Draft): Written {
  if (json !== undefined) return writeJson(json);
  const written = isSet(root) ? write(root) : { text: '{}', faults: [] };
  // Values that are each valid can together be nested too deeply.
  const whole = written.text === undefined ? undefined : tryJson(written.text);
  return whole instanceof Error ? faulty(whole.message) : written;
}

/**
 * Gives a value that was read from JSON what JSON cannot hold: the union options that were selected in the same places
 * before, and what was typed under the other options.
 */
export function keepChoices(next: Entry, old: Entry | undefined): Entry {
  if (!old) return next;
  const formerPicks = old.picks ?? old.formerPicks;
  const kept = { ...next, ...(formerPicks && { formerPicks }), ...(old.others && { others: old.others }) };
  if (kept.kind === 'array' && old.kind === 'array')
    return { ...kept, items: kept.items.map((item, index) => keepChoices(item, old.items[index])) };
  if (kept.kind !== 'object' || old.kind !== 'object') return kept;
  const before = new Map(old.members.map(({ key, value }) => [key, value]));
  return {
    ...kept,
    members: kept.members.map(({ key, value }) => ({ key, value: keepChoices(value, before.get(key)) })),
  };
}

/** How much was typed into an entry, sent or not. */
interface Typed {
  values: number;
  characters: number;
}

function typedIn(entry: Entry): Typed {
  const characters = 'text' in entry && entry.kind !== 'literal' ? entry.text.length : 0;
  const typed = { values: Math.sign(characters), characters };
  const add = (inner: Entry): void => {
    const { values, characters } =
      inner.kind === 'array' || inner.kind === 'object' ? typedWithin(inner) : typedIn(inner);
    typed.values += values;
    typed.characters += characters;
  };
  entry.others?.forEach(add);
  if (entry.kind === 'array') entry.items.forEach(add);
  if (entry.kind === 'object') for (const { value } of entry.members.concat(entry.hidden ?? [])) add(value);
  return typed;
}

const typedWithin: (entry: Entry) => Typed = oncePer(typedIn);

/** Whether an edit takes whole values away, as removing an item does, where a keystroke changes one. */
export function dropsTyped(before: Draft, after: Draft): boolean {
  if (after.json !== undefined) return false;
  const old = typedWithin(before.root);
  const now = typedWithin(after.root);
  return now.values < old.values && old.characters - now.characters > 1;
}
