import { MAX_MESSAGE_BYTES } from '@/lib/base/limits';
import { GrowingBytes } from '@/proxy/core/threads/growing-bytes';

/**
 * Finds where the current unit (a line or an event) ends in the chunk, searching from `from`. 0 if it does not end
 * there.
 */
export type Framing = (chunk: Buffer, from: number) => number;

export const byLine: Framing = (chunk, from) => chunk.indexOf(10, from) + 1;
export const asOne: Framing = () => 0;

/** Server-sent events, each of which ends with a blank line. */
export function byEvent(): Framing {
  let blank = true;
  return (chunk, from) => {
    for (let start = from; ; ) {
      const end = chunk.indexOf(10, start);
      const length = (end === -1 ? chunk.length : end) - start;
      blank &&= length === 0 || (length === 1 && chunk[start] === 13);
      if (end === -1) return 0;
      if (blank) return end + 1;
      blank = true;
      start = end + 1;
    }
  };
}

interface RelayEnds {
  write(bytes: Uint8Array): void;
  /** Whether a unit that begins now must be whole before any of it is passed on. */
  withholds(): boolean;
  /** A whole unit. If it was `withheld`, passing it on is up to the listener, by `send`. */
  unit(bytes: Buffer, withheld: boolean): void;
  /** Called in place of `unit` for a unit over the size limit, which was passed on unread. */
  tooLarge(size: number): void;
}

/** Passes a byte stream on as it arrives, and reports each message or event in it. */
export class Relay {
  /** How many bytes of the current unit have arrived. */
  size = 0;
  private readonly held = new GrowingBytes();
  private withheld = false;
  /** Whole units that wait for the end of one that is partly written. */
  private readonly waiting: Uint8Array[] = [];

  constructor(
    private readonly endOf: Framing,
    private readonly ends: RelayEnds,
  ) {}

  feed(chunk: Buffer): void {
    const { ends } = this;
    const passes = !this.withheld && this.waiting.length === 0 && !ends.withholds();
    for (let start = 0; start < chunk.length; ) {
      const end = this.endOf(chunk, start);
      const piece = chunk.subarray(start, end || chunk.length);
      if (!passes && this.size === 0) this.withheld = ends.withholds();
      if (!passes && !this.withheld) ends.write(piece);
      this.size += piece.length;
      this.held.add(piece);
      if (this.size > MAX_MESSAGE_BYTES) {
        this.release();
        this.held.clear();
      }
      if (!end) break;
      this.finish();
      start = end;
    }
    // Last, so that the units in the chunk are recorded before their receiver has them.
    if (passes) ends.write(chunk);
  }

  /** Writes a whole unit between two others. */
  send(bytes: Uint8Array): void {
    if (this.size > 0 && !this.withheld) this.waiting.push(bytes);
    else this.ends.write(bytes);
  }

  /** Passes on what there is of a unit that shows no sign of ending. */
  release(): void {
    if (this.withheld) this.ends.write(this.held.peek(this.held.size));
    this.withheld = false;
  }

  /** The start of the unit that is under way. */
  peek(size: number): Buffer {
    return this.held.peek(size);
  }

  /** Takes what has come so far as a whole unit. */
  finish(): void {
    const { size, withheld, ends } = this;
    if (size === 0) return;
    const bytes = this.held.take();
    this.size = 0;
    this.withheld = false;
    while (this.waiting.length > 0) ends.write(this.waiting.shift() as Uint8Array);
    if (size > MAX_MESSAGE_BYTES) ends.tooLarge(size);
    else ends.unit(bytes, withheld);
  }
}
