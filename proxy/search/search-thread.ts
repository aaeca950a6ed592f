import { setTimeout as delay } from 'node:timers/promises';
import type { Store } from '@/proxy/core/store/store';
import { Thread } from '@/proxy/core/threads/thread';
import type { Searcher } from './searcher';

const IDLE_MS = 120_000;

let thread: Thread<Searcher> | undefined;
let isIndexing = false;

export function searchThread({ home }: Store): Thread<Searcher> {
  thread ??= new Thread('search', { workerData: home, idleMs: IDLE_MS });
  return thread;
}

/** Indexes the ended recordings that have no trigrams yet, with pauses. */
export async function indexInBackground(store: Store): Promise<void> {
  if (isIndexing) return;
  isIndexing = true;
  try {
    for (let wait: number | undefined = 0; wait !== undefined; ) {
      await delay(wait, undefined, { ref: false });
      wait = await searchThread(store).call('extendIndex', store.settings.storeLimitBytes);
    }
  } catch {
    // A search reads the recordings that are not indexed, and starts this again.
  } finally {
    isIndexing = false;
  }
}
