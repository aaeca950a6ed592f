import { LRUCache } from 'lru-cache';
import type { SearchAnswer, SearchInput } from '@/lib/search/api';
import type { Database } from '@/proxy/core/store/database';
import { liveRecordings, recordingsWith } from '@/proxy/core/store/recordings';
import { Search, type ServerNames } from './search';
import { SearchableList } from './searchable';
import { TrigramIndex } from './trigram-index';

const SLICE_MS = 30;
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
    if (kept?.version !== list.version) search.begin(list.recordings);
    this.searches.set(key, { search, version: list.version });
    if (search.progress.left > 0) this.loadIndex();
    search.advance(db, this.index, performance.now() + this.sliceMs);
    this.searchedAt = performance.now();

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

  loadIndex(): void {
    this.index.load();
  }

  /** Indexes for a moment. Returns how long to wait before the next call, or nothing if there is no more to do. */
  extendIndex(limitBytes: number): number | undefined {
    const before = this.liveBytes;
    this.liveBytes = liveRecordings(this.db).reduce((sum, { bytes }) => sum + bytes, 0);
    if (this.liveBytes - before > HEAVY_BYTES || performance.now() - this.searchedAt < YIELD_MS) return YIELD_MS;
    return this.index.extend(performance.now() + this.sliceMs, limitBytes) ? this.sliceMs : undefined;
  }
}
