import {
  Activity,
  ArrowDownToLine,
  ChevronDown,
  Download,
  Layers,
  ListPlus,
  Pause,
  Play,
  SearchX,
  Send,
} from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { Button } from '@/components/ui/Button';
import { Empty } from '@/components/ui/Empty';
import { Loading } from '@/components/ui/Loading';
import { Menu } from '@/components/ui/Menu';
import { FillButton } from '@/components/ui/Pane';
import { Progress } from '@/components/ui/Progress';
import { Tabs } from '@/components/ui/Tabs';
import { plural } from '@/lib/base/format';
import { exportWhole } from '@/lib/browser/export';
import { useServers, useView } from '@/lib/browser/queries';
import { navigate, useRoute } from '@/lib/browser/route';
import { saveRange } from '@/lib/browser/save-to-suite';
import { useScope } from '@/lib/browser/scope';
import { attempt } from '@/lib/browser/toasts';
import type { SelectionQuery } from '@/lib/views/selection';
import { FilterBox } from './FilterBox';
import { StatusBar } from './StatusBar';
import { TrafficTable } from './TrafficTable';
import { setFilter, useFilter } from './useFilter';
import { useSearch } from './useSearch';
import { useTrafficList } from './useTrafficList';

const Sequence = lazy(() => import('./Sequence'));
const ExportDialog = lazy(() => import('./ExportDialog'));
const Stats = lazy(() => import('./Stats'));

const VIEWS = [
  { id: 'calls', label: 'Calls' },
  { id: 'frames', label: 'Frames' },
  { id: 'sequence', label: 'Sequence' },
  { id: 'stats', label: 'Stats' },
] as const;

interface PaneActions {
  onCompose(server: string): void;
  onFold(): void;
}

/** The traffic list, with its toolbar. `together` shows every server's traffic, whatever the URL says. */
export function TrafficPane({ together = false, ...actions }: PaneActions & { together?: boolean }): ReactNode {
  const { server, recording } = useScope();
  const servers = useServers().data?.servers ?? [];
  const current = servers.flatMap((each) => each.recording ?? []);
  const all = (useRoute('all') !== undefined && server !== undefined) || together;
  const recordings = all ? current : recording ? [recording] : [];
  // The key resets the pane's state, and scrolls to the tail, when the recording changes.
  return (
    <Traffic
      key={all ? 'all' : recording}
      recordings={recordings}
      all={all}
      several={!together && (all || current.length > 1)}
      {...actions}
    />
  );
}

interface TrafficProps extends PaneActions {
  recordings: string[];
  all: boolean;
  /** Whether the user can choose between this server's traffic and all servers'. */
  several: boolean;
}

function Traffic({ recordings, all, several, onCompose, onFold }: TrafficProps): ReactNode {
  const { server, recording, live } = useScope();
  const named = useRoute('view');
  const view = VIEWS.find(({ id }) => id === named)?.id ?? 'calls';
  const { text, applied: filter, error } = useFilter();
  const [sorted, setSort] = useState<SelectionQuery['sort']>();
  const [stoppedFilter, setStoppedFilter] = useState<string>();
  const [exporting, setExporting] = useState(false);
  const stopped = stoppedFilter === filter;
  const sort = view === 'sequence' ? undefined : sorted;
  const selection = recordings.length > 0 ? { recordings, filter } : undefined;
  const grain = view === 'calls' ? 'calls' : 'frames';
  const list = useTrafficList(view === 'stats' ? undefined : selection && { ...selection, grain, sort }, stopped);
  const stats = useView('stats', view === 'stats' ? selection : undefined, { keep: true, paused: stopped });
  const searched = useSearch(view === 'stats' ? stats : list.query, stopped);
  const { data } = list.query;

  const infos = useView('recordings', { ids: recordings }, { keep: true }).data?.recordings ?? [];
  const stored = infos.reduce((sum, { frames }) => sum + frames, 0);
  const isCurrent = data !== undefined && !list.paused && !stopped;
  const frames = isCurrent ? data.frames : Math.max(stored, data?.frames ?? 0);
  const isLoading = frames < stored && infos.every((info) => !info.live);

  function content(): ReactNode {
    if (!selection)
      return (
        <Empty icon={Activity} title="No traffic yet">
          Connect, and every message shows here as it crosses the wire.
        </Empty>
      );
    if (view === 'stats') return stats.data ? <Stats view={stats.data} /> : <Loading error={stats.error} />;
    if (!data) return <Loading error={list.query.error} />;
    if (data.total === 0 && searched < 1 && !stopped) return <Loading label="Searching…" />;
    if (data.total === 0 && filter)
      return (
        <Empty icon={SearchX} title={searched < 1 ? 'Nothing matched so far' : 'Nothing matches this filter'}>
          <Button onClick={() => setFilter('')}>Show everything</Button>
        </Empty>
      );
    const shared = { list, view: data, live: live || all };
    if (view === 'sequence') return <Sequence {...shared} lanes={infos.toReversed()} />;
    return <TrafficTable {...shared} folds={view === 'calls'} showServer={all} sort={sort} onSort={setSort} />;
  }

  function toTail(): void {
    setSort(undefined);
    list.resume();
  }

  return (
    <section
      aria-label="Traffic"
      data-testid="traffic"
      data-count={frames}
      className="@container flex min-h-0 flex-1 flex-col"
    >
      <div className="toolbar gap-x-1 bg-panel pr-1">
        <h2 className="caption @max-3xl:sr-only">Traffic</h2>
        <Tabs
          label="Traffic view"
          tabs={VIEWS}
          value={view}
          onChange={(id) => navigate({ view: id === 'calls' ? undefined : id })}
        />
        <FilterBox recordings={recordings} text={text} error={error} />
        <div className="ml-auto flex items-center @max-3xl:[&>button:not([aria-label])>svg]:hidden">
          {server && (
            <Button look="quiet" icon={Send} title="Send any message" onClick={() => onCompose(server.id)}>
              Compose
            </Button>
          )}
          <Button
            look="quiet"
            icon={Download}
            data-testid="export"
            title={
              all
                ? 'Download the whole recording of every server'
                : `Download the whole recording${server ? ` of ${server.name}` : ''}`
            }
            disabled={!selection}
            onClick={() => attempt(exportWhole(recordings))}
          >
            Export
          </Button>
          <Menu
            label="More for the traffic"
            items={[
              (live || all) &&
                view !== 'stats' && {
                  label: list.paused ? 'Resume the list' : 'Pause the list',
                  icon: list.paused ? Play : Pause,
                  hint: 'Recording goes on either way',
                  onSelect: list.paused ? list.resume : list.pause,
                },
              server &&
                several && {
                  label: 'All servers together',
                  icon: Layers,
                  checked: all,
                  onSelect: () => navigate({ all: all ? undefined : '1', row: undefined }),
                },
              recording &&
                !all && {
                  label: 'Make a suite of these calls',
                  icon: ListPlus,
                  onSelect: () => saveRange(recording, {}),
                },
              {
                label: filter ? 'Export what the list shows…' : 'Export with options…',
                icon: Download,
                disabled: !selection,
                onSelect: () => setExporting(true),
              },
              { label: 'Fold the traffic away', icon: ChevronDown, onSelect: onFold },
            ]}
          />
          <FillButton />
        </div>
      </div>
      <div className="flex min-h-0 flex-1 flex-col">
        <Suspense fallback={<Loading />}>{content()}</Suspense>
        <StatusBar filter={text}>
          {isLoading && <Progress label="Loading" share={frames / stored} />}
          {searched < 1 && (
            <>
              <Progress label={stopped ? 'Stopped at' : 'Searching'} share={searched} />
              <button type="button" className="link" onClick={() => setStoppedFilter(stopped ? undefined : filter)}>
                {stopped ? 'Continue' : 'Cancel'}
              </button>
            </>
          )}
          <span>
            {data && (filter || grain === 'calls') && `${plural(data.total, 'row')} · `}
            {plural(frames, 'frame')}
          </span>
          {data && !list.following && (
            <button type="button" className="link flex items-center gap-1" onClick={toTail}>
              <ArrowDownToLine size={12} aria-hidden />
              {list.paused ? 'Paused. Resume' : live || all ? 'Follow' : 'To the end'}
            </button>
          )}
        </StatusBar>
      </div>
      <Suspense>
        {exporting && (
          <ExportDialog
            list={{ recordings, filter, grain: view === 'stats' ? 'calls' : grain }}
            onClose={() => setExporting(false)}
          />
        )}
      </Suspense>
    </section>
  );
}
