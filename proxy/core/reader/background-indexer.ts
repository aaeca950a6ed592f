import { dirname } from 'node:path';
import type { Database } from '@/proxy/core/store/database';
import { isRunning } from '@/proxy/core/store/running';
import { Thread } from '@/proxy/core/threads/thread';
import { QUIET_FRAMES } from './indexer';
import type { IndexerApi } from './indexer.worker';

/** Fewer new frames than this are not worth a thread. */
const MIN_FRAMES = 50_000;

/**
 * Indexes the long recordings that taps, commands and imports make while the page's process runs, so that even their
 * first opening is quick. It takes one at a time, on a thread that ends with the work.
 */
export class BackgroundIndexer {
  private readonly watched = new Map<string, { frames: number; indexed: number }>();
  private isWorking = false;

  constructor(
    private readonly db: Database,
    /** An open recording keeps its own index. */
    private readonly isOpen: (id: string) => boolean,
  ) {}

  /** Call about once a second. */
  turn(): void {
    const unended = this.db.all<{ id: string; pid: number }>('SELECT id, pid FROM recordings WHERE pid IS NOT NULL');
    const live = new Set(unended.filter(({ pid }) => isRunning(pid)).map(({ id }) => id));
    for (const id of live) if (!this.watched.has(id)) this.watched.set(id, { frames: 0, indexed: 0 });
    for (const [id, seen] of this.watched) {
      const { frames = 0 } = this.db.get<{ frames: number }>('SELECT frames FROM recordings WHERE id = ?', id) ?? {};
      const isQuiet = frames - seen.frames < QUIET_FRAMES;
      seen.frames = frames;
      if (this.isOpen(id)) seen.indexed = frames;
      if (frames - seen.indexed < MIN_FRAMES) {
        if (!live.has(id)) this.watched.delete(id);
      } else if (isQuiet && !this.isWorking) {
        seen.indexed = frames;
        void this.index(id);
      }
    }
  }

  private async index(id: string): Promise<void> {
    this.isWorking = true;
    const thread = new Thread<IndexerApi>('indexer', { workerData: dirname(this.db.path) });
    // What is wrong with a recording is shown when it is opened.
    await thread.call('index', id).catch(() => {});
    await thread.stop();
    this.isWorking = false;
  }
}
