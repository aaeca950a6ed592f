import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/Notice';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import type { Reported } from '@/lib/api/reported';
import { showFrame } from '@/lib/browser/route';
import type { SuiteResults } from '@/lib/suite/api';
import { findingLine } from '@/lib/suite/report';

/** The findings that fail a run. */
export function RunFindings({ findings, run }: Pick<SuiteResults, 'findings'> & { run: Reported['suite'] }): ReactNode {
  if (findings.length === 0) return null;
  return (
    <Notice tone="bad" className="m-2">
      {findings.map(({ recording, ...finding }, index) => (
        <p key={index}>
          <Revealed text={findingLine(finding)} />{' '}
          {recording && (
            <>
              <button type="button" className="link mr-2" onClick={() => showFrame(recording, finding.frame)}>
                Show
              </button>
              <ReportLink
                recording={recording}
                frame={finding.frame}
                rule={finding.rule}
                subject={finding.subject}
                suite={run}
              />
            </>
          )}
        </p>
      ))}
    </Notice>
  );
}
