import { Bell, Braces, CircleAlert } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { useItemMarks } from '@/components/findings/ItemMarks';
import { pressRun } from '@/components/form/pressRun';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Loading } from '@/components/ui/Loading';
import { FillButton } from '@/components/ui/Pane';
import { Revealed } from '@/components/ui/Revealed';
import { KEY_STEPS, STEPS_WITH_ENDS, type VirtualHandle, VirtualRows } from '@/components/ui/VirtualRows';
import { act } from '@/lib/browser/api';
import { navigate } from '@/lib/browser/route';
import { useConnected, useScope } from '@/lib/browser/scope';
import { attempt } from '@/lib/browser/toasts';
import { type Entry, searchEntries } from '@/lib/catalog/entries';
import { LIST_KINDS, LISTS, type ListKind, tabOf } from '@/lib/protocol/lists';
import type { CatalogView } from '@/lib/views/overview';
import { wantCaretInForm } from './caret';
import { ListFooter } from './ListFooter';

interface ItemListProps {
  tab: ListKind;
  entries: Entry[];
  selected?: Entry;
  catalogs: CatalogView[];
  /** Whether the server advertises this capability. Undefined before the handshake. */
  advertised?: boolean;
}

/** The rows are at hand, so few are drawn beyond those in sight. */
const STEP = 10;

const select = ({ key, nth }: Pick<Entry, 'key' | 'nth'>, replace = false): void =>
  navigate({ item: key, nth: nth > 1 ? String(nth) : undefined, run: undefined }, { replace });

export function ItemList({ tab, entries, selected, catalogs, advertised }: ItemListProps): ReactNode {
  const { server } = useScope();
  const connected = useConnected();
  const marksOf = useItemMarks(tab, entries.length > 0);
  const [search, setSearch] = useState('');
  const [{ offset, limit }, setWindow] = useState({ offset: 0, limit: 4 * STEP });
  const handle = useRef<VirtualHandle>(null);
  const shown = useMemo(() => searchEntries(entries, search), [entries, search]);
  const current = selected ? shown.indexOf(selected) : -1;
  const listed = catalogs[0]?.seq !== undefined;
  const awaited = !listed && (server?.status === 'connecting' || (connected && advertised));
  const { use, key: keyMember } = LISTS[tab];
  const unlisted =
    (use || keyMember === 'uri') &&
    search.trim() !== '' &&
    connected &&
    !entries.some(({ key }) => key === search.trim());
  useEffect(() => void (current >= 0 && handle.current?.reveal(current)), [current]);

  function relist(): void {
    for (const kind of LIST_KINDS.filter((each) => tabOf(each) === tab))
      attempt(act('servers/list', { server: connected ?? '', kind }));
  }
  function onKeyDown(event: KeyboardEvent): void {
    // In the search box, Home and End move the caret.
    const step = (event.target instanceof HTMLInputElement ? KEY_STEPS : STEPS_WITH_ENDS)[event.key];
    const next = shown[Math.max(0, Math.min(shown.length - 1, current + (step ?? 0)))];
    if (!step && event.key !== 'Enter') return;
    event.preventDefault();
    if (!step && (event.ctrlKey || event.metaKey) && selected && next === selected) {
      if (use) pressRun(document.querySelector<HTMLButtonElement>('main [data-form-run]'));
      return;
    }
    if (next) select(next, step !== undefined);
    else if (unlisted && !step) select({ key: search.trim(), nth: 1 });
    if (!step && next === selected)
      document.querySelector<HTMLElement>('main [data-pointer], main [data-form-run]')?.focus();
  }

  return (
    <>
      <div className="toolbar gap-x-0.5 pr-1 pl-1.5">
        <input
          data-catalog-search
          type="search"
          aria-label={`Search ${tab}`}
          placeholder={keyMember === 'uri' ? 'Search, or type a URI' : 'Search'}
          spellCheck={false}
          className="field min-h-6 w-0 flex-1"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
          onKeyDown={onKeyDown}
        />
        <FillButton />
      </div>
      {advertised === false && (
        <div className="space-y-1.5 border-b p-2 text-muted">
          <p>The server does not advertise {tab}.</p>
          {connected && (
            <Button className="text-ink" onClick={relist}>
              List them anyway
            </Button>
          )}
        </div>
      )}
      {awaited && <Loading label={connected ? `Listing ${tab}…` : 'Connecting…'} />}
      {!awaited && advertised !== false && shown.length === 0 && (
        <p className="p-2 text-muted">
          {entries.length > 0 ? 'Nothing matches.' : listed ? `No ${tab}.` : `No ${tab} were listed.`}
        </p>
      )}
      {!listed && !awaited && connected && advertised !== false && (
        <Button className="mx-2" onClick={relist}>
          List again
        </Button>
      )}
      {listed && (
        <VirtualRows
          role="listbox"
          aria-label={tab}
          data-testid={`${LISTS[tab].noun}-list`}
          data-count={entries.length}
          tabIndex={0}
          onKeyDown={onKeyDown}
          className="@container flex-1"
          handle={handle}
          total={shown.length}
          offset={offset}
          rowHeight={24}
          step={STEP}
          onWindow={setWindow}
        >
          {shown.slice(offset, offset + limit).map((entry, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the focus and takes the keys
            <div
              key={offset + index}
              role="option"
              aria-selected={entry === selected}
              data-testid={LISTS[entry.kind].noun}
              data-name={entry.key}
              title={entry.summary}
              onClick={() => {
                select(entry);
                wantCaretInForm(entry === selected);
              }}
              className="flex h-6 cursor-pointer items-center gap-1.5 px-2.5 hover:bg-hover aria-selected:bg-selected"
            >
              <span className="min-w-0 flex-1 truncate text-muted text-xs">
                <span className="wire mr-2 text-ink">
                  <Revealed text={entry.key} />
                </span>
                {search && entry.summary}
              </span>
              {entry.kind === 'resources' && server?.subscriptions.includes(entry.key) && (
                <Bell size={12} role="img" aria-label="Subscribed" className="shrink-0 text-accent" />
              )}
              {entry.kind === 'templates' && (
                <Braces size={12} role="img" aria-label="Template" className="shrink-0 text-muted" />
              )}
              {entry.excluded && (
                <Badge tone="warn" title={entry.excluded}>
                  excluded
                </Badge>
              )}
              {entry.flaw && (
                <span title={`Malformed: ${entry.flaw}`} className="inline-flex shrink-0 text-bad">
                  <CircleAlert size={13} role="img" aria-label="Malformed" />
                </span>
              )}
              {marksOf(entry)}
            </div>
          ))}
        </VirtualRows>
      )}
      {unlisted && (
        <button
          type="button"
          className="link shrink-0 truncate border-t px-2.5 py-1 text-left"
          onClick={() => select({ key: search.trim(), nth: 1 })}
        >
          Try “{search.trim()}” anyway
        </button>
      )}
      {listed && <ListFooter catalogs={catalogs} onRelist={connected ? relist : undefined} />}
    </>
  );
}
