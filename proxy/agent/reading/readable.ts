import type { Identity } from '@/lib/config/identity';
import type { RecordingInfo } from '@/lib/recording/info';
import type { Database } from '@/proxy/core/store/database';
import {
  allOf,
  among,
  type Condition,
  countRecordings,
  listRecordings,
  liveRecordings,
  olderThan,
} from '@/proxy/core/store/recordings';

/** How long after it began a tap's recording can be read, whatever its server. */
const RECENT_TAP_MS = 24 * 60 * 60 * 1000;

/** Narrows the recordings that an agent may read. */
export interface Narrowed {
  id?: string;
  /** Only those of this server. */
  of?: Partial<Identity>;
  /** Only those older than this recording. */
  before?: string;
  limit: number;
}

function readable(db: Database, servers: Identity[]): Condition {
  const ofServers = "(server, reach) IN (SELECT value ->> 'server', value ->> 'reach' FROM json_each(?))";
  const [isLive, ...live] = among(
    'id',
    liveRecordings(db).map(({ id }) => id),
  );
  const recentTaps = `source = 'tap' AND (started_at > ? OR ${isLive})`;
  return [`${ofServers} OR ${recentTaps}`, JSON.stringify(servers), Date.now() - RECENT_TAP_MS, ...live];
}

function conditionOf(db: Database, servers: Identity[], { id, of, before }: Partial<Narrowed>): Condition {
  const conditions = [readable(db, servers)];
  if (id !== undefined) conditions.push(['id = ?', id]);
  if (of) conditions.push(['server = ? AND reach = ?', of.server ?? null, of.reach ?? null]);
  if (before !== undefined) conditions.push(olderThan(before));
  return allOf(...conditions);
}

/** The recordings of these servers and of recent taps, newest first. */
export const readableRecordings = (db: Database, servers: Identity[], narrowed: Narrowed): RecordingInfo[] =>
  listRecordings(db, conditionOf(db, servers, narrowed), { limit: narrowed.limit });

export const countReadable = (db: Database, servers: Identity[], before?: string): number =>
  countRecordings(db, conditionOf(db, servers, { before }));
