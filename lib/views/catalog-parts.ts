import type { CatalogView } from './overview';

/** The page parses this many items without a noticeable pause. */
const PART_ITEMS = 6000;

/** One part of a catalog's items and changes. Without a part, the whole catalog. */
export function partOf(catalog: CatalogView, part: number | undefined): CatalogView {
  if (part === undefined) return catalog;
  const { items, changes } = catalog;
  const from = part * PART_ITEMS;
  const to = from + PART_ITEMS;
  const hasMore = to < Math.max(items.length, changes.length) || undefined;
  return { ...catalog, items: items.slice(from, to), changes: changes.slice(from, to), hasMore };
}

/** Fetches a catalog part by part. If it is listed again meanwhile, it starts over, so two listings never mix. */
export async function joinParts(fetchPart: (part: number) => Promise<CatalogView>): Promise<CatalogView> {
  let whole = await fetchPart(0);
  for (let part = 1; whole.hasMore; part++) {
    const next = await fetchPart(part);
    if (next.seq !== whole.seq) return joinParts(fetchPart);
    whole = { ...next, items: whole.items.concat(next.items), changes: whole.changes.concat(next.changes) };
  }
  return whole;
}
