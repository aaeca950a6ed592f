import { decode, encode } from '@/lib/base/json/utf8';
import { Column } from './column';

/** Room for about 2,000 short texts. */
const RECENT_CHARS = 300_000;
const CHARS_PER_ENTRY = 100;
const SMALL_INTEGER = /^(0|[1-9]\d{0,8})$/;

/** A cache that starts afresh when it is full, which costs a flood less than keeping an order would. */
class Recent<Key, Value> extends Map<Key, Value> {
  private chars = 0;

  keep(key: Key, value: Value, chars: number): Value {
    if (this.chars > RECENT_CHARS) {
      this.clear();
      this.chars = 0;
    }
    this.chars += CHARS_PER_ENTRY + chars;
    this.set(key, value);
    return value;
  }
}

/** One JSON text per frame, as bytes outside the heap. A small integer, as most ids are, takes no bytes. */
export class TextColumn {
  static readonly unsaved = ['recent'];
  /** 0 for no text, 2n + 1 for the integer n, and 2n for the nth stored text. */
  private readonly codes = new Column(Uint32Array);
  private readonly bytes = new Column(Uint8Array);
  /** Where each stored text ends in `bytes`. */
  private readonly ends = new Column(Float64Array);
  private count = 0;
  /** The codes of the latest texts, so that a repeat of one shares its bytes. */
  private recent?: Recent<string, number>;

  /** Frames with the same code have the same text. The reverse need not hold. */
  codeAt(seq: number): number {
    return this.codes.get(seq);
  }

  get(seq: number): string | undefined {
    const code = this.codes.get(seq);
    if (code === 0) return undefined;
    return code & 1 ? String(code >>> 1) : decode(this.stored(code >>> 1));
  }

  set(seq: number, text: string | undefined): void {
    if (text !== undefined) this.codes.set(seq, this.codeFor(text));
    else if (this.codes.get(seq)) this.codes.set(seq, 0);
  }

  /** Sets `hits` to 1 for each frame that has this text. */
  mark(text: string, hits: Uint8Array): void {
    const codes = this.codes.values;
    const length = Math.min(codes.length, hits.length);
    if (SMALL_INTEGER.test(text)) {
      const code = 2 * Number(text) + 1;
      for (let seq = 1; seq < length; seq++) if (codes[seq] === code) hits[seq] = 1;
      return;
    }
    const equal = this.equalTo(encode(text));
    for (let seq = 1; seq < length; seq++) {
      const code = codes[seq] as number;
      if (!(code & 1) && equal[code >>> 1]) hits[seq] = 1;
    }
  }

  /** A byte for each stored text: 1 if it is the wanted one. */
  private equalTo(wanted: Uint8Array): Uint8Array {
    const equal = new Uint8Array(this.count + 1);
    const bytes = this.bytes.values;
    for (let number = 1; number <= this.count; number++) {
      const start = this.ends.get(number - 1);
      if (this.ends.get(number) - start !== wanted.length) continue;
      let at = wanted.length - 1;
      while (at >= 0 && bytes[start + at] === wanted[at]) at--;
      if (at < 0) equal[number] = 1;
    }
    return equal;
  }

  private stored(number: number): Uint8Array {
    return this.bytes.values.subarray(this.ends.get(number - 1), this.ends.get(number));
  }

  private codeFor(text: string): number {
    if (SMALL_INTEGER.test(text)) return 2 * Number(text) + 1;
    this.recent ??= new Recent();
    const known = this.recent.get(text);
    if (known) return known;
    const bytes = encode(text);
    const start = this.ends.get(this.count);
    this.bytes.reserve(start + bytes.length);
    this.bytes.values.set(bytes, start);
    this.ends.set(++this.count, start + bytes.length);
    return this.recent.keep(text, 2 * this.count, text.length);
  }
}

/** One JSON value per frame. What `get` returns may be shared, so it must not be changed. */
export class ValueColumn<Value> {
  static readonly unsaved = ['parsed'];
  private readonly texts = new TextColumn();
  private parsed?: Recent<number, Value>;

  has(seq: number): boolean {
    return this.texts.codeAt(seq) !== 0;
  }

  get(seq: number): Value | undefined {
    const code = this.texts.codeAt(seq);
    if (code === 0) return undefined;
    this.parsed ??= new Recent();
    const known = this.parsed.get(code);
    if (known !== undefined) return known;
    const text = this.texts.get(seq) as string;
    return this.parsed.keep(code, JSON.parse(text), text.length);
  }

  set(seq: number, value: Value | undefined): this {
    this.texts.set(seq, JSON.stringify(value));
    return this;
  }
}
