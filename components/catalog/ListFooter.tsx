import { type ReactNode, useState } from 'react';
import { CacheBadge } from '@/components/result/CacheBadge';
import { Badge } from '@/components/ui/Badge';
import { Dialog } from '@/components/ui/Dialog';
import { Notice } from '@/components/ui/Notice';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { CHANGE_TONES, Diff } from '@/components/viewer/Diff';
import { plural } from '@/lib/base/format';
import { showFrame } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import type { CatalogChange } from '@/lib/recording/catalog';
import type { CatalogView } from '@/lib/views/overview';

const MAX_LISTED = 500;
const OPEN_DIFFS = 5;

function Change({
  change: { key, kind, before, after },
  recording,
  first,
}: {
  change: CatalogChange;
  recording: string;
  first: boolean;
}): ReactNode {
  const [open, setOpen] = useState(first);
  const title = (
    <>
      <Badge tone={CHANGE_TONES[kind]}>{kind}</Badge>{' '}
      <span className="wire">
        <Revealed text={key} />
      </span>
    </>
  );
  if (!before || !after) return <li>{title}</li>;
  return (
    <li>
      <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>{title}</summary>
        {open && <Diff before={{ recording, ...before }} after={{ recording, ...after }} />}
      </details>
    </li>
  );
}

/** The footer of a list: its page count, cache hint, any failure, and what changed since the previous listing. */
export function ListFooter({ catalogs, onRelist }: { catalogs: CatalogView[]; onRelist?(): void }): ReactNode {
  const { recording = '' } = useScope();
  const [comparing, setComparing] = useState(false);
  const changes = catalogs.flatMap((catalog) => catalog.changes);
  const [main] = catalogs;
  const tally = Object.entries(Object.groupBy(changes, ({ kind }) => kind)).map(
    ([kind, { length }]) => `${length} ${kind}`,
  );
  return (
    <div className="shrink-0 space-y-1 border-t px-2.5 py-1 text-xs">
      {catalogs.map(
        ({ failure, seq }, index) =>
          failure && (
            <Notice key={index} tone="bad" className="max-h-28 overflow-auto">
              <p>
                {failure} <ReportLink recording={recording} frame={seq} />
              </p>
            </Notice>
          ),
      )}
      {changes.length > 0 && (
        <button type="button" className="link block text-left" onClick={() => setComparing(true)}>
          List changed: {tally.join(', ')}
        </button>
      )}
      <div className="flex flex-wrap items-center gap-x-2">
        <button
          type="button"
          title="Show the listing in traffic"
          className="text-muted hover:text-accent"
          onClick={() => showFrame(recording, main?.seq ?? 1)}
        >
          Listed in {plural(Math.max(...catalogs.map(({ pages }) => pages)), 'page')}
        </button>
        {main?.cache && <CacheBadge cache={main.cache} />}
        {onRelist && (
          <button type="button" className="link ml-auto" onClick={onRelist}>
            List again
          </button>
        )}
      </div>
      {comparing && (
        <Dialog title="What changed in the list" onClose={() => setComparing(false)}>
          <ul className="space-y-2 overflow-auto p-4 text-[13px]">
            {changes.slice(0, MAX_LISTED).map((change, index) => (
              <Change key={index} change={change} recording={recording} first={index < OPEN_DIFFS} />
            ))}
            {changes.length > MAX_LISTED && <li className="text-muted">and {changes.length - MAX_LISTED} more</li>}
          </ul>
        </Dialog>
      )}
    </div>
  );
}
