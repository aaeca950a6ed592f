import type { ReactNode } from 'react';
import { Status } from '@/components/status/Status';
import { Badge } from '@/components/ui/Badge';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { ChangeList } from '@/components/viewer/Diff';
import { navigate, showSubject } from '@/lib/browser/route';
import type { CatalogDifference } from '@/lib/diff/catalog-diff';
import { argumentsText } from '@/lib/diff/describe';
import type { CallDifference } from '@/lib/diff/diff';
import { LISTS } from '@/lib/protocol/lists';
import { isFailure } from '@/lib/recording/call';

const MAX_ARGUMENT_CHARS = 300;

export function FrameLink({
  recording,
  frame,
  children,
}: {
  recording: string;
  frame: number;
  children: ReactNode;
}): ReactNode {
  function show(): void {
    showSubject({ recording });
    navigate({ row: `${recording}:${frame}` }, { replace: true });
  }
  return (
    <button
      type="button"
      className="link inline-flex items-center gap-1 text-left"
      title="Show it in the traffic"
      onClick={show}
    >
      {children}
    </button>
  );
}

export function ItemRow({ item }: { item: CatalogDifference }): ReactNode {
  const { kind, name, change, breaking, reasons, changes } = item;
  return (
    <>
      <p>
        <Badge tone={breaking ? 'bad' : 'ok'}>{breaking ? 'breaking' : 'compatible'}</Badge>{' '}
        <span className="text-muted">{LISTS[kind].noun}</span>{' '}
        <span className="wire font-semibold">
          <Revealed text={name} />
        </span>{' '}
        {change}
      </p>
      {reasons.map((reason) => (
        <p key={reason} className={breaking ? 'text-bad' : 'text-muted'}>
          <Revealed text={reason} />
        </p>
      ))}
      {changes.length > 0 && <ChangeList diff={item} />}
    </>
  );
}

interface CallRowProps {
  call: CallDifference;
  recordings: { before: string; after: string };
  onIgnore(path: string): void;
}

export function CallRow({ call, recordings, onIgnore }: CallRowProps): ReactNode {
  const { method, name, params, changes } = call;
  const failed = (['after', 'before'] as const).find((side) => isFailure(call[side].status));
  return (
    <>
      <div className="flex items-center gap-2">
        <p className="wire min-w-0 flex-1 truncate">
          <span className="text-muted">{method}</span>{' '}
          <span className="font-semibold">
            <Revealed text={name ?? ''} />
          </span>{' '}
          <Revealed text={argumentsText(params).slice(0, MAX_ARGUMENT_CHARS)} />
        </p>
        {(['before', 'after'] as const).map((side) => (
          <FrameLink key={side} recording={recordings[side]} frame={call[side].frame}>
            {side === 'before' ? 'Before' : 'After'} <Status status={call[side].status} live={false} />
          </FrameLink>
        ))}
        {failed && <ReportLink recording={recordings[failed]} frame={call[failed].frame} />}
      </div>
      {[call.before.problem, call.after.problem].map(
        (problem, index) =>
          problem && (
            <p key={index} className="text-bad">
              <Revealed text={problem} />
            </p>
          ),
      )}
      {changes.length > 0 && (
        <ChangeList
          diff={call}
          actionsFor={(path) =>
            path !== '$' && (
              <button
                type="button"
                className="link ml-2 font-sans"
                title="Leave this path out of every answer"
                onClick={() => onIgnore(path)}
              >
                Ignore
              </button>
            )
          }
        />
      )}
    </>
  );
}
