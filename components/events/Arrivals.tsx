import { Radio, X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Button, IconButton } from '@/components/ui/Button';
import { Empty } from '@/components/ui/Empty';
import { Loading } from '@/components/ui/Loading';
import { FillButton } from '@/components/ui/Pane';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { KEY_STEPS, type VirtualHandle, VirtualRows } from '@/components/ui/VirtualRows';
import { Viewer } from '@/components/viewer/Viewer';
import { formatCount, formatTime, plural } from '@/lib/base/format';
import { FIRST_WINDOW, useView } from '@/lib/browser/queries';
import { showFrame } from '@/lib/browser/route';
import type { LogRow } from '@/lib/events/api';
import type { Window } from '@/lib/views/tree';
import { ArrivalRow, LABELS, ROW_HEIGHT } from './ArrivalRow';
import { RunningList } from './RunningList';

interface ArrivalsProps {
  recording: string;
  name: string;
  /** Puts a cursor in the form. */
  onUseCursor?(cursor: string): void;
}

const PROBLEMS = ['mismatch', 'malformed', 'duplicate', 'gap', 'silence', 'error', 'unchecked'] as const;
const USE_CURSOR = 'Put this cursor in the form, so that Subscribe resumes from it';

function Picked({
  row,
  recording,
  onUseCursor,
  onClose,
}: Omit<ArrivalsProps, 'name'> & { row: LogRow; onClose(): void }): ReactNode {
  const { seq, path, note, cursor, kind, marks } = row;
  const faults = PROBLEMS.filter((each) => each !== 'unchecked' && [kind, ...marks].includes(each));
  const lines = [faults.map((each) => LABELS[each][0]).join(', '), row.eventId && `Event ${row.eventId}`, note].flatMap(
    (line) => line || [],
  );
  const body = { recording, seq, path };
  return (
    <section aria-label="Selected arrival" className={`flex min-h-0 flex-col border-t ${path ? 'flex-2' : ''}`}>
      <div className="flex shrink-0 items-start gap-1 py-0.5 pr-1 pl-3">
        <p className="wrap-anywhere max-h-16 min-w-0 flex-1 overflow-auto py-1">
          <Revealed text={note ?? row.eventId ?? ''} />
        </p>
        {cursor !== undefined && onUseCursor && (
          <Button look="quiet" title={USE_CURSOR} onClick={() => onUseCursor(cursor)}>
            Use its cursor
          </Button>
        )}
        {faults.length > 0 && (
          <ReportLink recording={recording} frame={seq} failure={{ kind: 'arrival', lines }} className="px-1 py-1" />
        )}
        <Button look="quiet" onClick={() => showFrame(recording, seq)}>
          Frame
        </Button>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      {path && (
        <Viewer
          key={row.index}
          body={body}
          className="min-h-0 flex-1"
          fileName="event.json"
          modes={[
            { label: 'Tree', as: 'tree', body },
            { label: 'Raw', as: 'text', body },
          ]}
        />
      )}
    </section>
  );
}

/** What the recording holds of the subscriptions to one event, a window of rows at a time. */
export function Arrivals({ recording, name, onUseCursor }: ArrivalsProps): ReactNode {
  const [window, setWindow] = useState(FIRST_WINDOW);
  const [only, setOnly] = useState<'problems'>();
  const [follow, setFollow] = useState(true);
  const [kept, setKept] = useState<LogRow>();
  const handle = useRef<VirtualHandle>(null);
  const pickedAt = useRef(0);
  const [shownRows, setShownRows] = useState(0);
  const onVisible = useCallback(({ limit }: Window): void => setShownRows(limit), []);
  // The list shrinks when a row is picked, which must not hide that row.
  useEffect(() => void (kept && !follow && handle.current?.reveal(pickedAt.current)), [kept, shownRows]);
  const { data, error } = useView('events/log', { recording, name, only, ...window }, { keep: true });
  if (!data) return <Loading error={error} />;
  const { rows, offset, total, totals, cursor, aliveAt } = data;
  const picked = rows.find(({ index }) => index === kept?.index) ?? kept;
  const problems = PROBLEMS.filter((problem) => totals[problem]);
  function pick(at: number): void {
    if (!rows[at]) return;
    setKept(rows[at]);
    setFollow(false);
    pickedAt.current = offset + at;
  }
  function onKeyDown(event: KeyboardEvent): void {
    const step = KEY_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const current = rows.findIndex(({ index }) => index === picked?.index);
    pick(Math.max(0, Math.min(rows.length - 1, current < 0 ? rows.length - 1 : current + step)));
  }

  return (
    <section aria-label="Arrivals" className="flex min-h-0 flex-1 flex-col">
      <div className="toolbar pr-1 pl-3">
        <h2 className="font-semibold">{plural(totals.event ?? 0, 'event')}</h2>
        <span className="flex-1" />
        {(problems.length > 0 || only) && (
          <Button look="quiet" aria-pressed={!!only} onClick={() => setOnly(only ? undefined : 'problems')}>
            Only problems
          </Button>
        )}
        {!follow && (
          <Button look="quiet" onClick={() => setFollow(true)}>
            Follow
          </Button>
        )}
        <FillButton />
      </div>
      {problems.length > 0 && (
        <p className="flex shrink-0 flex-wrap gap-1 border-b px-3 py-1">
          {problems.map((problem) => (
            <Badge key={problem} tone={LABELS[problem][1]}>
              {LABELS[problem][0]}: {formatCount(totals[problem] ?? 0)}
            </Badge>
          ))}
        </p>
      )}
      <RunningList name={name} />
      {total === 0 ? (
        <Empty icon={Radio} title="Nothing has arrived">
          {onUseCursor ? 'Subscribe, and events appear here.' : 'This recording has no subscription to the event.'}
        </Empty>
      ) : (
        <VirtualRows
          role="listbox"
          aria-label="Arrivals"
          aria-activedescendant={picked && rows.includes(picked) ? `arrival-${picked.index}` : undefined}
          tabIndex={0}
          className="flex-1"
          total={total}
          rowHeight={ROW_HEIGHT}
          offset={offset}
          onWindow={setWindow}
          onVisible={onVisible}
          follow={follow}
          onAtEnd={setFollow}
          onKeyDown={onKeyDown}
          handle={handle}
        >
          {rows.map((row, at) => (
            <ArrivalRow key={row.index} row={row} selected={row === picked} onPick={() => pick(at)} />
          ))}
        </VirtualRows>
      )}
      {picked && (
        <Picked row={picked} recording={recording} onUseCursor={onUseCursor} onClose={() => setKept(undefined)} />
      )}
      {!picked && (cursor !== undefined || aliveAt) && (
        <div className="flex shrink-0 items-center gap-2 border-t py-0.5 pr-1 pl-3 text-muted">
          <span className="min-w-0 flex-1 truncate">
            {aliveAt && `Last heartbeat or poll at ${formatTime(aliveAt)}`}
          </span>
          {cursor !== undefined && onUseCursor && (
            <Button look="quiet" title={USE_CURSOR} onClick={() => onUseCursor(cursor)}>
              Use the latest cursor
            </Button>
          )}
        </div>
      )}
    </section>
  );
}
