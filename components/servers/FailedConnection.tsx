import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Evidence } from '@/components/status/Evidence';
import { blameOf } from '@/components/status/ProblemNotice';
import { Badge } from '@/components/ui/Badge';
import { Revealed } from '@/components/ui/Revealed';
import type { ServerView } from '@/lib/api/server';
import type { Problem } from '@/lib/base/problem';
import { ConfigSummary } from './ConfigSummary';
import { remediesFor } from './ConnectionProblem';

/** The next step for a problem that has no hint of its own. */
function usualStep({ evidence, fault }: Problem, { url }: ServerView): string {
  if (evidence) return 'Mend what the server reports below, then connect again.';
  if (fault === 'settings') return 'Correct the settings, then connect again.';
  if (url) return 'Check that the server is running at this address, then connect again.';
  return 'Run the command in a terminal to see how it behaves, then connect again.';
}

/** Takes the place of a server's lists when it failed before it gave any. */
export function FailedConnection({ server, problem }: { server: ServerView; problem: Problem }): ReactNode {
  const blame = blameOf(problem);
  const tone = problem.fault === 'user' ? 'warn' : 'bad';
  return (
    <div className="min-h-0 flex-1 overflow-auto">
      <div role="alert" className="wrap-anywhere mx-auto max-w-3xl space-y-2.5 px-5 pt-5">
        <h2 className="flex items-start gap-2 font-semibold text-base">
          <CircleAlert
            size={18}
            className={`mt-0.75 shrink-0 ${tone === 'bad' ? 'text-bad' : 'text-warn'}`}
            aria-hidden
          />
          <span>
            <Revealed text={problem.message} /> {blame && <Badge tone={tone}>{blame}</Badge>}
          </span>
        </h2>
        <p>
          <b className="font-semibold">Next step: </b>
          <Revealed text={problem.hint ?? usualStep(problem, server)} />
        </p>
        <div className="flex flex-wrap items-center gap-2">
          {remediesFor(server, problem, { alwaysEditable: true })}
        </div>
        <Evidence problem={problem} className="max-h-52" />
      </div>
      <details className="mx-auto max-w-3xl px-5 py-3">
        <summary className="mb-1 text-muted">What Loupe {server.url ? 'contacted' : 'started'}</summary>
        <ConfigSummary config={server} variables={server.variables} />
      </details>
    </div>
  );
}
