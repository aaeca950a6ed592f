import { formatCount } from '@/lib/base/format';
import { matcherOf } from '@/lib/base/search';
import { PALETTE_ROWS, type PageFeature, type PaletteEntry, type SectionTab } from '@/lib/browser/feature';
import { useView } from '@/lib/browser/queries';
import { routeValue, showTab } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import { isCoreList, LIST_KINDS, LISTS, type ListKind, tabOf } from '@/lib/protocol/lists';
import type { Summary } from '@/lib/views/overview';
import { wantCaretInForm } from './caret';

function countOf(tab: ListKind, { counts, advertisedLists }: Summary): string | undefined {
  const others = LIST_KINDS.filter((kind) => kind !== tab && tabOf(kind) === tab);
  const own = counts[tab];
  const count = own === undefined ? undefined : others.reduce((sum, kind) => sum + (counts[kind] ?? 0), own);
  if (!count && advertisedLists && !advertisedLists.includes(tab)) return '–';
  return count === undefined ? undefined : formatCount(count);
}

const catalogTab = (id: ListKind): SectionTab => ({
  id,
  title: id.charAt(0).toUpperCase() + id.slice(1),
  // An extension's tab is only for a server that advertises its list, or has been asked for it.
  isFor: (_target, summary) =>
    isCoreList(id) || !!summary?.advertisedLists?.includes(id) || summary?.counts[id] !== undefined,
  Count: ({ summary }) => summary && countOf(id, summary),
  load: () => import('./CatalogTab'),
});

function pick(tab: string, key: string): void {
  const isShown = routeValue('item') === key && (routeValue('tab') ?? tab) === tab && !routeValue('nth');
  showTab(tab, key);
  wantCaretInForm(isShown);
}

function useItems({ kind, search }: { kind: ListKind; search: string }): PaletteEntry[] {
  const { recording } = useScope();
  const { data } = useView('catalog', recording ? { recording, kind } : undefined);
  const group = LISTS[kind].noun;
  const matches = matcherOf(search);
  const entries: PaletteEntry[] = [];
  for (const { key } of data?.items ?? [])
    if (key === search || (entries.length < PALETTE_ROWS && matches(key, group)))
      entries.push({ group, label: key, run: () => pick(tabOf(kind), key) });
  return entries;
}

export const catalogFeature: PageFeature = {
  tabs: [...new Set(LIST_KINDS.map(tabOf))].map(catalogTab),
  usePalette: (search) => LIST_KINDS.map((kind) => ({ kind, search })).flatMap(useItems),
};
