import type { CheckedViewInput, ViewOutputs } from '@/lib/api/views';
import type { Database } from '@/proxy/core/store/database';
import { storedBytes } from '@/proxy/core/store/index-files';
import {
  allOf,
  among,
  begunAfter,
  type Condition,
  countRecordings,
  listByStart,
  liveRecordings,
  recordingsWith,
} from '@/proxy/core/store/recordings';

export function recordingsView(db: Database, { ids, live }: CheckedViewInput<'recordings'>): ViewOutputs['recordings'] {
  const recordings = ids ? recordingsWith(db, ids) : live ? liveRecordings(db) : listByStart(db);
  return { recordings, usedBytes: storedBytes(db) };
}

export function listedView(
  db: Database,
  { sources, without, find, offset, limit }: CheckedViewInput<'listed'>,
): ViewOutputs['listed'] {
  const taps = without ? liveRecordings(db).filter(({ source }) => source === 'tap') : [];
  const [isLeftOut, ...ids] = among('id', [...(without ?? []), ...taps.map(({ id }) => id)]);
  // Row ids are in the index, so the rows before the window are skipped without being read.
  const others: Condition = [`rowid NOT IN (SELECT rowid FROM recordings WHERE ${isLeftOut})`, ...ids];
  const condition = sources ? allOf(others, among('source', sources)) : others;
  const isListed = find !== undefined && countRecordings(db, allOf(condition, ['id = ?', find])) > 0;
  return {
    recordings: listByStart(db, condition, { offset, limit }),
    offset,
    total: countRecordings(db, condition),
    position: isListed ? countRecordings(db, allOf(condition, begunAfter(find))) : undefined,
  };
}
