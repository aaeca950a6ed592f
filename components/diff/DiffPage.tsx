import { ArrowLeftRight, GitCompareArrows, Repeat2, Square } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { RecordingPicker } from '@/components/recordings/RecordingPicker';
import { ProblemNotice } from '@/components/status/ProblemNotice';
import { Button, IconButton } from '@/components/ui/Button';
import { Empty } from '@/components/ui/Empty';
import { Loading, Spinner } from '@/components/ui/Loading';
import { ReportLink } from '@/components/ui/ReportLink';
import { formatCount, plural } from '@/lib/base/format';
import { act } from '@/lib/browser/api';
import { useAction } from '@/lib/browser/queries';
import { navigate, useRoute } from '@/lib/browser/route';
import { attempt } from '@/lib/browser/toasts';
import type { RecordingInfo } from '@/lib/recording/info';
import { DiffReport } from './DiffReport';
import { offerReplay } from './show';

interface SideProps {
  label: string;
  /** Of the search for it. */
  title: string;
  value?: string;
  onChosen(id: string): void;
}

const describe = ({ name, startedAt, frames }: RecordingInfo): string =>
  `${name} · ${new Date(startedAt).toLocaleString()} · ${plural(frames, 'frame')}`;

function Side({ label, ...rest }: SideProps): ReactNode {
  const id = useId();
  return (
    <div className="flex min-w-48 max-w-96 flex-1 items-center gap-1.5">
      <label htmlFor={id} className="text-muted">
        {label}
      </label>
      <RecordingPicker id={id} prompt="Choose a recording" describe={describe} {...rest} />
    </div>
  );
}

/** The diff, once the replay that makes its second recording has ended, if one does. */
function Outcome({ before, after }: { before: string; after: string }): ReactNode {
  const { data, error } = useAction('replay/state', { recording: after });
  if (!data) return <Loading error={error} />;
  const replay = data.state?.of === before ? data.state : undefined;
  if (replay?.problem)
    return (
      <ProblemNotice problem={replay.problem} className="m-2">
        {replay.problem.fault !== 'user' && <ReportLink recording={after} />}
      </ProblemNotice>
    );
  if (!replay?.running) return <DiffReport before={before} after={after} notSent={replay?.notSent} />;
  return (
    <div className="flex flex-1 items-center justify-center gap-2">
      <Spinner />
      <p role="status">
        Replayed {formatCount(replay.done)} of {plural(replay.total, 'call')}
      </p>
      <Button icon={Square} onClick={() => attempt(act('replay/stop', { recording: after }))}>
        Stop
      </Button>
    </div>
  );
}

export default function DiffPage(): ReactNode {
  const before = useRoute('diff') ?? '';
  const after = useRoute('against');
  return (
    <>
      <header className="flex min-h-9 shrink-0 flex-wrap items-center gap-x-2 border-b py-1 pr-2 pl-4">
        <h1 className="mr-2 shrink-0 font-semibold text-sm">What changed</h1>
        <Side label="Before" title="Find the first recording" value={before} onChosen={(diff) => navigate({ diff })} />
        <IconButton
          icon={ArrowLeftRight}
          label="Swap"
          disabled={!after}
          onClick={() => navigate({ diff: after, against: before })}
        />
        <Side
          label="After"
          title="Find the second recording"
          value={after}
          onChosen={(against) => navigate({ against })}
        />
        <Button
          icon={Repeat2}
          className="ml-auto"
          title="Send the calls of the first recording to a server"
          onClick={() => offerReplay(before)}
        >
          Replay…
        </Button>
      </header>
      {after ? (
        <Outcome key={after} before={before} after={after} />
      ) : (
        <Empty icon={GitCompareArrows} title="Choose the recording to compare with">
          <p>Or replay the first against a server, to see what its new build answers.</p>
        </Empty>
      )}
    </>
  );
}
