import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Database } from '@/proxy/core/store/database';
import { bytesAt, liveRecordings } from '@/proxy/core/store/recordings';
import { bufferOf } from '@/proxy/core/threads/large';
import { TrigramSet } from './trigrams';

/** The trigrams of a recording's first `frames` frames. */
interface Indexed {
  frames: number;
  bits: Uint8Array;
}

/** Nothing is stored this near the store's limit or the end of the disk, where it would take room from frames. */
const SHARE_OF_LIMIT = 0.9;
const SPARE_DISK_BYTES = 256_000_000;

/** One row for all the sets, since each row costs more than its bytes do. */
const NEW_SETS = `SELECT max(rowid) AS last, json_group_array(json_array(recording, frames, length(bits))) AS heads,
  CAST(group_concat(bits, '') AS BLOB) AS bits FROM trigrams WHERE rowid > ?`;
const UNINDEXED = `SELECT json_group_array(json_array(id, frames)) AS list FROM recordings
  WHERE NOT EXISTS (SELECT 1 FROM trigrams WHERE recording = id AND trigrams.frames = recordings.frames)`;
/** Another process may have deleted the recording since it was read. */
const STORE = 'INSERT OR REPLACE INTO trigrams SELECT id, ?, ? FROM recordings WHERE id = ?';

/** The stored trigrams of ended recordings. A search is right without them, and only reads more. */
export class TrigramIndex {
  private readonly sets = new Map<string, Indexed>();
  private lastRow = 0;
  private unstored: [id: string, Indexed][] = [];
  private work?: Generator<void>;

  constructor(private readonly db: Database) {}

  /** Reads the sets that any process has stored since the last call. */
  load(): void {
    const row = this.db.get<{ last: number | null; heads: string; bits: Uint8Array }>(NEW_SETS, this.lastRow);
    if (!row?.last) return;
    this.lastRow = row.last;
    let end = 0;
    for (const [id, frames, size] of JSON.parse(row.heads) as [string, number, number][]) {
      this.sets.set(id, { frames, bits: row.bits.subarray(end, end + size) });
      end += size;
    }
  }

  /** The recording's set, if there is one for all its frames. */
  of(id: string, frames: number): Uint8Array | undefined {
    const indexed = this.sets.get(id);
    return indexed?.frames === frames ? indexed.bits : undefined;
  }

  /** Indexes until the deadline, and says whether there is more to do. */
  extend(deadline: number, limitBytes: number): boolean {
    const { bavail, bsize } = statfsSync(dirname(this.db.path));
    if (this.db.usedBytes > limitBytes * SHARE_OF_LIMIT || bavail * bsize < SPARE_DISK_BYTES) return false;
    const work = this.work ?? this.indexAll();
    let isDone: boolean | undefined;
    do isDone = work.next().done;
    while (!isDone && performance.now() < deadline);
    this.work = isDone ? undefined : work;
    const batch = this.unstored.splice(0);
    if (batch.length > 0)
      this.db.transaction(() => {
        for (const [id, { frames, bits }] of batch) this.db.run(STORE, frames, bufferOf(bits), id);
      });
    return !isDone;
  }

  private *indexAll(): Generator<void> {
    const live = new Set(liveRecordings(this.db).map(({ id }) => id));
    const list: [string, number][] = JSON.parse(this.db.get<{ list: string }>(UNINDEXED)?.list ?? '[]');
    for (const [id, frames] of list) if (!live.has(id)) yield* this.index(id, frames);
  }

  /** A damaged recording gets no set, so that a search reads it and reports that. */
  private *index(id: string, frames: number): Generator<void> {
    const set = new TrigramSet();
    for (let next = 1; next <= frames; ) {
      try {
        const block = bytesAt(this.db, id, next);
        if (block?.first !== next) return;
        set.add(block.bytes);
        next = block.last + 1;
      } catch {
        return;
      }
      yield;
    }
    this.unstored.push([id, { frames, bits: set.folded() }]);
  }
}
