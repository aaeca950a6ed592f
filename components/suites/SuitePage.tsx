import { type ReactNode, useMemo, useState } from 'react';
import { FormScope } from '@/components/form/FormScope';
import { ConnectionProblem } from '@/components/servers/ConnectionProblem';
import { HeldRerun } from '@/components/servers/HeldRerun';
import { ProblemNotice } from '@/components/status/ProblemNotice';
import { WithTraffic } from '@/components/traffic/WithTraffic';
import { Boundary } from '@/components/ui/Boundary';
import { Loading } from '@/components/ui/Loading';
import { FillButton } from '@/components/ui/Pane';
import { Split } from '@/components/ui/Split';
import { type Tab, Tabs } from '@/components/ui/Tabs';
import { useAction } from '@/lib/browser/queries';
import { navigate, useRoute } from '@/lib/browser/route';
import { type Scope, ScopeContext } from '@/lib/browser/scope';
import type { SuiteResults, SuiteView } from '@/lib/suite/api';
import { CoveragePane } from './CoveragePane';
import { RevisionGrid } from './RevisionGrid';
import { RunConsentDialog } from './RunConsentDialog';
import { SourcePane } from './SourcePane';
import { StepAnswer } from './StepAnswer';
import { StepList } from './StepList';
import { SuiteHeader } from './SuiteHeader';
import { UnreadSuite } from './UnreadSuite';
import { useSource } from './useSource';
import { useSuiteRun } from './useSuiteRun';
import { VariablesPane } from './VariablesPane';

type Pane = 'answer' | 'yaml' | 'variables' | 'revisions' | 'coverage';

const NOT_RUN = { steps: [], answers: [], findings: [], grid: undefined, error: undefined, endedAt: undefined };

export default function SuitePage(): ReactNode {
  const file = useRoute('suite') ?? '';
  const suite = useAction('suites/read', { file });
  const results = useAction('suites/results', { file });
  const error = suite.error ?? results.error;
  if (error) return <UnreadSuite file={file} error={error} />;
  if (!suite.data || !results.data) return <Loading />;
  return <Loaded file={file} suite={suite.data} last={results.data} />;
}

function Loaded({ file, suite, last }: { file: string; suite: SuiteView; last: SuiteResults }): ReactNode {
  const source = useSource(file, suite);
  const run = useSuiteRun(suite, last, source.save);
  const results: SuiteResults = run.isAsLastRun ? last : { ...last, ...NOT_RUN };
  const { server } = run;
  const scope = useMemo((): Scope => ({ server, recording: server?.recording, live: true }), [server]);
  const tab = useRoute('tab');
  const item = useRoute('item');
  const [revealed, reveal] = useState<{ line: number }>();
  const isBroken = suite.mistakes.length > 0;
  const hasRun = results.running || results.steps.length + results.answers.length > 0;
  const tabs: Tab<Pane>[] = [
    { id: 'answer', label: 'Answer' },
    { id: 'yaml', label: source.dirty ? 'YAML •' : 'YAML' },
    ...(suite.variables.length > 0
      ? [{ id: 'variables' as const, label: run.setting.vars ? 'Variables •' : 'Variables' }]
      : []),
    ...(results.grid ? [{ id: 'revisions' as const, label: 'Revisions' }] : []),
    { id: 'coverage', label: 'Coverage' },
  ];
  const afterRun = results.grid ? 'revisions' : 'answer';
  const pane = tabs.find(({ id }) => id === tab)?.id ?? (hasRun && !isBroken && !source.dirty ? afterRun : 'yaml');
  const firstFailed = results.steps.find(({ status }) => status === 'failed')?.name;
  const step = suite.steps.find(({ key }) => key === (item ?? firstFailed ?? results.current?.name)) ?? suite.steps[0];
  const isOwnProblem = results.error && !isBroken && results.error.message !== server?.problem?.message;

  function showLine(line: number): void {
    navigate({ tab: 'yaml' }, { replace: true });
    reveal({ line });
  }

  return (
    <ScopeContext value={scope}>
      <FormScope className="flex min-h-0 flex-1 flex-col">
        <SuiteHeader suite={suite} results={results} run={run} dirty={source.dirty} />
        {server && <ConnectionProblem server={server} />}
        {server && <HeldRerun server={server} />}
        {isOwnProblem && results.error && <ProblemNotice problem={results.error} className="mx-2 mb-1" />}
        <WithTraffic id="suite">
          <Split
            id="suite-steps"
            stacks
            panes={[
              { size: '48%', min: 220, name: 'steps' },
              { min: 220, name: 'details' },
            ]}
          >
            <StepList
              suite={suite}
              results={results}
              run={run}
              source={source}
              selected={step?.key}
              onLine={showLine}
              onSelect={reveal}
            />
            <div className="flex min-h-0 flex-1 flex-col">
              <div className="toolbar justify-between border-t pr-1">
                <Tabs<Pane> label="Suite" tabs={tabs} value={pane} onChange={(id) => navigate({ tab: id })} />
                <FillButton />
              </div>
              <Boundary key={pane}>
                {pane === 'yaml' && <SourcePane source={source} revealed={revealed} />}
                {pane === 'answer' && <StepAnswer file={suite.file} step={step} results={results} />}
                {pane === 'variables' && <VariablesPane suite={suite} run={run} running={results.running} />}
                {pane === 'revisions' && results.grid && <RevisionGrid grid={results.grid} />}
                {pane === 'coverage' && <CoveragePane suite={suite} results={results} />}
              </Boundary>
            </div>
          </Split>
        </WithTraffic>
      </FormScope>
      {run.asking && <RunConsentDialog name={suite.name} {...run.asking} />}
    </ScopeContext>
  );
}
