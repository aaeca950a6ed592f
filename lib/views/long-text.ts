import type { JsonNode } from '@/lib/base/json/node';
import { BACKSLASH } from '@/lib/base/json/scan';
import { decode, encode } from '@/lib/base/json/utf8';
import { Offsets } from './offsets';

const PIECE_BYTES = 32 * 1024;
const LONGEST_ESCAPE = '\\uffff'.length;
const LOW_SURROGATE = /[\udc00-\udfff]/;
const SURROGATE_PAIR = /^[\ud800-\udbff][\udc00-\udfff]$/;

const continuesCharacter = (byte = 0): boolean => (byte & 0xc0) === 0x80;

function startOfCharacter(bytes: Uint8Array, at: number): number {
  for (let start = at; start > at - 4; start--) if (!continuesCharacter(bytes[start])) return start;
  return at;
}

/** The start of the escape that `at` may be inside of, or else `at`. No escape is open at `from`. */
function startOfEscape(bytes: Uint8Array, from: number, at: number): number {
  for (let last = at - 1; last > at - LONGEST_ESCAPE; last--) {
    if (bytes[last] !== BACKSLASH) continue;
    let first = last;
    while (first > from && bytes[first - 1] === BACKSLASH) first--;
    return (last - first) % 2 === 0 ? last : at;
  }
  return at;
}

/** Text that stays in its frame's bytes, and is decoded a piece at a time. Offsets into it count UTF-16 units. */
export class LongText {
  readonly length: number = 0;
  /** Its size as UTF-8, in bytes. */
  readonly size: number = 0;
  readonly lineStarts = new Offsets();
  /** The length of its longest line, without the line feed. */
  readonly width: number = 0;
  readonly hasSurrogates: boolean = false;
  private readonly byteStarts: number[] = [];
  private readonly starts = new Offsets();
  private latest?: { index: number; text: string };

  /** With `isEscaped`, the bytes are what is between the quotes of a JSON string. */
  constructor(
    private readonly bytes: Uint8Array,
    private readonly isEscaped: boolean,
  ) {
    let lineStart = 0;
    let before = '';
    for (let from = 0, to = 0; from < bytes.length; from = to) {
      to = this.endOfPiece(from);
      const written = decode(bytes.subarray(from, to));
      const text = this.unescape(written);
      this.byteStarts.push(from);
      this.starts.push(this.length);
      for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) {
        this.lineStarts.push(lineStart);
        this.width = Math.max(this.width, this.length + at - lineStart);
        lineStart = this.length + at + 1;
      }
      this.length += text.length;
      this.hasSurrogates ||= LOW_SURROGATE.test(text);
      // Without `\u`, each escape is one byte longer than its character.
      this.size += written.includes('\\u') ? encode(text).length : to - from - (written.length - text.length);
      // The halves of a pair were counted as three bytes each.
      if (SURROGATE_PAIR.test(before + text[0])) this.size -= 2;
      before = text.slice(-1);
    }
    if (lineStart < this.length) this.lineStarts.push(lineStart);
    this.width = Math.max(this.width, this.length - lineStart);
  }

  slice(from: number, to: number): string {
    let text = '';
    for (let index = this.starts.countTo(from) - 1; (this.starts.at(index) ?? to) < to && index >= 0; index++) {
      const start = this.starts.at(index) ?? 0;
      text += this.piece(index).slice(Math.max(0, from - start), to - start);
    }
    return text;
  }

  *pieces(): Generator<string> {
    for (let index = 0; index < this.starts.length; index++) yield this.piece(index);
  }

  private piece(index: number): string {
    if (this.latest?.index !== index) {
      const bytes = this.bytes.subarray(this.byteStarts[index], this.byteStarts[index + 1]);
      this.latest = { index, text: this.unescape(decode(bytes)) };
    }
    return this.latest.text;
  }

  private unescape(written: string): string {
    return this.isEscaped && written.includes('\\') ? JSON.parse(`"${written}"`) : written;
  }

  private endOfPiece(from: number): number {
    if (from + PIECE_BYTES >= this.bytes.length) return this.bytes.length;
    const end = startOfCharacter(this.bytes, from + PIECE_BYTES);
    return this.isEscaped ? startOfEscape(this.bytes, from, end) : end;
  }
}

const texts = new WeakMap<object, LongText>();

/** A string's own text, the JSON text of any other value, or a frame's bytes as text. It is read through only once. */
export function longTextOf(holder: JsonNode | { bytes: Uint8Array }): LongText {
  const isString = 'type' in holder && holder.type === 'string';
  const text = texts.get(holder) ?? new LongText(isString ? holder.bytes.subarray(1, -1) : holder.bytes, isString);
  texts.set(holder, text);
  return text;
}
