import {
  asUint8Array,
  BACKSLASH,
  CLOSE,
  type ItemStarts,
  type Jumps,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  type Scan,
  scanJson,
  skipSpace,
} from './scan';
import { decode, encode } from './utf8';

export type JsonType = 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null';

/** Child positions from the root. Positions, unlike keys, tell duplicate keys apart. */
export type JsonPath = number[];
/** A path step that enters the JSON held in a string. */
export const INTO_TEXT = -1;

const TYPES: Record<number, JsonType> = {
  [OPEN_OBJECT]: 'object',
  [OPEN_ARRAY]: 'array',
  [QUOTE]: 'string',
  116: 'boolean',
  102: 'boolean',
  110: 'null',
};
const SHORT_STRING = 32;
/** An object with more members than this gets an index, so that looking each of them up is not quadratic. */
const FEW_MEMBERS = 200;
const indexes = new WeakMap<JsonNode, Map<string | undefined, JsonNode>>();

interface Source {
  bytes: Uint8Array;
  jumps?: Jumps;
  itemStarts?: ItemStarts;
}

function skipString(bytes: Uint8Array, start: number): number {
  let at = start + 1;
  while (bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
  return at + 1;
}

function skipValue({ bytes, jumps }: Source, start: number): number {
  const known = jumps?.get(start);
  if (known) return known;
  const first = bytes[start];
  if (first === QUOTE) return skipString(bytes, start);
  let at = start + 1;
  if (first !== OPEN_OBJECT && first !== OPEN_ARRAY) {
    for (let byte = bytes[at] ?? 0; byte > 32 && byte !== 44 && byte !== 93 && byte !== 125; ) byte = bytes[++at] ?? 0;
    return at;
  }
  for (let depth = 1; depth > 0; ) {
    const byte = bytes[at];
    if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++;
    else if (byte === OPEN_OBJECT + CLOSE || byte === OPEN_ARRAY + CLOSE) depth--;
    at = byte === QUOTE ? skipString(bytes, at) : at + 1;
  }
  return at;
}

/** Short and plain strings that were read lately, each in a slot that its length and a few of its bytes decide. */
const recent: string[] = new Array(1024).fill('');

/** Keys and method names are the hot path of a flood. They are nearly always short, plain, and seen before. */
function shortStringAt(bytes: Uint8Array, from: number, length: number): string | undefined {
  const ends = (bytes[from] as number) * 31 + (bytes[from + length - 1] as number);
  const slot = ((ends * 31 + (bytes[from + (length >> 1)] as number)) * 31 + length) & 1023;
  const seen = recent[slot] as string;
  let at = 0;
  if (seen.length === length) while (at < length && seen.charCodeAt(at) === bytes[from + at]) at++;
  if (at === seen.length && at === length) return seen;
  let text = '';
  for (at = from; at < from + length; at++) {
    const byte = bytes[at] as number;
    if (byte >= 128 || byte === BACKSLASH) return undefined;
    text += String.fromCharCode(byte);
  }
  recent[slot] = text;
  return text;
}

function stringAt(bytes: Uint8Array, start: number, end: number): string {
  const short = end - start <= SHORT_STRING ? shortStringAt(bytes, start + 1, end - start - 2) : undefined;
  if (short !== undefined) return short;
  const written = decode(bytes.subarray(start + 1, end - 1));
  return written.includes('\\') ? JSON.parse(`"${written}"`) : written;
}

/**
 * A value within checked JSON bytes. Children are found on first use, and nothing is converted until asked for, so
 * digits, key order and duplicate keys survive and a huge message costs only what is read of it.
 */
export class JsonNode {
  private found?: JsonNode[];
  private held?: JsonNode | null;

  constructor(
    private readonly source: Source,
    readonly start: number,
    readonly end: number,
    readonly parent?: JsonNode,
    readonly index = 0,
    /** Set for the members of an object. */
    readonly key?: string,
  ) {}

  get type(): JsonType {
    return TYPES[this.source.bytes[this.start] as number] ?? 'number';
  }

  get size(): number {
    return this.end - this.start;
  }

  get bytes(): Uint8Array {
    return this.source.bytes.subarray(this.start, this.end);
  }

  /** The value's JSON text, exactly as written. */
  get text(): string {
    return decode(this.bytes);
  }

  get string(): string | undefined {
    return this.type === 'string' ? stringAt(this.source.bytes, this.start, this.end) : undefined;
  }

  get number(): number | undefined {
    return this.type === 'number' ? Number(this.text) : undefined;
  }

  get isTrue(): boolean {
    return this.source.bytes[this.start] === 116;
  }

  get isContainer(): boolean {
    return this.type === 'object' || this.type === 'array';
  }

  /** The elements, if this is an array. */
  get items(): JsonNode[] {
    return this.type === 'array' ? this.children : [];
  }

  /** The members, if this is an object. */
  get members(): JsonNode[] {
    return this.type === 'object' ? this.children : [];
  }

  get children(): JsonNode[] {
    this.found ??= this.findChildren();
    return this.found;
  }

  /** Finds the children without keeping them, for a single pass over many nodes. */
  findChildren(): JsonNode[] {
    const children: JsonNode[] = [];
    if (!this.isContainer) return children;
    const { bytes } = this.source;
    const keyed = bytes[this.start] === OPEN_OBJECT;
    for (let at = skipSpace(bytes, this.start + 1); at < this.end - 1; ) {
      let key: string | undefined;
      if (keyed) {
        const keyEnd = skipString(bytes, at);
        key = stringAt(bytes, at, keyEnd);
        at = skipSpace(bytes, skipSpace(bytes, keyEnd) + 1);
      }
      const end = skipValue(this.source, at);
      children.push(new JsonNode(this.source, at, end, this, children.length, key));
      at = skipSpace(bytes, end) + 1;
      if (at < this.end) at = skipSpace(bytes, at);
    }
    return children;
  }

  /** Where each element begins, if this is an array. With `itemAt`, a long one is read without a node for each. */
  findItemStarts(): Uint32Array {
    const known = this.source.itemStarts?.get(this.start);
    if (known) return known;
    const starts: number[] = [];
    const { bytes } = this.source;
    for (let at = skipSpace(bytes, this.start + 1); bytes[this.start] === OPEN_ARRAY && at < this.end - 1; ) {
      starts.push(at);
      at = skipSpace(bytes, skipSpace(bytes, skipValue(this.source, at)) + 1);
    }
    return new Uint32Array(starts);
  }

  itemAt(start: number, index: number): JsonNode {
    return new JsonNode(this.source, start, skipValue(this.source, start), this, index);
  }

  /** Follows keys downwards. Of duplicate keys the last wins, as in JSON.parse. */
  get(...keys: string[]): JsonNode | undefined {
    let node: JsonNode | undefined = this;
    for (let step = 0; node && step < keys.length; step++) node = node.member(keys[step] as string);
    return node;
  }

  // A plain loop, because a long list is read before the engine has optimised anything that takes a callback.
  private member(key: string): JsonNode | undefined {
    if (this.source.bytes[this.start] !== OPEN_OBJECT) return undefined;
    const { children } = this;
    if (children.length > FEW_MEMBERS) {
      if (!indexes.has(this)) indexes.set(this, new Map(children.map((child) => [child.key, child])));
      return indexes.get(this)?.get(key);
    }
    for (let at = children.length - 1; at >= 0; at--) {
      const own = (children[at] as JsonNode).key as string;
      if (own.length === key.length && own === key) return children[at];
    }
    return undefined;
  }

  /** The object or array that this string holds as JSON text, if it holds one. */
  get inner(): JsonNode | undefined {
    if (this.held === undefined) {
      const opening = decode(this.bytes.subarray(0, 64));
      const node = /^"(\s|\\[nrt])*[[{]/.test(opening) ? readJson(encode(this.string ?? '')) : undefined;
      this.held = node ? new JsonNode(node.source, node.start, node.end, this, INTO_TEXT) : null;
    }
    return this.held ?? undefined;
  }

  /** The same value as the root of a document of its own, without scanning it again. */
  get alone(): JsonNode {
    return new JsonNode(this.source, this.start, this.end);
  }

  at(path: JsonPath): JsonNode | undefined {
    let node: JsonNode | undefined = this;
    for (const step of path) node = step === INTO_TEXT ? node?.inner : node?.children[step];
    return node;
  }

  get path(): JsonPath {
    return this.parent ? [...this.parent.path, this.index] : [];
  }

  /** Keys and indexes from the root of this node's JSON text. */
  get steps(): (string | number)[] {
    return this.parent && this.index !== INTO_TEXT ? [...this.parent.steps, this.key ?? this.index] : [];
  }
}

/** The root node, or undefined if the bytes are not JSON. Pass `scan` if the bytes have been scanned already. */
export function readJson(given: Uint8Array, scan: Scan = scanJson(given)): JsonNode | undefined {
  if (!scan.ok) return undefined;
  const bytes = asUint8Array(given);
  let end = bytes.length;
  while ((bytes[end - 1] as number) <= 32) end--;
  return new JsonNode({ bytes, jumps: scan.jumps, itemStarts: scan.itemStarts }, skipSpace(bytes, 0), end);
}

export class JsonSyntaxError extends Error {
  constructor(
    readonly reason: string,
    readonly line: number,
    readonly column: number,
  ) {
    super(`Invalid JSON at line ${line}, column ${column}: ${reason}.`);
  }
}

/** Reads JSON that a person typed. Throws a JsonSyntaxError that says where it is wrong. */
export function parseJson(text: string): JsonNode {
  const bytes = encode(text);
  const scan = scanJson(bytes);
  if (scan.ok) return readJson(bytes, scan) as JsonNode;
  const lines = decode(bytes.subarray(0, scan.offset)).split('\n');
  throw new JsonSyntaxError(scan.reason, lines.length, (lines.at(-1)?.length ?? 0) + 1);
}
