import type { Note, RecordingInfo } from '@/lib/recording/info';
import { bufferOf } from '@/proxy/core/threads/large';
import { takeArrived } from './arrived';
import { type Block, collectAfter, holdsVersion2Frames } from './block';
import type { Database, Value } from './database';
import { withLaterParts } from './parts';
import { MAY_BE_CUT, recoverJournals } from './recovery';
import { isRunning } from './running';

const COLUMNS = 'id, name, server, reach, target, source, started_at, frames, bytes, pid, notice';

type Row = [
  id: string,
  name: string,
  server: string | null,
  reach: string | null,
  target: string,
  source: RecordingInfo['source'],
  startedAt: number,
  frames: number,
  bytes: number,
  pid: number | null,
  notice: string | null,
];

function infoOf([id, name, server, reach, target, source, startedAt, frames, bytes, pid, notice]: Row): RecordingInfo {
  const live = pid !== null && isRunning(pid);
  // A tap forwards traffic before storing it, so one that died without a journal may have lost frames.
  const isCut = source === 'tap' && pid !== null && !live;
  const cut = isCut ? MAY_BE_CUT : undefined;
  return {
    id,
    name,
    target,
    source,
    startedAt,
    frames,
    bytes,
    server: server ?? undefined,
    reach: reach ?? undefined,
    notice: notice ?? cut,
    live,
  };
}

interface Window {
  offset: number;
  limit: number;
}

/** An SQL condition on the table of recordings, and the values of its parameters. */
export type Condition = [sql: string, ...values: Value[]];

const EVERY: Condition = ['1'];

export const allOf = (...conditions: Condition[]): Condition => [
  conditions.map(([sql]) => `(${sql})`).join(' AND '),
  ...conditions.flatMap(([, ...values]) => values),
];

export const among = (column: 'id' | 'source' | 'target', values: string[]): Condition => [
  `${column} IN (SELECT value FROM json_each(?))`,
  JSON.stringify(values),
];

/** Those that `listRecordings` gives after this recording. */
export const olderThan = (id: string): Condition => [
  '(created_at, rowid) < (SELECT created_at, rowid FROM recordings WHERE id = ?)',
  id,
];

/** Those that `listByStart` gives before this recording. */
export const begunAfter = (id: string): Condition => [
  '(started_at, rowid) > (SELECT started_at, rowid FROM recordings WHERE id = ?)',
  id,
];

function listBy(
  column: 'created_at' | 'started_at',
  db: Database,
  [where, ...values]: Condition = EVERY,
  { offset = 0, limit = -1 }: Partial<Window> = {},
): RecordingInfo[] {
  recoverJournals(db);
  const order = `ORDER BY ${column} DESC, rowid DESC`;
  // One row of JSON is read many times as fast as a row for each recording.
  const sql = `SELECT json_group_array(json_array(${COLUMNS}) ${order}) AS list
    FROM (SELECT rowid, * FROM recordings WHERE ${where} ${order} LIMIT ? OFFSET ?)`;
  const rows: Row[] = JSON.parse(db.get<{ list: string }>(sql, ...values, limit, offset)?.list ?? '[]');
  return rows.map(infoOf);
}

/**
 * Newest first, by when each came into this store. A folder may hold tens of thousands, so give a condition or a limit
 * unless all are wanted.
 */
export const listRecordings = (db: Database, condition?: Condition, window?: Partial<Window>): RecordingInfo[] =>
  listBy('created_at', db, condition, window);

/** Newest first, by when the traffic began. Lists that show dates use this order, which differs for an import. */
export const listByStart = (db: Database, condition?: Condition, window?: Partial<Window>): RecordingInfo[] =>
  listBy('started_at', db, condition, window);

export const countRecordings = (db: Database, [where, ...values]: Condition): number =>
  db.get<{ count: number }>(`SELECT count(*) AS count FROM recordings WHERE ${where}`, ...values)?.count ?? 0;

/** Those of these recordings that exist. */
export const recordingsWith = (db: Database, ids: string[]): RecordingInfo[] => listRecordings(db, among('id', ids));

export const liveRecordings = (db: Database): RecordingInfo[] =>
  listRecordings(db, ['pid IS NOT NULL']).filter(({ live }) => live);

/**
 * A text that changes when any process adds, renames, ends or deletes a recording, changes a note, or dies while it
 * writes a recording. It does not change as recordings grow.
 */
export const listVersion = (db: Database, live: RecordingInfo[]): string =>
  [db.get<{ count: number }>('SELECT count FROM list_changes')?.count, ...live.map(({ id }) => id)].join();

export const newestRecording = (db: Database, condition?: Condition): RecordingInfo | undefined =>
  listRecordings(db, condition, { limit: 1 })[0];

/** The recording with this id, or else the newest with this name. Without either, the newest of all. */
export function findRecording(db: Database, wanted: string | undefined): RecordingInfo | undefined {
  if (wanted === undefined) return newestRecording(db);
  return recordingsWith(db, [wanted])[0] ?? newestRecording(db, ['name = ?', wanted]);
}

export function recordingInfo(db: Database, id: string): RecordingInfo {
  const [info] = recordingsWith(db, [id]);
  if (!info) throw new Error(`There is no recording "${id}".`);
  return info;
}

export const notesOf = (db: Database, id: string): Note[] =>
  db
    .all<{ seq: number; bookmarked: number; text: string }>(
      'SELECT seq, bookmarked, text FROM notes WHERE recording = ? ORDER BY seq',
      id,
    )
    .map(({ seq, bookmarked, text }) => ({ seq, bookmarked: bookmarked === 1, text }));

/** The notes of all recordings, without those that are only bookmarks. */
export const writtenNotes = (db: Database): { recording: string; seq: number; text: string }[] =>
  db.all("SELECT recording, seq, text FROM notes WHERE text != '' ORDER BY recording, seq");

/** The block that holds frame `seq`. */
export function blockAt(db: Database, id: string, seq: number): Block | undefined {
  const sql = 'SELECT first, last, heads, bytes FROM blocks WHERE recording = ? AND last >= ? ORDER BY last LIMIT 1';
  const row = db.get<Block>(sql, id, seq);
  if (!row) return undefined;
  collectAfter(row);
  const arrived = takeArrived(id, row);
  return { ...row, bytes: arrived ? bufferOf(arrived) : withLaterParts(db, id, row.last, row.bytes) };
}

/** Whether a recording has frames from the view of an MCP App or from an agent, which version 1 cannot hold. */
export function hasVersion2Frames(db: Database, id: string): boolean {
  const sql = 'SELECT last, heads FROM blocks WHERE recording = ? AND last > ? ORDER BY last LIMIT 100';
  for (let after: number | undefined = 0; after !== undefined; ) {
    const blocks: Pick<Block, 'last' | 'heads'>[] = db.all(sql, id, after);
    if (blocks.some(holdsVersion2Frames)) return true;
    after = blocks.at(-1)?.last;
  }
  return false;
}

/** Like `blockAt`, but without the heads, which a search does not need. */
export function bytesAt(db: Database, id: string, seq: number): Omit<Block, 'heads'> | undefined {
  const sql = 'SELECT first, last, bytes FROM blocks WHERE recording = ? AND last >= ? ORDER BY last LIMIT 1';
  const row = db.get<Omit<Block, 'heads'>>(sql, id, seq);
  if (!row) return undefined;
  collectAfter(row);
  return { ...row, bytes: withLaterParts(db, id, row.last, row.bytes) };
}
