import { ArrowLeft, ArrowRight, ChevronDown, ChevronRight, Dot } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Status } from '@/components/status/Status';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { frameModes, Viewer } from '@/components/viewer/Viewer';
import { formatDuration } from '@/lib/base/format';
import { showFrame } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import { isFailure } from '@/lib/recording/call';
import type { Overview } from '@/lib/views/overview';
import type { TrafficRow } from '@/lib/views/row';

const ARROWS = { out: ArrowRight, in: ArrowLeft, none: Dot };
const isMessage = ({ kind }: TrafficRow): boolean =>
  kind === 'request' || kind === 'response' || kind === 'notification' || kind === 'batch';

function FrameLine({ row }: { row: TrafficRow }): ReactNode {
  const Arrow = ARROWS[row.direction];
  const link = (
    <button
      type="button"
      title="Show in traffic"
      className="flex min-w-0 items-center gap-1 text-left text-muted text-xs hover:text-accent"
      onClick={() => showFrame(row.recording, row.seq)}
    >
      <Arrow size={12} className="shrink-0" aria-hidden /> <Revealed text={isMessage(row) ? row.kind : row.preview} />
    </button>
  );
  if (!isMessage(row)) return link;
  const body = { recording: row.recording, seq: row.seq };
  return (
    <div>
      {link}
      <Viewer body={body} modes={frameModes(body, true)} className="max-h-52 rounded border" />
    </div>
  );
}

function Step({ row, frames, since }: Overview['steps'][number] & { since: number }): ReactNode {
  const [chosen, setOpen] = useState<boolean>();
  const open = chosen ?? (row.kind === 'request' && row.status !== 'expected');
  const { live } = useScope();
  const Chevron = open ? ChevronDown : ChevronRight;
  const Arrow = ARROWS[row.direction];
  const isEvent = row.kind === 'lifecycle';
  const why = frames.findLast((frame) => frame.label === 'fallback' || frame.label === 'abandoned');
  return (
    <li className="border-b py-1 last:border-0">
      <button
        type="button"
        aria-expanded={isEvent ? undefined : open}
        className="flex w-full flex-wrap items-start justify-end gap-x-1.5 rounded text-left hover:bg-hover"
        onClick={() => (isEvent ? showFrame(row.recording, row.seq) : setOpen(!open))}
      >
        <span className="w-16 shrink-0 text-right text-muted text-xs leading-5">+{formatDuration(row.at - since)}</span>
        {isEvent ? (
          <span className="w-3.25 shrink-0" />
        ) : (
          <Chevron size={13} className="mt-1 shrink-0 text-muted" aria-hidden />
        )}
        {!isEvent && <Arrow size={13} className="mt-1 shrink-0 text-muted" aria-hidden />}
        <span
          className={`wrap-anywhere min-w-0 grow ${isEvent ? 'basis-0' : 'wire leading-5'} ${row.fault ? 'text-bad' : ''}`}
        >
          <Revealed text={isMessage(row) ? row.label : row.preview} />
        </span>
        {row.status && <Status status={row.status} live={live} />}
        {row.duration !== undefined && (
          <span className="w-14 shrink-0 text-right text-muted">{formatDuration(row.duration)}</span>
        )}
      </button>
      {why && (
        <p className="ml-22 text-muted text-xs">
          <Revealed text={why.preview} />
        </p>
      )}
      {row.status && isFailure(row.status) && (
        <ReportLink recording={row.recording} frame={row.seq} className="ml-22 text-xs" />
      )}
      {open && (
        <div className="my-1.5 ml-6 space-y-1.5">
          {[row, ...frames].map((frame) => (
            <FrameLine key={frame.seq} row={frame} />
          ))}
        </div>
      )}
    </li>
  );
}

/** The steps of the handshake, each with its time since the start and its messages folded under it. */
export function Steps({ steps }: Pick<Overview, 'steps'>): ReactNode {
  if (steps.length === 0) return <p className="text-muted">This recording does not hold the start of a connection.</p>;
  return (
    <ol>
      {steps.map((step) => (
        <Step key={step.row.seq} {...step} since={steps[0]?.row.at ?? 0} />
      ))}
    </ol>
  );
}
