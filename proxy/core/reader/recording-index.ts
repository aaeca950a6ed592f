import { existsSync, mkdirSync, renameSync, rmSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { threadId } from 'node:worker_threads';
import type { Review } from '@/lib/findings/review';
import { loadReview, saveReview } from '@/lib/findings/saved-review';
import type { RecordingInfo } from '@/lib/recording/info';
import { readArrays, writeArrays } from '@/proxy/core/store/array-file';
import type { Database } from '@/proxy/core/store/database';
import { settingsIn } from '@/proxy/core/store/documents';
import { indexFolderOf, indexPathOf, sizeOfFile, storedBytes, sweepIndexes } from '@/proxy/core/store/index-files';
import { blockAt } from '@/proxy/core/store/recordings';
import { buildKey } from './build-key';
import { endsWith, type FrameChecksum } from './frame-checksum';

// A recording's index is its timeline and review as they were after some frame. It is made only from stored frames,
// which are masked already. Whatever goes wrong with one costs only the time to read the frames again.

/** An index leaves this much of the disk for frames. */
const SPARE_BYTES = 256_000_000;

export interface Folded {
  review: Review;
  checksum: FrameChecksum;
}

interface Label {
  key: string;
  checksum: FrameChecksum;
}

/** All that decides what the fold makes of the frames. */
const keyOf = ({ id, source, notice }: RecordingInfo): string =>
  JSON.stringify([buildKey(), id, source, notice !== undefined]);

/** Of the frames, only the last block is compared here. `Indexer` compares the rest afterwards. */
export function loadIndex(db: Database, info: RecordingInfo): Folded | undefined {
  const path = indexPathOf(db, info.id);
  if (!path || !existsSync(path)) return undefined;
  try {
    const isCurrent = ({ key, checksum }: Label): boolean =>
      key === keyOf(info) && endsWith(checksum, blockAt(db, info.id, checksum.frames));
    const file = readArrays(path, isCurrent);
    return file && { review: loadReview(file.arrays), checksum: file.label.checksum };
  } catch {
    return undefined;
  }
}

function checkRoom(db: Database, path: string, bytes: number): void {
  const home = dirname(db.path);
  const { bavail, bsize } = statfsSync(home);
  const total = storedBytes(db) - sizeOfFile(path) + bytes;
  if (bavail * bsize - bytes < SPARE_BYTES || total >= settingsIn(home).read().storeLimitBytes)
    throw new Error('There is no room for an index.');
}

/** `info` is the recording's as it was when its fold began. Other processes see the old index or the whole new one. */
export function saveIndex(db: Database, info: RecordingInfo, { review, checksum }: Folded): void {
  const path = indexPathOf(db, info.id);
  if (!path) return;
  const temporary = `${path}.${process.pid}.${threadId}`;
  try {
    // Not recursive, so that a data folder that was deleted stays so.
    if (!existsSync(indexFolderOf(db))) mkdirSync(indexFolderOf(db), { mode: 0o700 });
    try {
      const label: Label = { key: keyOf(info), checksum };
      writeArrays(temporary, label, saveReview(review), (bytes) => checkRoom(db, path, bytes));
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
      // Another process may have deleted the recording meanwhile.
      sweepIndexes(db);
    }
  } catch {
    // The recording is read through the next time.
  }
}
