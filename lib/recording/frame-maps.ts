import { Column } from './column';

// Sets and maps by sequence number. They are columns, since every frame of a flood may be in one.

export class FrameSet {
  size = 0;
  private readonly members = new Column(Uint8Array);

  has(seq: number): boolean {
    return this.members.get(seq) === 1;
  }

  add(seq: number): this {
    if (!this.has(seq)) this.size++;
    this.members.set(seq, 1);
    return this;
  }

  /** In the order of the frames. */
  *[Symbol.iterator](): Generator<number> {
    for (let seq = this.members.values.indexOf(1); seq >= 0; seq = this.members.values.indexOf(1, seq + 1)) yield seq;
  }
}

/** A running total for some frames. */
export class FrameTotals {
  private readonly frames = new FrameSet();
  private readonly totals = new Column(Float64Array);

  has(seq: number): boolean {
    return this.frames.has(seq);
  }

  get(seq: number): number | undefined {
    return this.has(seq) ? this.totals.get(seq) : undefined;
  }

  add(seq: number, amount: number): void {
    this.frames.add(seq);
    this.totals.set(seq, this.totals.get(seq) + amount);
  }

  keys(): Iterable<number> {
    return this.frames;
  }
}

/** A row with more frames than this gets a column. */
const MAX_LINKED = 16;

/** The frames that are folded under each row. Most rows have one or two, which are linked and cost no object. */
export class Children {
  private readonly last = new Column(Uint32Array);
  private readonly previous = new Column(Uint32Array);
  private readonly long = new Map<number, { length: number; seqs: Column<Uint32Array> }>();

  /** In order. Undefined if the row has none. It is valid only until the timeline gets another frame. */
  get(row: number): Uint32Array | undefined {
    const list = this.long.get(row);
    if (list) return list.seqs.values.subarray(0, list.length);
    return this.last.get(row) ? Uint32Array.from(this.linked(row)) : undefined;
  }

  add(row: number, seq: number): void {
    const list = this.long.get(row);
    if (list) {
      list.seqs.set(list.length++, seq);
      return;
    }
    let count = 0;
    for (let child = this.last.get(row); child; child = this.previous.get(child)) count++;
    if (count === MAX_LINKED) {
      this.long.set(row, { length: 0, seqs: new Column(Uint32Array) });
      for (const child of [...this.linked(row), seq]) this.add(row, child);
    } else {
      if (count > 0) this.previous.set(seq, this.last.get(row));
      this.last.set(row, seq);
    }
  }

  private linked(row: number): number[] {
    const children: number[] = [];
    for (let child = this.last.get(row); child; child = this.previous.get(child)) children.push(child);
    return children.reverse();
  }
}
