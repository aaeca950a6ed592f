import type { RecordingInfo } from '@/lib/recording/info';
import type { Database } from '@/proxy/core/store/database';
import { listByStart, listVersion, liveRecordings, writtenNotes } from '@/proxy/core/store/recordings';
import { fold } from './fold';
import type { NumberedText } from './frame-scan';

/** Every recording of the folder, newest first. */
export class SearchableList {
  /** Their names and targets are folded. */
  recordings: RecordingInfo[] = [];
  /** By recording. */
  readonly notes = new Map<string, NumberedText[]>();
  /** Changes whenever `recordings` or `notes` does. */
  version = 0;
  private listed?: string;

  constructor(private readonly db: Database) {}

  refresh(): void {
    const live = liveRecordings(this.db);
    const listed = listVersion(this.db, live);
    if (listed !== this.listed) {
      this.recordings = listByStart(this.db);
      for (const info of this.recordings) {
        info.name = fold(info.name);
        info.target = fold(info.target);
      }
      this.readNotes();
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

  private readNotes(): void {
    this.notes.clear();
    for (const { recording, seq, text } of writtenNotes(this.db)) {
      const notes = this.notes.get(recording) ?? [];
      notes.push({ seq, bytes: Buffer.from(text) });
      this.notes.set(recording, notes);
    }
  }
}
