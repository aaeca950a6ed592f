import type { NewRecording } from '@/lib/recording/info';
import { bufferOf } from '@/proxy/core/threads/large';
import type { Block } from './block';
import type { Database } from './database';
import { insertLaterParts, PART_BYTES } from './parts';

export function insertRecording(
  db: Database,
  { id, name, server, reach, target, source, startedAt, notice }: NewRecording,
): void {
  db.run(
    'INSERT INTO recordings (id, name, server, reach, target, source, started_at, created_at, pid, notice) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    ...[id, name, server ?? null, reach ?? null, target, source, startedAt, Date.now(), process.pid, notice ?? null],
  );
}

/** Call it inside a transaction. */
export function insertBlock(db: Database, id: string, { first, last, heads, bytes }: Block): void {
  db.run('INSERT INTO blocks VALUES (?, ?, ?, ?, ?)', id, last, first, heads, bufferOf(bytes.subarray(0, PART_BYTES)));
  insertLaterParts(db, id, last, bytes);
  db.run('UPDATE recordings SET frames = ?, bytes = bytes + ? WHERE id = ?', last, heads.length + bytes.length, id);
}
