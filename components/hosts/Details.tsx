import type { ReactNode } from 'react';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { ChangeList } from '@/components/viewer/Diff';
import { formatCount, plural } from '@/lib/base/format';
import type { JsonDiff } from '@/lib/base/json/diff';
import { useView } from '@/lib/browser/queries';
import { showFrame } from '@/lib/browser/route';
import { HOST_NAMES, type HostId } from '@/lib/config/host-ids';
import type { ResultDetail, ToolDetail } from '@/lib/hosts/api';
import { describeTopics, hasLoss } from '@/lib/hosts/fact';
import { ESTIMATE_NOTE } from '@/lib/protocol/token-estimate';
import { FactList } from './FactList';
import { FateLabel } from './FateLabel';

interface Subject {
  recording: string;
  serverName?: string;
  host: HostId;
}

const TEXT = 'wire wrap-anywhere whitespace-pre-wrap rounded bg-panel p-2';

function Verdict({ detail, ...subject }: Subject & { detail: ToolDetail | ResultDetail }): ReactNode {
  const { host } = subject;
  const { fate, facts, unknown, tokens, sent } = detail;
  return (
    <>
      <p className="flex flex-wrap items-center gap-x-3">
        <FateLabel fate={fate} isLoss={hasLoss(detail)} />
        <span title={ESTIMATE_NOTE} className="text-muted text-xs">
          ≈{plural(tokens.sent, 'token')} sent
          {tokens.given !== undefined && `, ≈${formatCount(tokens.given)} for the model`}
        </span>
        <button type="button" className="link text-xs" onClick={() => showFrame(sent.recording, sent.seq)}>
          Show in traffic
        </button>
        {facts.some(({ effect }) => effect) && (
          <ReportLink {...subject} frame={sent.seq} position={sent.path && [...sent.path]} className="text-xs" />
        )}
      </p>
      <FactList facts={facts.filter(({ effect }) => effect || fate === 'dropped')} withFixes />
      {unknown.length > 0 && (
        <Notice>
          Not known of {HOST_NAMES[host]}: {describeTopics(unknown)}. The model may get something other than this.
        </Notice>
      )}
    </>
  );
}

const Differences = ({ diff }: { diff: JsonDiff }): ReactNode => (
  <>
    <h3 className="caption">From what the server sent to what the model gets</h3>
    {diff.changes.length > 0 ? (
      <div className="-m-2 mb-0">
        <ChangeList diff={diff} />
      </div>
    ) : (
      <p className="text-muted">No difference is known.</p>
    )}
  </>
);

function Routine({ host, detail }: { host: HostId; detail: ToolDetail | ResultDetail }): ReactNode {
  const facts = detail.facts.filter(({ effect }) => !effect);
  if (facts.length === 0 || detail.fate === 'dropped') return null;
  return (
    <>
      <h3 className="caption">What {HOST_NAMES[host]} always does</h3>
      <FactList facts={facts} />
    </>
  );
}

export function ToolByHost({ name, nth, ...subject }: Subject & { name: string; nth: number }): ReactNode {
  const { data, error } = useView('hosts/tool', { ...subject, name, nth }, { keep: true });
  if (!data || error) return <Loading error={error} />;
  return (
    <>
      <Verdict {...subject} detail={data} />
      {data.diff && (
        <>
          <Differences diff={data.diff} />
          <details>
            <summary className="text-muted">The whole tool, as the model gets it</summary>
            <pre className={TEXT}>
              <Revealed text={data.given ?? ''} />
            </pre>
          </details>
        </>
      )}
      <Routine host={subject.host} detail={data} />
    </>
  );
}

export function ResultDetails({ seq, ...subject }: Subject & { seq: number }): ReactNode {
  const { data, error } = useView('hosts/result', { ...subject, seq }, { keep: true });
  if (!data || error) return <Loading error={error} />;
  const { given, unshown, media, limits, diff } = data;
  return (
    <>
      <Verdict {...subject} detail={data} />
      <h3 className="caption">The model gets{media > 0 && ` ${plural(media, 'attachment')}, and`}</h3>
      {given ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <pre data-testid="model-text" tabIndex={0} className={`${TEXT} max-h-60 overflow-auto`}>
          <Revealed text={given} />
        </pre>
      ) : (
        <p className="text-muted">No text.</p>
      )}
      {unshown > 0 && <p className="text-muted">And {plural(unshown, 'more character')}.</p>}
      <Differences diff={diff} />
      <h3 className="caption">Limits</h3>
      {limits.length > 0 ? <FactList facts={limits} /> : <p className="text-muted">Unknown.</p>}
      <Routine host={subject.host} detail={data} />
    </>
  );
}
