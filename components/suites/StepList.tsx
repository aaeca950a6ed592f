import { Camera, RotateCw } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Notice';
import { FillButton } from '@/components/ui/Pane';
import { Revealed } from '@/components/ui/Revealed';
import { formatTime, plural } from '@/lib/base/format';
import { navigate } from '@/lib/browser/route';
import { attempt } from '@/lib/browser/toasts';
import type { SuiteResults, SuiteView } from '@/lib/suite/api';
import { describeSteps, needsRerun, passedUnchecked, ranNothing } from '@/lib/suite/report';
import { Chunked } from './Chunked';
import { RunFindings } from './RunFindings';
import { reportedRun } from './reported';
import { LineLink, type StepAction, StepRow } from './StepRow';
import type { Source } from './useSource';
import type { SuiteRun } from './useSuiteRun';

interface StepListProps {
  suite: SuiteView;
  results: SuiteResults;
  run: SuiteRun;
  source: Source;
  selected?: string;
  onSelect(step: { line: number }): void;
  /** Shows this line of the YAML. */
  onLine(line: number): void;
}

function moveSelection(event: KeyboardEvent<HTMLElement>): void {
  const row = (event.target as Element).closest('[data-testid="step"]');
  const rows = [...event.currentTarget.querySelectorAll('[data-testid="step"]')];
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const button = row && move && rows[rows.indexOf(row) + move]?.querySelector('button');
  if (!button) return;
  event.preventDefault();
  button.focus();
  button.click();
}

export function StepList({ suite, results, run, source, selected, onSelect, onLine }: StepListProps): ReactNode {
  const { steps, mistakes, digest } = suite;
  const { running, current, error, endedAt, findings, phase } = results;
  const list = useRef<HTMLDivElement>(null);
  const at = steps.findIndex(({ key }) => key === selected);
  const hasFailed = results.steps.some(({ name, status }) => name === selected && status === 'failed');
  // The whole step is brought into view, with its failures. One that is taller than the list shows from its top.
  useEffect(() => {
    if (at <= 0 && !hasFailed) return;
    const step = list.current?.querySelector('[aria-current=true]')?.closest('[data-testid="step"]');
    step?.scrollIntoView({ block: 'nearest' });
  }, [at, hasFailed]);
  const [removed, setRemoved] = useState<{ key: string; from: string; undo(): Promise<void> }>();
  const byKey = new Map(results.steps.map((result) => [result.name, result]));
  const hasFailures = results.steps.some(needsRerun);
  const hasSnapshots = steps.some(({ snapshot }) => snapshot);
  const lastRun = reportedRun(suite.file, results.setting);
  const notRun = steps.length - byKey.size;
  const status = running
    ? 'running'
    : hasFailures || error || mistakes[0] || findings[0]
      ? 'failed'
      : notRun > 0
        ? 'idle'
        : 'passed';
  const passedTone = results.steps.some(passedUnchecked) || ranNothing(results.steps) ? 'text-warn' : 'text-ok';
  const counted = [
    describeSteps(results.steps),
    notRun > 0 && `${notRun} ${running ? 'to go' : 'not run'}`,
    findings.length > 0 && plural(findings.length, 'finding'),
  ];
  const summary = mistakes[0]
    ? plural(mistakes.length, 'mistake')
    : byKey.size > 0 || running
      ? counted.filter(Boolean).join(', ')
      : plural(steps.length, 'step');

  function perform(action: StepAction): void {
    if (action.type === 'edit') onLine(action.line);
    else if (action.type === 'scrub') attempt(source.scrub(action.step.key, action.offer));
    else if (action.type === 'select') {
      navigate({ item: action.step.key }, { replace: true });
      onSelect({ line: action.step.line });
    } else {
      const removal = source.removeStep(steps.indexOf(action.step));
      attempt(removal.then((undo) => setRemoved({ key: action.step.key, from: digest, undo })));
    }
  }
  // `onAction` keeps its identity, so that a run re-renders only the rows whose results changed.
  const latest = useRef(perform);
  useEffect(() => {
    latest.current = perform;
  });
  const onAction = useCallback((action: StepAction) => latest.current(action), []);

  return (
    <section
      aria-label="Steps"
      data-testid="suite"
      data-status={status}
      className="@container flex min-h-0 flex-1 flex-col"
    >
      <div className="toolbar gap-x-1 border-t pr-1 pl-3">
        <p role="status" className="min-w-0 flex-1 truncate">
          <span className={`font-medium ${status === 'failed' ? 'text-bad' : status === 'passed' ? passedTone : ''}`}>
            {summary}
          </span>
          {phase && <span className="text-muted"> · {phase}</span>}
          {endedAt && !running && byKey.size > 0 && (
            <span className="@max-xl:hidden text-muted text-xs"> at {formatTime(endedAt).slice(0, 8)}</span>
          )}
        </p>
        {hasFailures && !running && (
          <Button
            look="quiet"
            icon={RotateCw}
            title="Run the steps that have not passed, and those that they may need"
            onClick={() => run.start({ only: 'failures' })}
          >
            Rerun failures
          </Button>
        )}
        {hasSnapshots && (
          <Button
            look="quiet"
            icon={Camera}
            title="Run it, and save the answers as the new snapshots"
            disabled={running || !run.target}
            onClick={() => run.start({ updateSnapshots: true })}
          >
            Update snapshots
          </Button>
        )}
        <FillButton />
      </div>
      {removed && removed.from !== digest && (
        <Notice className="m-2">
          Removed <Revealed text={removed.key} />.{' '}
          <button
            type="button"
            className="link"
            onClick={() => attempt(removed.undo().finally(() => setRemoved(undefined)))}
          >
            Undo
          </button>
        </Notice>
      )}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys are pressed on the rows' buttons */}
      <div ref={list} className="min-h-0 flex-1 overflow-auto" onKeyDown={moveSelection}>
        <RunFindings findings={findings} run={lastRun} />
        {mistakes.length > 0 && (
          <Notice tone="bad" className="m-2">
            <p className="font-medium">Nothing runs until the suite is mended.</p>
            {mistakes.map(({ line, message }, index) => (
              <p key={index}>
                <LineLink line={line} onLine={onLine} /> <Revealed text={message} />
              </p>
            ))}
          </Notice>
        )}
        <Chunked items={steps} rowHeight={26} kept={at}>
          {(step) => (
            <StepRow
              key={step.key}
              step={step}
              result={byKey.get(step.key)}
              run={byKey.get(step.key)?.status === 'failed' ? lastRun : undefined}
              sent={current?.name === step.key ? current : undefined}
              selected={step.key === selected}
              removable={!source.dirty && !running && steps.length > 1}
              onAction={onAction}
            />
          )}
        </Chunked>
      </div>
    </section>
  );
}
