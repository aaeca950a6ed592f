import { CircleCheck } from 'lucide-react';
import { type ReactNode, useEffect, useMemo } from 'react';
import { ResultPane } from '@/components/result/ResultPane';
import { useIsSending, useRunner, useRuns } from '@/components/result/useRuns';
import { Button } from '@/components/ui/Button';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { act } from '@/lib/browser/api';
import { useConnected } from '@/lib/browser/scope';
import { exerciseOf } from '@/lib/catalog/exercise';
import type { SkillFile } from '@/lib/skills/api';

function Verdict({ recording, file }: { recording: string; file: SkillFile }): ReactNode {
  const { verification, refused, frame } = file;
  if (!verification) return null;
  const { status, message } = verification;
  if (status === 'verified')
    return (
      <p role="status" className="flex items-center gap-1.5 border-b px-3 py-1.5 text-ok">
        <CircleCheck size={14} className="shrink-0" aria-hidden /> Verified. {message}
      </p>
    );
  const failure = refused ? 'A host would not read this file.' : 'A host would not use this file.';
  return (
    <Notice tone={status === 'failed' ? 'bad' : 'warn'} className="m-2 max-h-1/3 overflow-auto">
      <p>
        <span className="font-medium">{status === 'failed' ? failure : 'Not verified.'}</span>{' '}
        <Revealed text={message} /> {status === 'failed' && <ReportLink recording={recording} frame={frame} />}
      </p>
    </Notice>
  );
}

interface FilePaneProps {
  recording: string;
  file: SkillFile;
  /** Whether the user has just picked the file, which reads it. It is true once for each pick. */
  takePick(): boolean;
}

/** One file of a skill: whether it is what the entry says, and its content. */
export function FilePane({ recording, file, takePick }: FilePaneProps): ReactNode {
  const server = useConnected();
  const { uri, refused } = file;
  const exercise = useMemo(() => exerciseOf('resources', uri, undefined), [uri]);
  const runner = useRunner(recording, exercise);
  const { data, error, isAwaited } = useRuns(runner);
  const isSending = useIsSending(runner);
  function read(): void {
    if (server && !refused)
      runner.start((runs) =>
        act('calls/start', { server, method: exercise.method, params: JSON.stringify({ uri }), runs }),
      );
  }
  useEffect(() => {
    if (takePick()) read();
  });
  const isLatest = !isSending && !isAwaited && data?.call?.seq === data?.runs[0]?.seq;
  return (
    <>
      <div className="toolbar pr-1 pl-3">
        <h3 title={uri} className="wire min-w-0 flex-1 truncate font-semibold">
          <Revealed text={file.path} />
        </h3>
        {server && !refused && <Button onClick={read}>{data?.call ? 'Read again' : 'Read'}</Button>}
      </div>
      {(isLatest || refused) && <Verdict recording={recording} file={file} />}
      {refused ? null : !data ? (
        <Loading error={error} />
      ) : data.call || isAwaited ? (
        <ResultPane
          runner={runner}
          runs={data.runs}
          call={data.call}
          isAwaited={isAwaited}
          verb="Read"
          onResend={read}
          reruns={false}
        />
      ) : (
        <p className="p-3 text-muted">This file has not been read.</p>
      )}
    </>
  );
}
