import { matcherOf } from '@/lib/base/search';
import type { ListKind } from '@/lib/protocol/lists';
import type { CatalogItem } from '@/lib/recording/catalog';
import type { CatalogView } from '@/lib/views/overview';

/** A row of a catalog. It has no `place` if the server does not list the item and the user is trying it anyway. */
export interface Entry extends Omit<CatalogItem, 'place'>, Partial<Pick<CatalogItem, 'place'>> {
  kind: ListKind;
  /** Which of the items with this key it is, from 1. */
  nth: number;
}

export function entriesOf(kind: ListKind, catalog: CatalogView | undefined): Entry[] {
  const repeats = new Map<string, number>();
  const items = catalog?.items ?? [];
  // A repeated key is a flaw, so only the keys of flawed items need counting.
  for (const { key, flaw } of items) if (flaw) repeats.set(key, 0);
  return items.map((item) => {
    const before = repeats.size > 0 ? repeats.get(item.key) : undefined;
    if (before !== undefined) repeats.set(item.key, before + 1);
    // Naming the members is several times faster than spreading them.
    const { key, title, summary, destructive, tokens, flaw, excluded, view, place } = item;
    const nth = (before ?? 0) + 1;
    const entry = { kind, nth, key, title, summary, destructive, tokens, flaw, excluded, view, place };
    return entry satisfies Record<keyof Entry, unknown>;
  });
}

export function entryNamed(entries: Entry[], tab: ListKind, key: string, nth: number): Entry {
  const kind = tab === 'resources' && /\{.+\}/.test(key) ? 'templates' : tab;
  return entries.find((entry) => entry.key === key && entry.nth === nth) ?? { key, kind, nth };
}

/** Entries with all the words in their name, title or description; those with them in the name come first. */
export function searchEntries(entries: Entry[], search: string): Entry[] {
  const name = search.trim();
  if (name === '') return entries;
  const matches = matcherOf(search);
  const exact: Entry[] = [];
  const named: Entry[] = [];
  const described: Entry[] = [];
  for (const entry of entries) {
    if (matches(entry.key)) (entry.key === name ? exact : named).push(entry);
    else if (matches(entry.key, entry.title, entry.summary)) described.push(entry);
  }
  return exact.concat(named, described);
}
