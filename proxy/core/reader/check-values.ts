import { verdictFrom } from '@/lib/recording/judge-result';
import type { ValueToCheck } from '@/lib/recording/timeline';
import type { Verdict } from '@/lib/schema/validate';
import { validateBatchInWorker, validateInWorker } from '@/proxy/core/threads/validator';

const BATCH_VALUES = 500;
const MAX_BATCHED_BYTES = 10_000;

/** The verdicts on those values that are small and share their schema with others. */
async function batched(values: ValueToCheck[]): Promise<Map<ValueToCheck, Verdict>> {
  const bySchema = new Map<string, ValueToCheck[]>();
  for (const asked of values) {
    if (asked.value.size > MAX_BATCHED_BYTES) continue;
    const batch = bySchema.get(asked.schema) ?? [];
    bySchema.set(asked.schema, batch);
    batch.push(asked);
  }
  const known = new Map<ValueToCheck, Verdict>();
  for (const [schema, batch] of bySchema) {
    if (batch.length === 1) continue;
    const texts = batch.map(({ value }) => value.text);
    // A batch has one deadline, so a value that it left unchecked gets a turn of its own.
    for (const [index, verdict] of (await validateBatchInWorker(schema, texts)).entries())
      if (verdict.unchecked === undefined) known.set(batch[index] as ValueToCheck, verdict);
  }
  return known;
}

/** Validates tools' arguments and results, and gives their verdicts in order, several at a time. */
export async function* checkValues(values: ValueToCheck[]): AsyncGenerator<[ValueToCheck, Verdict][]> {
  for (let start = 0; start < values.length; start += BATCH_VALUES) {
    const some = values.slice(start, start + BATCH_VALUES);
    const known = await batched(some);
    const ready: [ValueToCheck, Verdict][] = [];
    for (const asked of some) {
      if (!known.has(asked) && ready.length > 0) yield ready.splice(0);
      ready.push([asked, known.get(asked) ?? (await verdictFrom(validateInWorker, asked.schema, asked.value))]);
    }
    yield ready;
  }
}
