import { baselineOf, type Previous } from '@/lib/findings/compare';
import { LIST_KINDS } from '@/lib/protocol/lists';
import type { Database } from '@/proxy/core/store/database';
import { allOf, type Condition, listRecordings, olderThan, recordingsWith } from '@/proxy/core/store/recordings';
import { OpenRecording } from './open-recording';

/** How many earlier recordings are searched, since in some the server may never have got as far as a list. */
const MAX_RECORDINGS = 5;
/** Lists come early, so a long recording is not read to its end. */
const MAX_FRAMES = 50_000;

/**
 * The server's name and revision. Both must match, since another program may take over a port and definitions differ
 * between revisions.
 */
export interface ServerFacts {
  name?: string;
  revision?: string;
}

/** The lists in the latest earlier recordings of the same server. */
export function previousLists(db: Database, id: string, { name: serverName, revision }: ServerFacts): Previous {
  const [own] = recordingsWith(db, [id]);
  const previous: Previous = {};
  if (!own?.server) return previous;
  // A recording from before servers had identities has no reach.
  const ofServer: Condition = ['server = ? AND (reach IS NULL OR reach = ?)', own.server, own.reach ?? null];
  for (const info of listRecordings(db, allOf(ofServer, olderThan(id)), { limit: MAX_RECORDINGS })) {
    const recording = new OpenRecording(db, info.id);
    const { timeline } = recording;
    while (!recording.catchUp(0) && timeline.count < MAX_FRAMES);
    recording.close();
    const name = timeline.negotiation.server?.name;
    if ((name !== undefined && name !== serverName) || timeline.negotiation.agreed !== revision) continue;
    for (const kind of LIST_KINDS) {
      const listing = timeline.catalog.listings[kind];
      if (listing?.pages) previous[kind] ??= baselineOf(info.id, listing, true);
    }
    if (previous.tools) break;
  }
  return previous;
}
