import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Feature } from '@/proxy/core/feature';

/** A smaller store is searched at once without an index, and gets one after its first search. */
const INDEXED_FROM_BYTES = 20_000_000;
/** Indexing waits until the page has loaded and connected. */
const AFTER_START_MS = 10_000;

export const searchFeature: Feature = {
  actions: { prefixes: ['search'], load: async (services) => (await import('./actions')).searchActions(services) },
  async onServing({ store }) {
    if ((statSync(join(store.home, 'loupe.db'), { throwIfNoEntry: false })?.size ?? 0) < INDEXED_FROM_BYTES) return;
    setTimeout(async () => (await import('./search-thread')).indexInBackground(store), AFTER_START_MS).unref();
  },
};
