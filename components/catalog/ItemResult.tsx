import type { ReactNode } from 'react';
import { ResultPane } from '@/components/result/ResultPane';
import { type Runner, useRuns } from '@/components/result/useRuns';
import { Loading } from '@/components/ui/Loading';
import { act } from '@/lib/browser/api';
import { cacheServer } from '@/lib/browser/connect';
import { restoreRead, restoreRun } from '@/lib/browser/open-in-form';
import { useScope } from '@/lib/browser/scope';
import { attempt } from '@/lib/browser/toasts';
import type { Exercise } from '@/lib/catalog/exercise';
import { methodOf } from '@/lib/protocol/methods';
import type { Run } from '@/lib/views/call';

interface ItemResultProps {
  runner: Runner;
  exercise: Exercise;
  item: string;
  /** The key of the item's draft. */
  storedAs: string;
}

/** The result of a tool, prompt or resource, with its earlier runs. */
export function ItemResult({ runner, exercise, item: key, storedAs }: ItemResultProps): ReactNode {
  const { server } = useScope();
  const { data, error, isAwaited } = useRuns(runner);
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
    runner.start((runs) => act('calls/resend', { server: server?.id ?? '', recording: runs.recording, seq, runs }));
  const canRestore = exercise.template || methodOf(exercise.method)?.params?.arguments;
  const restore = (run: Run): void =>
    attempt(exercise.template ? restoreRead(storedAs, key, run) : restoreRun(storedAs, run));
  return (
    <ResultPane
      runner={runner}
      runs={data.runs}
      call={data.call}
      isAwaited={isAwaited}
      verb={exercise.verb}
      onResend={resend}
      reruns={reruns}
      onRerunChange={server && setRerun}
      onRestore={canRestore ? restore : undefined}
    />
  );
}
