import { LRUCache } from 'lru-cache';
import type { SearchAnswer, SearchInput } from '@/lib/search/api';
import type { Database } from '@/proxy/core/store/database';
import { liveRecordings, recordingsWith } from '@/proxy/core/store/recordings';
import { Search, type ServerNames } from './search';
import { SearchableList } from './searchable';
import { TrigramIndex } from './trigram-index';

const SLICE_MS = 30;
const AHEAD_MS = 250;
const AHEAD_SLICE_MS = 5;
/** Indexing waits for this long after a search, and while traffic is heavy. */
const YIELD_MS = 1000;
/** Live recordings that grow by this much between two looks count as heavy traffic. */
const HEAVY_BYTES = 100_000;
/** A few, since each open page may have one. */
const KEPT_SEARCHES = 4;

/** Searches all recordings and indexes them, a slice for each call. The page's runs on a thread of its own. */
export class Searcher {
  private readonly list: SearchableList;
  private readonly index: TrigramIndex;
  private readonly searches = new LRUCache<string, { search: Search; version: number }>({ max: KEPT_SEARCHES });
  private searchedAt = Number.NEGATIVE_INFINITY;
  /** The latest search, if it has been asked for more than once. */
  private continued?: Search;
  private liveBytes = 0;

  constructor(
    private readonly db: Database,
    private readonly sliceMs = SLICE_MS,
  ) {
    this.list = new SearchableList(db);
    this.index = new TrigramIndex(db);
  }

  search({ text, sources, offset, limit }: SearchInput, serverNames: ServerNames): SearchAnswer {
    const { db, list } = this;
    const now = new Date();
    // "today" and "last 2 hours" move with the clock.
    const key = JSON.stringify([text, sources, serverNames, now.toDateString(), now.getHours()]);
    const kept = this.searches.get(key);
    const search = kept?.search ?? new Search({ text, sources }, serverNames, now);
    list.refresh();
    if (kept?.version !== list.version) search.begin(list);
    this.searches.set(key, { search, version: list.version });
    if (search.progress.left > 0) this.index.load();
    search.advance(db, this.index, performance.now() + this.sliceMs);
    this.searchedAt = performance.now();
    this.continued = kept?.search;

    const shown = search.hits.slice(offset, offset + limit);
    const infos = new Map(
      recordingsWith(
        db,
        shown.map(({ id }) => id),
      ).map((info) => [info.id, info]),
    );
    const hits = shown.flatMap(({ id, match }) => {
      const info = infos.get(id);
      return info ? { info, serverName: serverNames[info.server ?? ''], match } : [];
    });
    return { ...search.progress, text, offset, hits };
  }

  /**
   * Uses the time between calls: reads the index while the first word is typed, and goes on with a search that was asked
   * for again, while its answer is on the way.
   */
  async workAhead(): Promise<void> {
    this.index.load();
    const { searchedAt, continued } = this;
    while (continued?.progress.left && this.searchedAt === searchedAt && performance.now() < searchedAt + AHEAD_MS) {
      continued.advance(this.db, this.index, performance.now() + AHEAD_SLICE_MS);
      await new Promise(setImmediate);
    }
  }

  /** Indexes for a moment. Returns how long to wait before the next call, or nothing if there is no more to do. */
  extendIndex(limitBytes: number): number | undefined {
    const before = this.liveBytes;
    this.liveBytes = liveRecordings(this.db).reduce((sum, { bytes }) => sum + bytes, 0);
    if (this.liveBytes - before > HEAVY_BYTES || performance.now() - this.searchedAt < YIELD_MS) return YIELD_MS;
    return this.index.extend(performance.now() + this.sliceMs, limitBytes) ? this.sliceMs : undefined;
  }
}
