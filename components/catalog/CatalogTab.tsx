import { MousePointerClick } from 'lucide-react';
import { type ReactNode, useContext, useEffect, useMemo } from 'react';
import { Boundary } from '@/components/ui/Boundary';
import { Empty } from '@/components/ui/Empty';
import { Loading } from '@/components/ui/Loading';
import { restorePanes } from '@/components/ui/Pane';
import { Split } from '@/components/ui/Split';
import { useCode } from '@/lib/browser/code';
import { FeaturesContext, type TabProps } from '@/lib/browser/feature';
import { useView } from '@/lib/browser/queries';
import { useRoute } from '@/lib/browser/route';
import { entriesOf, entryNamed } from '@/lib/catalog/entries';
import { companionOf, LISTS, type ListKind } from '@/lib/protocol/lists';
import { ItemList } from './ItemList';

/**
 * The tab for one kind of list: its items, then the selected item's form and result, or only its definition if no
 * method uses it.
 */
export default function CatalogTab({ recording, tab: id, summary }: TabProps): ReactNode {
  const tab = id as ListKind;
  const { data, error } = useView('catalog', { recording, kind: tab });
  const companion = companionOf(tab);
  const second = useView('catalog', companion && { recording, kind: companion }).data;
  const entries = useMemo(
    () => entriesOf(tab, data).concat(companion ? entriesOf(companion, second) : []),
    [tab, data, companion, second],
  );
  const OwnPane = useContext(FeaturesContext).find(({ itemPanes }) => itemPanes?.[tab])?.itemPanes?.[tab];
  const key = useRoute('item');
  // Forms and results load after the list, unless a link names an item.
  const panes = useCode('item panes', key !== undefined || entries.length > 0 ? () => import('./panes') : undefined);
  const nth = Number(useRoute('nth') ?? 1);
  useEffect(() => restorePanes('traffic', 'message'), [key]);
  if (!data) return <Loading error={error} />;
  const selected = key === undefined ? undefined : entryNamed(entries, tab, key, nth);
  const { noun, use } = LISTS[tab];
  const Pane = OwnPane ?? (use ? panes.data?.ItemPane : panes.data?.DefinitionPane);
  return (
    <Split
      id="catalog"
      panes={[
        { size: '22%', min: 140, name: 'list' },
        { min: 300, name: use || OwnPane ? undefined : 'definition' },
      ]}
    >
      <ItemList
        tab={tab}
        entries={entries}
        selected={selected}
        catalogs={second ? [data, second] : [data]}
        advertised={summary.advertisedLists?.includes(tab)}
      />
      <Boundary key={`${selected?.key} ${nth}`}>
        {selected && Pane ? (
          <Pane recording={recording} entry={selected} summary={summary} />
        ) : selected ? (
          <Loading error={panes.error} />
        ) : (
          <Empty icon={MousePointerClick} title={`Pick ${/^[aeiou]/.test(noun) ? 'an' : 'a'} ${noun}`}>
            {use ? 'Its form and its result appear here.' : `${OwnPane ? 'It' : 'Its definition'} appears here.`}
          </Empty>
        )}
      </Boundary>
    </Split>
  );
}
