import { Eye, EyeOff, Play, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { ConnectionIcon } from '@/components/servers/ConnectionIcon';
import { Button } from '@/components/ui/Button';
import { Revealed } from '@/components/ui/Revealed';
import { act } from '@/lib/browser/api';
import { attempt } from '@/lib/browser/toasts';
import type { SuiteResults, SuiteView } from '@/lib/suite/api';
import { Check } from './Fields';
import { RunOptions } from './RunOptions';
import { OWN_SERVER, type SuiteRun } from './useSuiteRun';

interface SuiteHeaderProps {
  suite: SuiteView;
  results: SuiteResults;
  run: SuiteRun;
  dirty: boolean;
}

export function SuiteHeader({
  suite,
  results: { running, watching, endedAt },
  run,
  dirty,
}: SuiteHeaderProps): ReactNode {
  const { file, name, environments, mistakes } = suite;
  const canRun = run.target !== undefined && (mistakes.length === 0 || dirty);
  return (
    <header className="flex min-h-9 shrink-0 flex-wrap items-center gap-x-2 pr-2 pl-4">
      <h1 className="max-w-48 shrink-0 truncate font-semibold text-sm">
        <Revealed text={name} />
      </h1>
      <p title={suite.path} className="wire min-w-0 flex-1 truncate text-muted">
        <Revealed text={file} />
      </p>
      {environments.length > 0 && (
        <select
          aria-label="Environment"
          title="The environment to run it in"
          className="field max-w-36"
          disabled={running}
          value={run.setting.environment ?? ''}
          onChange={({ target }) => run.choose({ environment: target.value || undefined })}
        >
          <option value="">No environment</option>
          {environments.map((each) => (
            <option key={each.name} value={each.name}>
              {each.name}
            </option>
          ))}
        </select>
      )}
      {run.server && <ConnectionIcon status={run.server.status} />}
      <select
        aria-label="Run against"
        title="The server to run it against"
        className="field max-w-48"
        disabled={running}
        value={run.target ?? ''}
        onChange={({ target }) => run.choose({ target: target.value })}
      >
        {!run.target && <option value="">Add a server first</option>}
        {run.hasOwn && <option value={OWN_SERVER}>The suite's own server</option>}
        {run.others.map((server) => (
          <option key={server.id} value={server.id}>
            {server.name}
          </option>
        ))}
      </select>
      <Check
        label="Restart first"
        title="Run on a new connection, as the command line does"
        checked={run.restart}
        onChange={(restart) => run.choose({ restart })}
      />
      <RunOptions suite={suite} run={run} running={running} hasReport={!running && endedAt !== undefined} />
      <Button
        look="quiet"
        icon={watching ? Eye : EyeOff}
        aria-pressed={watching}
        title="Run it now, and again when the suite or the server's source is saved"
        disabled={!watching && (!canRun || running)}
        onClick={() => (watching ? attempt(act('suites/unwatch', { file })) : run.start({ watch: true }))}
      >
        Watch
      </Button>
      <Button
        data-form-run={running ? undefined : true}
        data-why-not={run.target ? 'The suite has mistakes.' : 'The suite has no server to run against.'}
        data-testid="run-suite"
        look={running ? 'plain' : 'primary'}
        icon={running ? Square : Play}
        title={running ? undefined : 'Ctrl/⌘+Enter'}
        className="min-w-18"
        disabled={!running && !canRun}
        onClick={() => (running ? attempt(act('suites/stop', { file })) : run.start())}
      >
        {running ? 'Stop' : dirty ? 'Save and run' : 'Run'}
      </Button>
    </header>
  );
}
