import { setTimeout as delay, setImmediate as nextTurn } from 'node:timers/promises';
import type { Database } from '@/proxy/core/store/database';
import { removeIndex } from '@/proxy/core/store/index-files';
import { blockAt } from '@/proxy/core/store/recordings';
import { NO_FRAMES, withBlock } from './frame-checksum';
import type { OpenRecording } from './open-recording';
import { saveIndex } from './recording-index';

/** This many frames in a second are a flood, which indexing must not slow. */
export const QUIET_FRAMES = 300;
/** Fewer frames than this are read in about a tenth of a second. */
const FRAMES_WORTH_AN_INDEX = 20_000;
/** Reading this many bytes takes as long as folding one frame. */
const BYTES_PER_FRAME = 5000;
/** A save is followed by a rest that is this many times as long. */
const REST_FACTOR = 20;
const SLICE_MS = 5;

/** How much of the work on a recording has been done, in frames. */
interface Progress {
  read: number;
  examined: number;
}

const progressOf = ({ checksum, review: { backlog } }: OpenRecording): Progress => ({
  read: checksum.frames + checksum.bytes / BYTES_PER_FRAME,
  examined: backlog.isEmpty ? checksum.frames : backlog.cursor,
});

/** Keeps one open recording's index true and up to date. */
export class Indexer {
  private saved: Progress;
  private restsUntil = 0;
  private isStopped = false;

  /** Make it before the recording reads any frame. */
  constructor(
    private readonly db: Database,
    private readonly recording: OpenRecording,
  ) {
    this.saved = progressOf(recording);
  }

  /**
   * Whether the frames that were loaded from the index are still the stored ones. If not, the index is removed. Call it
   * before the recording reads any frame.
   */
  async verify(headStartMs: number): Promise<boolean> {
    const { id, checksum: wanted } = this.recording;
    if (wanted.frames === 0) return true;
    await delay(headStartMs);
    let sum = NO_FRAMES;
    try {
      for (let deadline = 0; sum.frames < wanted.frames; ) {
        if (performance.now() > deadline) {
          await nextTurn();
          if (this.isStopped) return true;
          deadline = performance.now() + SLICE_MS;
        }
        const block = blockAt(this.db, id, sum.frames + 1);
        if (!block) break;
        sum = withBlock(sum, block);
      }
    } catch {
      // Reading the recording through shows the user what is wrong with it.
    }
    if (sum.frames === wanted.frames && sum.value === wanted.value) return true;
    this.stop();
    removeIndex(this.db, id);
    return false;
  }

  /** Saves the index if enough is new. `isLast` says that there will be no other chance. */
  save(isLast = false): void {
    const { recording } = this;
    const { review } = recording;
    if (this.isStopped || !review.isSettled || (!isLast && performance.now() < this.restsUntil)) return;
    const progress = progressOf(recording);
    // While the deep rules are at work, what they have done so far is not worth a save.
    const examined = isLast || review.backlog.isEmpty ? progress.examined - this.saved.examined : 0;
    if (Math.max(progress.read - this.saved.read, examined) < FRAMES_WORTH_AN_INDEX) return;
    // The next opening may have better luck.
    if (review.unchecked.hasOwnFailure) return;
    const began = performance.now();
    saveIndex(this.db, recording.info, recording);
    this.saved = progress;
    this.restsUntil = performance.now() + REST_FACTOR * (performance.now() - began);
  }

  stop(): void {
    this.isStopped = true;
  }
}
