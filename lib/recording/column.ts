export type Numbers = Uint8Array | Uint32Array | Float64Array;

/** The kind of array whose numbers take this many bytes. */
export const numbersKindOf = (width: number): (new (length: number) => Numbers) =>
  width === 1 ? Uint8Array : width === 4 ? Uint32Array : Float64Array;

/** A tap makes a timeline for each message that it matches, so a new column must cost next to nothing. */
const FIRST_LENGTH = 8;
const SECOND_LENGTH = 1024;
const LARGE_BYTES = 64 * 1024;

/** One number per frame, by sequence number. A million frames as objects would not fit the memory budget. */
export class Column<Values extends Numbers> {
  values: Values;

  constructor(private readonly Kind: new (length: number) => Values) {
    this.values = new Kind(FIRST_LENGTH);
  }

  get(seq: number): number {
    return seq < this.values.length ? (this.values[seq] ?? 0) : 0;
  }

  set(seq: number, value: number): void {
    if (seq >= this.values.length) this.reserve(seq);
    this.values[seq] = value;
  }

  /** Makes room up to this index. */
  reserve(seq: number): void {
    const old = this.values;
    if (seq < old.length) return;
    this.values = new this.Kind(Math.max(SECOND_LENGTH, Math.ceil(seq * 1.5)));
    this.values.set(old);
    // Handing the old memory to a new object frees it at the next minor collection, not the next major one.
    if (old.byteLength >= LARGE_BYTES) structuredClone(old.buffer, { transfer: [old.buffer as ArrayBuffer] });
  }
}
