import { MAX_JSON_DEPTH } from '@/lib/base/limits';

/** Maps the start offset of each large value to its end offset, so that readers can skip it without scanning. */
export type Jumps = Map<number, number>;
/** Maps the start offset of each long array to those of its items. */
export type ItemStarts = Map<number, Uint32Array>;
export type Scan =
  | { ok: true; jumps?: Jumps; itemStarts?: ItemStarts }
  | { ok: false; offset: number; reason: string; isTooDeep?: true };

const JUMP_BYTES = 16 * 1024;
/** Down to this depth, a long text has jumps for smaller values too, and item starts. A result's rows are this deep. */
const SHALLOW = 4;
const SHALLOW_JUMP_BYTES = 256;
const SHALLOW_JUMPS_PER_LEVEL = 16 * 1024;
const LONG_ARRAY = 1000;
const MAX_ITEM_STARTS = 1_000_000;
const LITERALS: Record<number, string> = { 116: 'true', 102: 'false', 110: 'null' };

const tableOf = (characters: string): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(characters.includes(String.fromCharCode(byte))));
const ESCAPES = tableOf('"\\/bfnrt');
const HEX_DIGITS = tableOf('0123456789abcdefABCDEF');

export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;
export const OPEN_OBJECT = 0x7b;
export const OPEN_ARRAY = 0x5b;
/** Each closing bracket is two code points after its opening one. */
export const CLOSE = 2;

/**
 * Views a Buffer as a plain Uint8Array. The engine optimises the byte loops for one array class, and recompiles them
 * when the class changes.
 */
export const asUint8Array = (bytes: Uint8Array): Uint8Array =>
  bytes.constructor === Uint8Array ? bytes : new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);

export function skipSpace(bytes: Uint8Array, from: number): number {
  let at = from;
  for (let byte = bytes[at]; byte === 32 || byte === 10 || byte === 13 || byte === 9; byte = bytes[at]) at++;
  return at;
}

function skipDigits(bytes: Uint8Array, from: number): number {
  let at = from;
  while ((bytes[at] ?? 0) >= 48 && (bytes[at] ?? 0) <= 57) at++;
  return at;
}

// The three `endOf…` functions return the end of the token, or the complement (~) of the offset of a syntax error.
function endOfString(bytes: Uint8Array, start: number): number {
  const length = bytes.length;
  for (let at = start + 1; at < length; at++) {
    const byte = bytes[at] as number;
    if (byte > BACKSLASH) continue;
    if (byte === QUOTE) return at + 1;
    if (byte < 32) return ~at;
    if (byte !== BACKSLASH) continue;
    const escaped = bytes[++at] ?? 0;
    if (escaped === 117) {
      for (let digit = 1; digit <= 4; digit++) if (!HEX_DIGITS[bytes[at + digit] ?? 0]) return ~at;
    } else if (!ESCAPES[escaped]) return ~at;
  }
  return ~length;
}

function endOfNumber(bytes: Uint8Array, start: number): number {
  const first = bytes[start] === 45 ? start + 1 : start;
  let at = bytes[first] === 48 ? first + 1 : skipDigits(bytes, first);
  if (at === first) return ~at;
  if (bytes[at] === 46) {
    const fraction = at + 1;
    at = skipDigits(bytes, fraction);
    if (at === fraction) return ~at;
  }
  if (bytes[at] === 101 || bytes[at] === 69) {
    const exponent = bytes[at + 1] === 43 || bytes[at + 1] === 45 ? at + 2 : at + 1;
    at = skipDigits(bytes, exponent);
    if (at === exponent) return ~at;
  }
  return at;
}

function endOfLiteral(bytes: Uint8Array, start: number, word: string): number {
  for (let n = 0; n < word.length; n++) if (bytes[start + n] !== word.charCodeAt(n)) return ~start;
  return start + word.length;
}

function fault(bytes: Uint8Array, offset: number, expected: string): Scan {
  const reason = offset >= bytes.length ? `it ends where ${expected} should follow` : `expected ${expected}`;
  return { ok: false, offset: Math.min(offset, bytes.length), reason };
}

/** Checks that the bytes are exactly one JSON value, in one pass and without building it. */
export function scanJson(given: Uint8Array, maxDepth = MAX_JSON_DEPTH): Scan {
  const bytes = asUint8Array(given);
  const open: number[] = [];
  const jumps: Jumps | undefined = bytes.length >= JUMP_BYTES ? new Map() : undefined;
  const leastJump = Math.max(SHALLOW_JUMP_BYTES, (bytes.length / SHALLOW_JUMPS_PER_LEVEL) | 0);
  const itemStarts: ItemStarts | undefined = jumps && new Map();
  /** Of the arrays that are open, by depth. */
  const starts: number[][] = [];
  let startsLeft = jumps ? MAX_ITEM_STARTS : 0;
  let at = 0;
  let inObject = false;
  for (;;) {
    at = skipSpace(bytes, at);
    if (inObject) {
      const end = bytes[at] === QUOTE ? endOfString(bytes, at) : ~at;
      if (end < 0) return fault(bytes, ~end, 'a key in double quotes');
      at = skipSpace(bytes, end);
      if (bytes[at] !== 58) return fault(bytes, at, 'a colon');
      at = skipSpace(bytes, at + 1);
    } else if (startsLeft > 0 && open.length <= SHALLOW) {
      starts[open.length]?.push(at);
      startsLeft--;
    }
    let start = at;
    const byte = bytes[at] ?? 0;
    if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      if (open.length === maxDepth) {
        return {
          ok: false,
          offset: at,
          reason: "it is nested deeper than Loupe's limit of 1,000 levels",
          isTooDeep: true,
        };
      }
      at = skipSpace(bytes, at + 1);
      if (bytes[at] !== byte + CLOSE) {
        open.push(start);
        inObject = byte === OPEN_OBJECT;
        if (startsLeft > 0 && !inObject && open.length <= SHALLOW) starts[open.length] = [];
        continue;
      }
      at++;
    } else if (byte === QUOTE) {
      at = endOfString(bytes, at);
      if (at < 0) return fault(bytes, ~at, 'a closing quote or a valid escape');
    } else {
      const word = LITERALS[byte];
      at = word ? endOfLiteral(bytes, at, word) : endOfNumber(bytes, at);
      if (at < 0) return fault(bytes, ~at, ~at === start ? 'a value' : 'a digit');
    }
    for (;;) {
      if (at - start >= leastJump && (at - start >= JUMP_BYTES || open.length <= SHALLOW)) jumps?.set(start, at);
      at = skipSpace(bytes, at);
      if (open.length === 0)
        return at === bytes.length ? { ok: true, jumps, itemStarts } : fault(bytes, at, 'nothing more');
      start = open[open.length - 1] as number;
      inObject = bytes[start] === OPEN_OBJECT;
      if (bytes[at++] === 44) break;
      if (bytes[at - 1] !== (bytes[start] as number) + CLOSE) {
        return fault(bytes, at - 1, inObject ? 'a comma or }' : 'a comma or ]');
      }
      const items = startsLeft > 0 && !inObject ? starts[open.length] : undefined;
      if (items && items.length >= LONG_ARRAY) itemStarts?.set(start, new Uint32Array(items));
      open.pop();
    }
  }
}
