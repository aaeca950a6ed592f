import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { formatSize } from '@/lib/base/format';
import type { NewRecording, Note } from '@/lib/recording/info';
import type { SecretHash } from '@/lib/secrets/known';
import type { SecretList } from '@/lib/secrets/mask';
import { type Block, discard } from './block';
import type { Database } from './database';
import { removeAllIndexes, storedBytes, sweepIndexes } from './index-files';
import { insertBlock, insertRecording } from './inserts';
import { blockMaskerOf } from './masker';
import { liveRecordings } from './recordings';
import { insertSecretHashes } from './secret-hashes';

const CHECKPOINT_BYTES = 8_000_000;
/** Lets the page show a large frame before the checkpoint takes a core. */
const CHECKPOINT_DELAY_MS = 300;
/** Roughly what a block adds to the write-ahead log, besides its bytes. */
const COMMIT_BYTES = 64_000;
/** Recording leaves this much of the disk free, or a third of a very small disk, because deleting needs room too. */
const RESERVE_BYTES = 64_000_000;
/** Moved pages pass through the write-ahead log, so the file is shrunk this many pages at a time. */
const VACUUM_PAGES = 512;

/** Makes the changes to the database. It runs in the writer thread, unless a command is brief. */
export class Writer {
  private unmerged = 0;

  constructor(private readonly db: Database) {
    db.all('PRAGMA wal_autocheckpoint = 0');
  }

  /** A call that resolves once the thread has opened the database. */
  ready(): void {}

  create(recording: NewRecording, limitBytes: number): void {
    this.checkRoom(limitBytes);
    insertRecording(this.db, recording);
  }

  /** The blocks' bytes must not be used afterwards. */
  append(id: string, blocks: Block[], secrets: SecretList, limitBytes: number): void {
    this.checkRoom(limitBytes);
    const masked = blocks.map(blockMaskerOf(secrets));
    this.db.transaction(() => {
      for (const block of masked) insertBlock(this.db, id, block);
    });
    const waiting = this.unmerged >= CHECKPOINT_BYTES;
    for (const { bytes } of masked) this.unmerged += bytes.length + COMMIT_BYTES;
    if (!waiting && this.unmerged >= CHECKPOINT_BYTES) setTimeout(() => this.checkpoint(), CHECKPOINT_DELAY_MS).unref();
    for (const block of blocks) discard(block);
  }

  keepHashes(id: string, hashes: SecretHash[]): void {
    this.db.transaction(() => insertSecretHashes(this.db, id, hashes));
  }

  end(id: string, notice?: string): void {
    this.checkpoint();
    this.db.run('UPDATE recordings SET pid = NULL, notice = coalesce(?, notice) WHERE id = ?', notice ?? null, id);
  }

  /** With `from`, only a recording that still has that name is renamed, so a name that the user gave is kept. */
  rename(id: string, name: string, from?: string): void {
    this.db.run('UPDATE recordings SET name = ? WHERE id = ? AND name = coalesce(?, name)', name, id, from ?? null);
  }

  note(id: string, { seq, bookmarked, text }: Note): void {
    if (bookmarked || text)
      this.db.run('INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?)', id, seq, Number(bookmarked), text);
    else this.db.run('DELETE FROM notes WHERE recording = ? AND seq = ?', id, seq);
  }

  remove(ids: string[]): void {
    const busy = liveRecordings(this.db).find(({ id }) => ids.includes(id));
    if (busy) throw new Error(`"${busy.name}" is still being recorded by a running Loupe.`);
    this.db.transaction(() => {
      for (const id of ids) {
        this.db.run('DELETE FROM blocks WHERE recording = ?', id);
        this.db.run('DELETE FROM block_parts WHERE recording = ?', id);
        this.db.run('DELETE FROM notes WHERE recording = ?', id);
        this.db.run('DELETE FROM secret_hashes WHERE recording = ?', id);
        this.db.run('DELETE FROM recordings WHERE id = ?', id);
      }
    });
    sweepIndexes(this.db);
    for (let left = this.db.pragma('freelist_count'); left > 0; left -= VACUUM_PAGES) {
      this.checkpoint();
      this.db.all(`PRAGMA incremental_vacuum(${VACUUM_PAGES})`);
    }
    this.db.all('PRAGMA wal_checkpoint(TRUNCATE)');
  }

  /**
   * Checkpoints are made outside the commit. SQLite's automatic one would double the time until a large frame reaches
   * the page.
   */
  private checkpoint(): void {
    this.unmerged = 0;
    try {
      this.db.all('PRAGMA wal_checkpoint(PASSIVE)');
    } catch {
      // The frames are safe in the log, and the next write reports a disk that is full.
    }
  }

  private get spareBytes(): number {
    const { bavail, blocks, bsize } = statfsSync(dirname(this.db.path));
    return bavail * bsize - Math.min(RESERVE_BYTES, (blocks * bsize) / 3);
  }

  private checkRoom(limitBytes: number): void {
    if (this.spareBytes < this.unmerged) {
      this.db.all('PRAGMA wal_checkpoint(TRUNCATE)');
      this.unmerged = 0;
      if (this.spareBytes < 0) removeAllIndexes(this.db);
      if (this.spareBytes < 0) throw new Error(`The disk that holds ${this.db.path} is full.`);
    }
    // Adding up the indexes costs too much for every write, so it is done after a checkpoint.
    if (this.unmerged === 0 && storedBytes(this.db) >= limitBytes) removeAllIndexes(this.db);
    if (this.db.usedBytes < limitBytes) return;
    throw new Error(
      `The store has reached its limit of ${formatSize(limitBytes)}. Delete or prune recordings, or raise the limit.`,
    );
  }
}
