import { Ban, Play } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { FindingsOn } from '@/components/findings/FindingsOn';
import { Status } from '@/components/status/Status';
import { AfterPaint } from '@/components/ui/AfterPaint';
import { Boundary } from '@/components/ui/Boundary';
import { Button } from '@/components/ui/Button';
import { Empty } from '@/components/ui/Empty';
import { FillButton } from '@/components/ui/Pane';
import { ReportLink } from '@/components/ui/ReportLink';
import { type Tab, Tabs } from '@/components/ui/Tabs';
import { Diff } from '@/components/viewer/Diff';
import { PickContext, pickerFor } from '@/components/viewer/Pick';
import { Viewer } from '@/components/viewer/Viewer';
import { formatDuration, formatSize } from '@/lib/base/format';
import { act } from '@/lib/browser/api';
import { useExtraView, useResultView } from '@/lib/browser/result-view';
import { showFrame } from '@/lib/browser/route';
import { useConnected, useScope } from '@/lib/browser/scope';
import { attempt } from '@/lib/browser/toasts';
import { isFailure, isOpen } from '@/lib/recording/call';
import type { CallView, Run } from '@/lib/views/call';
import { Outdated } from './Outdated';
import { QuestionSlot } from './QuestionSlot';
import { Rendered } from './Rendered';
import { RunHistory } from './RunHistory';
import { TokenCost } from './TokenCost';
import { type Runner, useIsSending } from './useRuns';
import { Verdict } from './Verdict';

interface ResultPaneProps {
  runner: Runner;
  runs: Run[];
  call?: CallView;
  isAwaited: boolean;
  /** The `hashOfGiven` of what the form beside it would send. */
  inForm?: number;
  verb: string;
  /** Shown while there is no result. */
  children?: ReactNode;
  onResend(run: Run): void;
  onRestore?(run: Run): void;
  /** Whether the call is rerun after each restart. */
  reruns: boolean;
  onRerunChange?(on: boolean): void;
}

/** `feature` and `extra` are features' own views of the call. */
type View = 'feature' | 'rendered' | 'json' | 'raw' | 'diff' | 'extra';

function Elapsed({ since }: { since: number }): ReactNode {
  const [now, setNow] = useState(since);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 100);
    return () => clearInterval(timer);
  }, []);
  return `${(Math.max(0, now - since) / 1000).toFixed(1)} s`;
}

interface SectionProps {
  runner: Runner;
  status: CallView['status'];
  running: boolean;
  children: ReactNode;
}

/** A component of its own, so that sending a run re-renders nothing else while the proxy needs the CPU. */
function Section({ runner, status, running, children }: SectionProps): ReactNode {
  const isSending = useIsSending(runner);
  return (
    <section
      aria-label="Result"
      data-testid="result"
      data-status={running || isSending ? 'running' : status === 'ok' || status === 'unchecked' ? 'ok' : 'error'}
      data-unchecked={status === 'unchecked' || undefined}
      className="flex min-h-0 flex-1 flex-col"
    >
      {children}
    </section>
  );
}

export function ResultPane(props: ResultPaneProps): ReactNode {
  const { runner, runs, call, isAwaited, inForm, verb, onResend, onRestore, reruns, onRerunChange } = props;
  const { recording } = runner.latest;
  const { live, server } = useScope();
  const connected = useConnected();
  const [chosen, setView] = useState<View>('feature');
  const featureView = useResultView(call);
  const extraView = useExtraView(call);
  if (!call && !isAwaited)
    return (
      <Empty icon={Play} title="No result yet">
        {connected && `${verb} it with the button, or Ctrl/⌘+Enter.`}
        {props.children}
      </Empty>
    );
  const shown = isAwaited ? undefined : call;
  const status = shown?.status ?? 'pending';
  const running = status === 'checking' || (live && isOpen(status));
  const answer = shown?.answer;
  const before = shown && runs.find((run) => run.seq < shown.seq && run.answer)?.answer;
  const offered: (Tab<View> | undefined)[] = [
    featureView && { id: 'feature', label: featureView.label },
    { id: 'rendered', label: 'Rendered' },
    answer && { id: 'json', label: 'JSON' },
    answer && { id: 'raw', label: 'Raw' },
    answer && before && { id: 'diff', label: 'Diff' },
    chosen === 'extra' ? answer && extraView && { id: 'extra', label: extraView.label } : undefined,
  ];
  const tabs = offered.flatMap((tab) => tab ?? []);
  const view = tabs.some(({ id }) => id === chosen) ? chosen : 'rendered';
  const frame = answer && { recording, seq: answer.seq };

  return (
    <PickContext value={shown && pickerFor(shown, { server: server?.id })}>
      <Section runner={runner} status={status} running={running || isAwaited}>
        <div className="toolbar pr-1 pl-3">
          <span role="status" className="flex min-h-7 items-center font-medium">
            <Status status={status} live={live} />
          </span>
          <span className="flex-1 whitespace-nowrap text-muted text-xs">
            {shown &&
              (shown.duration !== undefined
                ? formatDuration(shown.duration)
                : running && <Elapsed key={shown.seq} since={shown.at} />)}
            {shown?.size !== undefined && ` · ${formatSize(shown.size)}`}
            {shown?.cost && (
              <>
                {' '}
                · <TokenCost cost={shown.cost} />
              </>
            )}
            {shown?.origin === 'agent' && <span className="text-accent"> · by the agent</span>}
          </span>
          <span className="flex items-center self-stretch">
            {running && shown && !answer && connected && (
              <Button
                icon={Ban}
                className="mr-1 h-6"
                onClick={() => attempt(act('calls/cancel', { server: connected, seq: shown.seq }))}
              >
                Cancel
              </Button>
            )}
            {tabs.length > 1 && <Tabs label="Result as" tabs={tabs} value={view} onChange={setView} />}
            {!server && <FillButton />}
          </span>
        </div>
        {shown && <Outdated call={shown} inForm={inForm} />}
        {shown && running && <QuestionSlot recording={recording} call={shown.seq} />}
        {shown && view === 'feature' && (
          <div className="max-h-1/3 shrink-0 space-y-2 overflow-auto px-2 pt-2 empty:hidden">
            <Verdict recording={recording} call={shown} />
          </div>
        )}
        {shown && featureView && (
          <Boundary key={`${recording}:${shown.seq}`}>
            <featureView.View recording={recording} seq={shown.seq} hidden={view !== 'feature'} />
          </Boundary>
        )}
        {shown && view === 'rendered' && (
          <Rendered
            key={shown.seq}
            recording={recording}
            call={shown}
            before={before}
            compare={reruns}
            running={running}
            onResend={connected ? () => onResend(shown) : undefined}
          />
        )}
        {answer && view === 'json' && (
          <Viewer
            key={answer.seq}
            className="flex-1"
            body={answer}
            fileName="result.json"
            modes={[{ label: 'Tree', as: 'tree', body: answer }]}
          />
        )}
        {frame && view === 'raw' && (
          <Viewer
            key={frame.seq}
            className="flex-1"
            body={frame}
            fileName="response.json"
            modes={[
              { label: 'Text', as: 'text', body: frame },
              { label: 'Hex', as: 'hex', body: frame },
            ]}
          />
        )}
        {shown && extraView && view === 'extra' && (
          <Boundary>
            <extraView.View recording={recording} seq={shown.seq} />
          </Boundary>
        )}
        {answer && before && view === 'diff' && (
          <>
            <p className="px-2 pt-2 text-muted">Against the run before this one.</p>
            <Diff before={before} after={answer} />
          </>
        )}
      </Section>
      {shown && (
        <AfterPaint key={shown.seq}>
          <FindingsOn recording={recording} row={{ seq: shown.seq, grain: 'calls' }} className="border-t px-3 py-1" />
        </AfterPaint>
      )}
      <div className="flex shrink-0 flex-wrap items-center border-t pr-2 text-xs empty:hidden">
        <RunHistory runs={runs} current={shown?.seq} onRestore={onRestore} />
        {answer && extraView && (
          <button type="button" className="link py-1 pl-3" onClick={() => setView('extra')}>
            {extraView.label}
          </button>
        )}
        {shown && (
          <button type="button" className="link py-1 pl-3" onClick={() => showFrame(recording, shown.seq)}>
            Show in traffic
          </button>
        )}
        {shown && isFailure(status) && <ReportLink recording={recording} frame={shown.seq} className="py-1 pl-3" />}
        {onRerunChange && runs.length > 0 && (
          <label className="flex items-center gap-1 py-1 pl-3 text-muted">
            <input type="checkbox" checked={reruns} onChange={({ target }) => onRerunChange(target.checked)} /> Rerun on
            restart
          </label>
        )}
      </div>
    </PickContext>
  );
}
