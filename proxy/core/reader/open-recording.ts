import { LRUCache } from 'lru-cache';
import type { TextHits } from '@/lib/filter/evaluate';
import { Review } from '@/lib/findings/review';
import { type Reading, readMessages } from '@/lib/protocol/message';
import { Column } from '@/lib/recording/column';
import type { Frame } from '@/lib/recording/frame';
import type { Note, RecordingInfo } from '@/lib/recording/info';
import type { Timeline } from '@/lib/recording/timeline';
import type { Source } from '@/lib/views/source';
import { scanOfArrived, takeScan } from '@/proxy/core/store/arrived';
import { framesIn } from '@/proxy/core/store/block';
import type { Database } from '@/proxy/core/store/database';
import { blockAt, bytesAt, notesOf, recordingInfo } from '@/proxy/core/store/recordings';
import { bufferOf, LARGE_BYTES } from '@/proxy/core/threads/large';
import { cachedFrame, cacheFrames, forgetBlocks } from './block-cache';
import { type FrameChecksum, NO_FRAMES, withBlock } from './frame-checksum';
import { loadIndex } from './recording-index';
import { searchPattern } from './search-pattern';

const CACHED_SEARCHES = 8;

const readings = new WeakMap<Frame, Reading>();

/** A recording in the database, with its timeline. It reads only the database, so any process may be the writer. */
export class OpenRecording implements Source {
  readonly timeline: Timeline;
  readonly review: Review;
  /** Of the blocks that the timeline has. */
  checksum: FrameChecksum;
  /** The recording's info at the time it was opened. */
  readonly info: RecordingInfo;
  version = 0;
  name = '';
  notes = new Map<number, Note>();
  private readonly searches = new LRUCache<string, TextHits & { pattern: RegExp }>({ max: CACHED_SEARCHES });

  constructor(
    private readonly db: Database,
    readonly id: string,
    /** With `index`, it begins where its index ends, if it has one. */
    from: 'index' | 'start' = 'start',
  ) {
    this.info = recordingInfo(db, id);
    const folded = from === 'index' ? loadIndex(db, this.info) : undefined;
    this.review = folded?.review ?? new Review();
    this.timeline = this.review.timeline;
    this.checksum = folded?.checksum ?? NO_FRAMES;
    this.review.partial ||= this.info.notice !== undefined;
    this.reload();
  }

  /** Reads the name and the notes again. */
  reload(): void {
    this.name = recordingInfo(this.db, this.id).name;
    this.notes = new Map(notesOf(this.db, this.id).map((note) => [note.seq, note]));
    this.version++;
  }

  /** Adds new frames to the timeline, and says whether it reached the end before the deadline. */
  catchUp(deadline: number): boolean {
    do {
      const block = blockAt(this.db, this.id, this.timeline.count + 1);
      if (!block) return true;
      // Only a large block is cached, since it is about to be viewed. Most frames of a flood never are.
      const isLarge = block.bytes.length >= LARGE_BYTES;
      for (const frame of isLarge ? cacheFrames(this, block) : framesIn(block)) {
        const reading =
          frame.channel !== 'rpc'
            ? undefined
            : isLarge
              ? this.readingOf(frame)
              : readMessages(frame.bytes, takeScan(this.id, frame));
        this.timeline.add(frame, reading);
        this.review.add(frame, reading);
      }
      this.checksum = withBlock(this.checksum, block);
      this.version++;
    } while (performance.now() < deadline);
    return false;
  }

  frame(seq: number): Frame {
    const cached = cachedFrame(this, seq);
    if (cached) return cached;
    const block = blockAt(this.db, this.id, seq);
    if (!block) throw new Error(`This recording has no frame ${seq}.`);
    return cacheFrames(this, block)[seq - block.first] as Frame;
  }

  reading(seq: number): Reading {
    return this.readingOf(this.frame(seq));
  }

  search(text: string, deadline: number): TextHits {
    const search = this.searches.get(text) ?? {
      hits: new Column(Uint8Array),
      searched: 0,
      pattern: searchPattern(text),
    };
    this.searches.set(text, search);
    const { pattern, hits } = search;
    while (search.searched < this.timeline.count && performance.now() < deadline) {
      const block = bytesAt(this.db, this.id, search.searched + 1);
      if (!block) break;
      const haystack = bufferOf(block.bytes).toString('latin1');
      let seq = block.first;
      let end = this.timeline.size.get(block.first);
      pattern.lastIndex = 0;
      for (let found = pattern.exec(haystack); found; found = pattern.exec(haystack)) {
        while (found.index >= end) end += this.timeline.size.get(++seq);
        // Frames are stored end to end, so ignore a match that runs on into the next frame.
        const within = pattern.lastIndex <= end;
        if (within) hits.set(seq, 1);
        pattern.lastIndex = within ? end : found.index + 1;
      }
      search.searched = block.last;
    }
    return search;
  }

  close(): void {
    forgetBlocks(this);
  }

  private readingOf(frame: Frame): Reading {
    const reading = readings.get(frame) ?? readMessages(frame.bytes, scanOfArrived(frame.bytes));
    readings.set(frame, reading);
    return reading;
  }
}
