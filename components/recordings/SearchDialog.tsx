import { SearchX } from 'lucide-react';
import { type ComponentProps, type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { Button, IconButton } from '@/components/ui/Button';
import { Dialog } from '@/components/ui/Dialog';
import { Empty } from '@/components/ui/Empty';
import { Loading } from '@/components/ui/Loading';
import { Progress } from '@/components/ui/Progress';
import { Revealed } from '@/components/ui/Revealed';
import { KEY_STEPS, type VirtualHandle, VirtualRows } from '@/components/ui/VirtualRows';
import { formatSize, plural } from '@/lib/base/format';
import type { RecordingInfo } from '@/lib/recording/info';
import type { SearchHit } from '@/lib/search/api';
import { MAX_SEARCH_LENGTH } from '@/lib/search/limits';
import { statusOf } from '@/lib/search/status';
import type { Window } from '@/lib/views/tree';
import { CHANGES, type RecordingChange } from './changes';
import { fullDate, iconOf } from './facts';
import { MatchedText, showHit, useHits } from './hits';
import { closeSearch, useRecordingSearch } from './open-search';

const ROW_HEIGHT = 44;
const TOP: Window = { offset: 0, limit: 40 };

function HitRow({ hit: { info, serverName, match }, ...rest }: { hit: SearchHit } & ComponentProps<'div'>): ReactNode {
  const Icon = iconOf(info);
  return (
    // biome-ignore lint/a11y/useFocusableInteractive: the focus stays in the search box
    <div role="option" className="h-11 min-w-0 flex-1 cursor-pointer px-4 py-1" {...rest}>
      <div className="flex items-center gap-2 whitespace-nowrap">
        <Icon size={12} className={`shrink-0 ${info.live ? 'text-ok' : 'text-muted'}`} aria-hidden />
        <span className="max-w-1/2 shrink-0 truncate font-medium">
          <Revealed text={info.name} />
        </span>
        <span className="flex-1 truncate text-muted">
          <Revealed text={[serverName !== info.name && serverName, match && info.target].filter(Boolean).join(' · ')} />
        </span>
        <span className="text-muted text-xs tabular-nums">
          {plural(info.frames, 'frame')} · {formatSize(info.bytes)}
        </span>
        <span className="min-w-36 text-right text-xs tabular-nums">{fullDate(info.startedAt)}</span>
      </div>
      <div className="truncate pl-5 text-muted">
        {match ? (
          <>
            <span className="pr-2 text-xs">
              {match.isNote ? 'Note on frame' : 'Frame'} {match.seq}
            </span>
            <MatchedText {...match} />
          </>
        ) : (
          <span className="wire">
            <Revealed text={info.target} />
          </span>
        )}
      </div>
    </div>
  );
}

export default function SearchDialog(): ReactNode {
  const { text, choice } = useRecordingSearch();
  const id = useId();
  const list = useRef<VirtualHandle>(null);
  const [window, setWindow] = useState(TOP);
  /** With an id, the selection stays on its recording when others arrive above it. */
  const [selected, setSelected] = useState<{ index: number; id?: string }>({ index: 0 });
  /** Enter was pressed before the selected row was found or fetched. */
  const [isEntered, setEntered] = useState(false);
  const [changing, setChanging] = useState<RecordingChange & { info: RecordingInfo }>();
  const { data, error, isPlaceholderData } = useHits({ text, sources: choice?.sources, ...window });
  const { hits = [], offset = 0, total = 0 } = data ?? {};
  const isCurrent = data?.text === text;
  const found = hits.findIndex(({ info }) => info.id === selected.id);
  const index = found >= 0 ? offset + found : Math.min(selected.index, total - 1);
  const current = isCurrent ? hits[index - offset] : undefined;

  function choose(hit: SearchHit): void {
    closeSearch();
    if (choice) choice.onChosen(hit.info.id);
    else showHit(hit);
  }

  useEffect(() => {
    if (!isEntered || isPlaceholderData || !data || (!current && data.left > 0)) return;
    setEntered(false);
    if (current) choose(current);
  });

  function select(wanted: number): void {
    const next = Math.max(0, Math.min(total - 1, wanted));
    setSelected({ index: next, id: hits[next - offset]?.info.id });
    list.current?.reveal(next);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key } = event;
    if (event.nativeEvent.isComposing) return;
    const step = KEY_STEPS[key];
    const isJump = event.ctrlKey || event.metaKey;
    if (step) select(isJump ? step * total * 2 : index + step);
    else if (isJump && (key === 'Home' || key === 'End')) select(key === 'Home' ? 0 : total);
    else if (key === 'Enter') setEntered(true);
    else return;
    event.preventDefault();
  }

  function type(typed: string): void {
    useRecordingSearch.setState({ text: typed });
    setEntered(false);
    setSelected({ index: 0 });
    list.current?.reveal(0);
  }

  function content(): ReactNode {
    if (error || !data) return <Loading error={error} />;
    if (total === 0 && (data.left > 0 || !isCurrent)) return <Loading label="Searching…" />;
    if (total === 0)
      return (
        <Empty
          icon={SearchX}
          title={data.unreadable > 0 ? 'Nothing matches in what could be read' : 'No recording matches'}
        >
          <p>Every word must be in a recording’s name, server, date, notes or frames.</p>
        </Empty>
      );
    return (
      <VirtualRows
        id={id}
        role="listbox"
        aria-label="Recordings found"
        tabIndex={-1}
        className="flex-1"
        total={total}
        rowHeight={ROW_HEIGHT}
        offset={offset}
        step={10}
        onWindow={setWindow}
        handle={list}
        // The caret stays in the search box.
        onMouseDown={(event) => event.target !== event.currentTarget && event.preventDefault()}
      >
        {hits.map((hit, row) => (
          <div key={hit.info.id} className="flex hover:bg-hover has-aria-selected:bg-selected">
            <HitRow
              id={`${id}-${offset + row}`}
              hit={hit}
              aria-selected={offset + row === index}
              aria-posinset={offset + row + 1}
              aria-setsize={total}
              onClick={() => choose(hit)}
            />
            {/* A list box may hold only options, so keys and screen readers use the buttons in the footer. */}
            {!choice && (
              <span aria-hidden className="flex items-center pr-2">
                {CHANGES.map((change) => (
                  <IconButton
                    key={change.label}
                    icon={change.icon}
                    label={change.label}
                    tabIndex={-1}
                    onClick={() => setChanging({ ...change, info: hit.info })}
                  />
                ))}
              </span>
            )}
          </div>
        ))}
      </VirtualRows>
    );
  }

  return (
    <Dialog title={choice?.title ?? 'Find a recording'} width="w-210" onClose={closeSearch}>
      <input
        data-autofocus
        role="combobox"
        aria-label="Search recordings"
        aria-expanded={total > 0}
        aria-controls={total > 0 ? id : undefined}
        aria-activedescendant={current && `${id}-${index}`}
        placeholder={'A name, a server, a date such as yesterday or 3 March, or "text in a frame"'}
        maxLength={MAX_SEARCH_LENGTH}
        spellCheck={false}
        className="shrink-0 border-b px-4 py-2.5 outline-none"
        value={text}
        onFocus={({ target }) => target.select()}
        onChange={({ target }) => type(target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="flex h-110 min-h-0 flex-col">{content()}</div>
      <footer className="flex min-h-7 shrink-0 flex-wrap items-center gap-x-3 border-t px-4 py-1 text-muted text-xs">
        <p role="status" aria-busy={!isCurrent || data.left > 0} className="flex-1">
          {data && !error && (isCurrent ? statusOf(data) : 'Searching…')}
          {isCurrent && data.dates.length > 0 && ` As a date: began ${data.dates.join(', ')}.`}
        </p>
        {isCurrent && !error && data.left > 0 ? (
          <Progress label="Searching" share={data.share} />
        ) : (
          <span>↑ ↓ to move · Ctrl/⌘+↓ for the last · Enter to {choice ? 'choose' : 'open'}</span>
        )}
        {!choice &&
          CHANGES.map((change) => (
            <Button
              key={change.label}
              look="quiet"
              title="The selected recording"
              disabled={!current}
              onClick={() => current && setChanging({ ...change, info: current.info })}
            >
              {change.label}
            </Button>
          ))}
      </footer>
      {changing && <changing.Dialog info={changing.info} onClose={() => setChanging(undefined)} />}
    </Dialog>
  );
}
