import type { RecordingInfo } from '@/lib/recording/info';
import type { Database } from '@/proxy/core/store/database';
import { listVersion, liveRecordings, NEWEST_FIRST } from '@/proxy/core/store/recordings';

/** What a search knows of a recording without reading its frames. */
export interface Searchable extends Pick<RecordingInfo, 'id' | 'source' | 'startedAt' | 'frames' | 'bytes'> {
  /** In lower case, as is `target`. */
  name: string;
  target: string;
  server: string | null;
}

/** One row of JSON is read ten times as fast as a row for each recording. */
const ALL = `SELECT json_group_array(json_array(id, name, target, server, source, started_at, frames, bytes)
  ${NEWEST_FIRST}) AS list FROM recordings`;

type Row = [string, string, string, string | null, RecordingInfo['source'], number, number, number];

/** Every recording of the folder, newest first. */
export class SearchableList {
  recordings: Searchable[] = [];
  /** Changes whenever `recordings` does. */
  version = 0;
  private listed?: string;

  constructor(private readonly db: Database) {}

  refresh(): void {
    const live = liveRecordings(this.db);
    const listed = listVersion(this.db, live);
    if (listed !== this.listed) {
      const rows: Row[] = JSON.parse(this.db.get<{ list: string }>(ALL)?.list ?? '[]');
      this.recordings = rows.map(([id, name, target, server, source, startedAt, frames, bytes]) => ({
        id,
        name: name.toLowerCase(),
        target: target.toLowerCase(),
        server,
        source,
        startedAt,
        frames,
        bytes,
      }));
      this.listed = listed;
      this.version++;
    }
    for (const { id, frames, bytes } of live) {
      const known = this.recordings.find((each) => each.id === id);
      if (!known || known.frames >= frames) continue;
      Object.assign(known, { frames, bytes });
      this.version++;
    }
  }
}
