import { type ReactNode, useEffect, useMemo } from 'react';
import { ResultPane } from '@/components/result/ResultPane';
import { type Runner, useRuns } from '@/components/result/useRuns';
import { Loading } from '@/components/ui/Loading';
import { parseJson } from '@/lib/base/json/node';
import { act } from '@/lib/browser/api';
import { cacheServer } from '@/lib/browser/connect';
import type { CallDraft } from '@/lib/browser/drafts';
import { restoreRead, restoreRun } from '@/lib/browser/open-in-form';
import { navigate, routeValue, showSubject } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import { attempt } from '@/lib/browser/toasts';
import type { Exercise } from '@/lib/catalog/exercise';
import { formParams } from '@/lib/catalog/form-call';
import { hashOfGiven } from '@/lib/protocol/given';
import { methodOf } from '@/lib/protocol/methods';
import type { Run } from '@/lib/views/call';

interface ItemResultProps {
  runner: Runner;
  exercise: Exercise;
  item: string;
  /** The key of the item's draft. */
  storedAs: string;
  /** What its form holds, once that has loaded. */
  draft?: CallDraft;
}

/** By an item's draft key, the recording in which this tab last showed a run of it. Each start of Loupe has its own. */
const lastRunIn = new Map<string, string>();

/** The result of a tool, prompt or resource, with its earlier runs. */
export function ItemResult({ runner, exercise, item: key, storedAs, draft }: ItemResultProps): ReactNode {
  const { server } = useScope();
  const { data, error, isAwaited, isPlaceholderData } = useRuns(runner);
  const { recording } = runner.latest;
  const hasRun = data?.call !== undefined;
  useEffect(() => {
    if (hasRun && !isPlaceholderData) lastRunIn.set(storedAs, recording);
  }, [hasRun, isPlaceholderData, storedAs, recording]);
  const inForm = useMemo(() => {
    const params = hasRun && draft && formParams(exercise, { arguments: draft.arguments });
    return params ? hashOfGiven(parseJson(params)) : undefined;
  }, [hasRun, exercise, draft]);
  if (!data) return <Loading error={error} />;
  const reruns = server?.reruns.some(({ method, item }) => method === exercise.method && item === key) ?? false;
  function setRerun(on: boolean): void {
    if (!server) return;
    const name = { method: exercise.method, item: key };
    const others = server.reruns.filter(({ method, item }) => method !== name.method || item !== key);
    cacheServer({ ...server, reruns: on ? [...others, name] : others });
    attempt(act('servers/rerun', { server: server.id, ...name, on }));
  }
  const resend = ({ seq }: Run): void =>
    runner.start((runs) => act('calls/resend', { server: server?.id ?? '', recording, seq, runs }));
  const canRestore = exercise.template || methodOf(exercise.method)?.params?.arguments;
  const restore = (run: Run): void => {
    attempt(exercise.template ? restoreRead(storedAs, key, run) : restoreRun(storedAs, run));
    navigate({ run: run === data.runs[0] ? undefined : String(run.seq) });
  };
  const earlier = lastRunIn.get(storedAs);
  return (
    <ResultPane
      runner={runner}
      runs={data.runs}
      call={data.call}
      isAwaited={isAwaited}
      inForm={inForm}
      verb={exercise.verb}
      onResend={resend}
      reruns={reruns}
      onRerunChange={server && setRerun}
      onRestore={canRestore ? restore : undefined}
    >
      {earlier && earlier !== recording && (
        <p>
          <button
            type="button"
            className="link"
            onClick={() => showSubject({ recording: earlier, tab: routeValue('tab'), item: key })}
          >
            Its last run is in an earlier recording
          </button>
        </p>
      )}
    </ResultPane>
  );
}
