import { Column } from '@/lib/recording/column';

/** Rising offsets into a text. */
export class Offsets {
  length = 0;
  private readonly column = new Column(Uint32Array);

  push(offset: number): void {
    this.column.set(this.length++, offset);
  }

  at(index: number): number | undefined {
    return index < this.length ? this.column.get(index) : undefined;
  }

  /** How many are at or before the offset. */
  countTo(offset: number): number {
    let low = 0;
    let high = this.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.column.get(middle) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
