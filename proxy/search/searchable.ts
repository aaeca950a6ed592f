import type { RecordingInfo } from '@/lib/recording/info';
import type { Database } from '@/proxy/core/store/database';
import { listRecordings, listVersion, liveRecordings } from '@/proxy/core/store/recordings';

/** Every recording of the folder, newest first. */
export class SearchableList {
  /** Their names and targets are in lower case. */
  recordings: RecordingInfo[] = [];
  /** Changes whenever `recordings` does. */
  version = 0;
  private listed?: string;

  constructor(private readonly db: Database) {}

  refresh(): void {
    const live = liveRecordings(this.db);
    const listed = listVersion(this.db, live);
    if (listed !== this.listed) {
      this.recordings = listRecordings(this.db);
      for (const info of this.recordings) {
        info.name = info.name.toLowerCase();
        info.target = info.target.toLowerCase();
      }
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
