import { collectLater, collectYoung } from '@/proxy/core/threads/garbage';
import { bufferOf } from '@/proxy/core/threads/large';
import type { Database } from './database';

/**
 * A block's row holds this many of its bytes at most, and `block_parts` has the rest, in parts of this size. SQLite
 * copies a value twice to write it and twice to read it, which for a whole large frame costs more than all else.
 */
export const PART_BYTES = 1024 * 1024;

/** Stores the bytes after the first part. Call it inside a transaction. */
export function insertLaterParts(db: Database, id: string, last: number, bytes: Uint8Array): void {
  for (let start = PART_BYTES; start < bytes.length; start += PART_BYTES) {
    const part = bufferOf(bytes.subarray(start, start + PART_BYTES));
    db.run('INSERT INTO block_parts VALUES (?, ?, ?, ?)', id, last, start, part);
  }
}

/** All the bytes of a block, given those in its row. */
export function withLaterParts(db: Database, id: string, last: number, first: Uint8Array): Buffer {
  if (first.length !== PART_BYTES) return bufferOf(first);
  const where = 'FROM block_parts WHERE recording = ? AND last = ?';
  const end = db.get<{ size: number }>(
    `SELECT start + length(bytes) AS size ${where} ORDER BY start DESC LIMIT 1`,
    id,
    last,
  );
  if (!end) return bufferOf(first);
  const whole = Buffer.allocUnsafeSlow(end.size);
  whole.set(first);
  for (let start = PART_BYTES; start < whole.length; start += PART_BYTES) {
    const part = db.get<{ bytes: Uint8Array }>(`SELECT bytes ${where} AND start = ?`, id, last, start);
    if (part?.bytes.length !== Math.min(PART_BYTES, whole.length - start))
      throw new Error(`Part of frame ${last} is missing from the store.`);
    whole.set(part.bytes, start);
    collectYoung(PART_BYTES);
  }
  collectLater(whole.length);
  return whole;
}
