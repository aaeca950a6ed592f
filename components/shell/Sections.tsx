import type { ReactNode } from 'react';
import { ConnectionProblem } from '@/components/servers/ConnectionProblem';
import { FailedConnection } from '@/components/servers/FailedConnection';
import { HeldRerun } from '@/components/servers/HeldRerun';
import { NotConnected } from '@/components/servers/NotConnected';
import { ServerTools } from '@/components/servers/ServerTools';
import { WithTraffic } from '@/components/traffic/WithTraffic';
import { Boundary } from '@/components/ui/Boundary';
import { Loading } from '@/components/ui/Loading';
import { Tabs } from '@/components/ui/Tabs';
import type { ServerView } from '@/lib/api/server';
import { useCode } from '@/lib/browser/code';
import { showTab } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import { LIST_KINDS } from '@/lib/protocol/lists';
import type { Summary } from '@/lib/views/overview';
import { tabsFor, useTab } from './tabs';

interface SectionsProps {
  recording: string;
  /** The URL or command of a past recording's server. */
  target?: string;
  summary?: Summary;
  error: Error | null;
}

const isList = (tab: string): boolean => LIST_KINDS.some((kind) => kind === tab);

/** A server that has no recording yet. */
export function NotStarted({ server }: { server: ServerView }): ReactNode {
  return server.problem ? (
    <FailedConnection server={server} problem={server.problem} />
  ) : (
    <NotConnected server={server} />
  );
}

/** A recording's tabs, and its traffic below them. */
export function Sections({ recording, target, summary, error }: SectionsProps): ReactNode {
  const { server } = useScope();
  const tab = useTab();
  const code = useCode(tab.id, tab.load);
  const isUnlisted = summary !== undefined && Object.keys(summary.counts).length === 0;
  // With no lists to show, one tab with the failure takes the place of theirs.
  const failure = isUnlisted && server?.status !== 'connected' ? server?.problem : undefined;
  const isOpening = (server?.status === 'connecting' || server?.status === 'connected') && (!summary || isUnlisted);
  const showsFailure = failure && isList(tab.id);
  const own = tabsFor(server ? server.url : target, summary).map(({ id, title, Count }) => ({
    id,
    label: (
      <>
        {title}{' '}
        <span className="text-muted text-xs empty:hidden">
          {Count && !showsFailure && <Count recording={recording} summary={summary} />}
        </span>
      </>
    ),
  }));
  const failureTab = { id: showsFailure ? tab.id : 'tools', label: 'Not connected' };
  const tabs = failure ? [failureTab, ...own.filter(({ id }) => !isList(id))] : own;
  return (
    <>
      {server && (summary || error) && !showsFailure && <ConnectionProblem server={server} />}
      {server && <HeldRerun server={server} />}
      <div className="toolbar justify-between">
        <Tabs label="Sections" tabs={tabs} value={tab.id} onChange={(next) => showTab(next)} />
        {server && <ServerTools server={server} summary={summary} />}
      </div>
      <WithTraffic id="workspace" waits={isOpening}>
        <Boundary key={`${tab.id} ${recording}`}>
          {showsFailure && server ? (
            <FailedConnection server={server} problem={failure} />
          ) : summary && code.data ? (
            <code.data.default tab={tab.id} recording={recording} summary={summary} />
          ) : (
            <Loading error={error ?? code.error} />
          )}
        </Boundary>
      </WithTraffic>
    </>
  );
}
