import type { SearchAnswer } from '@/lib/search/api';
import { MAX_SEARCH_LENGTH } from '@/lib/search/limits';
import type { Database } from '@/proxy/core/store/database';
import { Searcher } from './searcher';
import { serverNamesIn } from './server-names';

/** A whole search, for a command. It uses the index that there is, and adds nothing to it. */
export function searchAll(db: Database, home: string, text: string): SearchAnswer {
  if (text.length > MAX_SEARCH_LENGTH) throw new Error(`A search has at most ${MAX_SEARCH_LENGTH} characters.`);
  const all = Number.POSITIVE_INFINITY;
  return new Searcher(db, all).search({ text, offset: 0, limit: all }, serverNamesIn(home));
}
