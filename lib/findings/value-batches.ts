import type { Verdict } from '@/lib/schema/validate';

const MAX_VALUES = 500;
const MAX_CHARS = 200_000;

/** Values that wait for a verdict against one schema. */
export interface ValueBatch {
  schema: string;
  values: string[];
  chars: number;
  /** What to do with each value's verdict. */
  done: ((verdict: Verdict) => void)[];
}

/** Gathers values by schema, since a flood of them could not be validated one message to a thread at a time. */
export class ValueBatches {
  private readonly all: ValueBatch[] = [];
  private readonly filling = new Map<string, ValueBatch>();

  get isEmpty(): boolean {
    return this.all.length === 0;
  }

  add(schema: string, value: string, done: ValueBatch['done'][number]): void {
    let batch = this.filling.get(schema);
    if (!batch || batch.values.length >= MAX_VALUES || batch.chars + value.length > MAX_CHARS) {
      batch = { schema, values: [], chars: 0, done: [] };
      this.filling.set(schema, batch);
      this.all.push(batch);
    }
    batch.values.push(value);
    batch.chars += value.length;
    batch.done.push(done);
  }

  take(): ValueBatch[] {
    this.filling.clear();
    return this.all.splice(0);
  }
}
