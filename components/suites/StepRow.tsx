import { Eraser, Pencil, Trash2, Waypoints } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Button, IconButton } from '@/components/ui/Button';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import type { Reported } from '@/lib/api/reported';
import { formatDuration, plural } from '@/lib/base/format';
import { showFrame, showSubject } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import type { StepOutline, StepResult, SuiteResults } from '@/lib/suite/api';
import { type Failure, passedUnchecked, SECTION_TITLES } from '@/lib/suite/report';
import type { ScrubOffer } from '@/lib/suite/suite';
import { reportedStep } from './reported';
import { Sides } from './Sides';
import { StatusIcon } from './StatusIcon';

type OnLine = (line: number) => void;

export const LineLink = ({ line, onLine }: { line: number; onLine: OnLine }): ReactNode => (
  <button type="button" className="link whitespace-nowrap" onClick={() => onLine(line)}>
    Line {line}:
  </button>
);

function FailureView({
  failure,
  onLine,
  onScrub,
}: {
  failure: Failure;
  onLine: OnLine;
  onScrub(offer: ScrubOffer): void;
}): ReactNode {
  const { line, message, expected, actual, differences = [], offer } = failure;
  return (
    <div className="space-y-1">
      <p className="wrap-anywhere">
        <LineLink line={line} onLine={onLine} /> <Revealed text={message} />
      </p>
      {differences.length === 0 && <Sides expected={expected} actual={actual} />}
      {differences.map((difference, index) => (
        <div key={index}>
          {!(difference.line && differences[index - 1]?.path === difference.path) && (
            <p className="wire wrap-anywhere">
              <Revealed text={difference.path} />
            </p>
          )}
          <Sides {...difference} />
        </div>
      ))}
      {offer && (
        <div className="flex items-start gap-2">
          <Button icon={Eraser} title="Leave these out of the comparison from now on" onClick={() => onScrub(offer)}>
            Scrub the ids and times
          </Button>
          <span className="wire wrap-anywhere min-w-0 pt-0.5 text-muted">
            <Revealed text={[...offer.scrub, ...offer.ignore].join('   ')} />
          </span>
        </div>
      )}
    </div>
  );
}

export type StepAction =
  | { type: 'select' | 'remove'; step: StepOutline }
  | { type: 'scrub'; step: StepOutline; offer: ScrubOffer }
  | { type: 'edit'; line: number };

interface StepRowProps {
  step: StepOutline;
  result?: StepResult;
  /** The run that a failed step is from. */
  run?: Reported['suite'];
  /** Set while the step is waiting for its answer. */
  sent?: SuiteResults['current'];
  selected: boolean;
  removable: boolean;
  onAction(action: StepAction): void;
}

export const StepRow = memo(function StepRow(props: StepRowProps): ReactNode {
  const { step, result, run, sent, selected, removable, onAction } = props;
  const onLine: OnLine = (at) => onAction({ type: 'edit', line: at });
  const { key, action, preview, checks, captures, line, section, isRow } = step;
  const scope = useScope();
  const status = sent ? 'running' : result?.status;
  const { recording, frame } = sent ?? result ?? {};
  const { failures = [], notes = [], durationMs } = result ?? {};

  function toTraffic(): void {
    if (!recording || !frame) return;
    if (recording !== scope.recording) showSubject({ recording });
    showFrame(recording, frame);
  }

  return (
    <div data-testid="step" data-name={key} data-status={status ?? 'idle'}>
      <div className={`group flex h-6.5 items-center pr-1 ${selected ? 'bg-selected' : 'hover:bg-hover'}`}>
        <button
          type="button"
          aria-current={selected}
          onClick={() => onAction({ type: 'select', step })}
          className="flex h-full min-w-0 flex-1 items-center gap-2 pr-1 pl-3 text-left"
        >
          <StatusIcon status={!sent && result && passedUnchecked(result) ? 'not checked' : status} />
          {section !== 'steps' && <Badge tone="muted">{SECTION_TITLES[section]}</Badge>}
          <span className="wire min-w-0 flex-1 truncate">
            <Revealed text={key} />{' '}
            <span className="text-muted">
              <Revealed text={key.startsWith(action) ? preview : `${action} ${preview}`} />
            </span>
          </span>
          {result?.hiddenState && <Badge tone="warn">hidden state</Badge>}
          {checks > 0 && <span className="shrink-0 text-muted text-xs">{plural(checks, 'check')}</span>}
          {captures.length > 0 && (
            <Badge tone="accent" title={`Captures ${captures.join(', ')}`}>
              keeps {captures.length > 1 ? plural(captures.length, 'value') : captures[0]?.slice(0, 16)}
            </Badge>
          )}
          {durationMs !== undefined && (
            <span className="w-12 shrink-0 whitespace-nowrap text-right text-muted text-xs">
              {formatDuration(durationMs)}
            </span>
          )}
        </button>
        <span className={selected ? 'flex' : 'hidden group-hover:flex'}>
          <IconButton icon={Pencil} label="Edit the step" onClick={() => onLine(line)} />
          {removable && (
            <IconButton
              icon={Trash2}
              label={isRow ? 'Remove the step, with all its rows' : 'Remove the step'}
              onClick={() => onAction({ type: 'remove', step })}
            />
          )}
        </span>
        {frame && <IconButton icon={Waypoints} label="Show in traffic" onClick={toTraffic} />}
      </div>
      {failures.length + notes.length > 0 && (
        <div className="space-y-2 pt-1 pr-2 pb-2 pl-8">
          {failures.map((failure, index) => (
            <FailureView
              key={index}
              failure={failure}
              onLine={onLine}
              onScrub={(offer) => onAction({ type: 'scrub', step, offer })}
            />
          ))}
          {notes.map((note, index) => (
            <p key={index} className="wrap-anywhere text-muted">
              <Revealed text={note} />
            </p>
          ))}
          {status === 'failed' && result && recording && frame && (
            <ReportLink
              recording={recording}
              frame={frame}
              suite={run}
              failure={reportedStep(result)}
              className="block text-xs"
            />
          )}
        </div>
      )}
    </div>
  );
});
