import { Check, CircleX, Dot, ListPlus, Play, ShieldQuestionMark } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Spinner } from '@/components/ui/Loading';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { formatCount, formatDuration } from '@/lib/base/format';
import { navigate, showFrame } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import { copy } from '@/lib/browser/toasts';
import type { CaseResult } from '@/lib/explore/api';
import type { Case } from '@/lib/explore/cases';
import { isUndecided, VERDICTS } from '@/lib/explore/verdict';

const SHOWN_CHARS = 2000;

interface CaseRowProps {
  given: Case;
  result?: CaseResult;
  running: boolean;
  chosen: boolean;
  onChoose(chosen: boolean): void;
  /** Undefined while no case can be run. */
  onRun?(): void;
  onSave(): void;
}

function CaseReport({ given, result }: { given: Case; result: CaseResult }): ReactNode {
  const { recording, seq, verdict, message } = result;
  const { label, flagged } = VERDICTS[verdict];
  if (!seq || (!flagged && verdict !== 'declined')) return null;
  const lines = [
    `${label}: ${given.pointer} ${given.title}`,
    given.violation && `Invalid at ${given.violation}`,
    message,
  ];
  const failure = {
    kind: verdict === 'accepted' ? verdict : 'case',
    lines: lines.flatMap((line) => line || []),
  } as const;
  return <ReportLink recording={recording} frame={seq} failure={failure} className="px-2" />;
}

function Details({ given, result, onRun, onSave }: CaseRowProps): ReactNode {
  const { recording } = useScope();
  const hidden = given.arguments.length - SHOWN_CHARS;
  return (
    <div className="space-y-1.5 border-b bg-panel py-1.5 pr-2 pl-8">
      <pre className="wire wrap-anywhere max-h-28 overflow-auto whitespace-pre-wrap">
        <Revealed text={given.arguments.slice(0, SHOWN_CHARS)} />
        {hidden > 0 && <span className="text-muted">… and {formatCount(hidden)} more characters</span>}
      </pre>
      {given.violation && (
        <p className="wrap-anywhere text-muted">
          Invalid at <Revealed text={given.violation} />
        </p>
      )}
      {result && (
        <p className="wrap-anywhere">
          <span className="font-medium">{VERDICTS[result.verdict].label}</span> · {formatDuration(result.ms)}
          {result.message && ' · '}
          <Revealed text={result.message ?? ''} />
        </p>
      )}
      <div className="flex flex-wrap gap-1">
        <Button icon={Play} disabled={!onRun} onClick={onRun}>
          Run this case
        </Button>
        <Button icon={ListPlus} onClick={onSave}>
          Save as a step
        </Button>
        <Button look="quiet" onClick={() => copy(given.arguments)}>
          Copy
        </Button>
        {result && result.recording === recording && (
          <>
            <Button look="quiet" onClick={() => navigate({ pane: undefined, run: String(result.seq) })}>
              Result
            </Button>
            <Button look="quiet" onClick={() => showFrame(result.recording, result.seq)}>
              Frames
            </Button>
          </>
        )}
        {result && <CaseReport given={given} result={result} />}
      </div>
    </div>
  );
}

function Outcome({ verdict }: CaseResult): ReactNode {
  const { label, flagged } = VERDICTS[verdict];
  const isRight = verdict === 'ok' || verdict === 'refused';
  const otherwise = isUndecided(verdict)
    ? ([ShieldQuestionMark, 'text-warn'] as const)
    : ([Dot, 'text-muted'] as const);
  const [Icon, tone] = flagged ? [CircleX, 'font-medium text-bad'] : isRight ? [Check, 'text-ok'] : otherwise;
  return (
    <span className={`flex shrink-0 items-center gap-1 text-xs ${tone}`}>
      {label}
      <Icon size={13} aria-hidden />
    </span>
  );
}

export function CaseRow(props: CaseRowProps): ReactNode {
  const { given, result, running, chosen, onChoose } = props;
  const [open, setOpen] = useState(false);
  const name = `${given.pointer} ${given.title}`.trim();
  return (
    <li data-testid="case" data-verdict={result?.verdict}>
      <div className="flex h-6 items-center gap-1.5 pl-3 hover:bg-hover">
        <input
          type="checkbox"
          aria-label={`Include ${name}`}
          checked={chosen}
          onChange={({ target }) => onChoose(target.checked)}
        />
        <button
          type="button"
          aria-expanded={open}
          title={name}
          className="flex h-full min-w-0 flex-1 items-center gap-1.5 pr-2 text-left"
          onClick={() => setOpen(!open)}
        >
          <span className="flex w-12 shrink-0">
            <Badge tone={given.valid ? 'muted' : 'warn'}>{given.valid ? 'valid' : 'invalid'}</Badge>
          </span>
          <span className="min-w-0 flex-1 truncate">
            <span className="wire font-medium">
              <Revealed text={given.pointer} />
            </span>{' '}
            <Revealed text={given.title} />
          </span>
          {result ? <Outcome {...result} /> : running && <Spinner size={13} />}
        </button>
      </div>
      {open && <Details {...props} />}
    </li>
  );
}
