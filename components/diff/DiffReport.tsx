import { CircleCheck, CircleHelp, TriangleAlert, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/Button';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { Revealed } from '@/components/ui/Revealed';
import { formatCount, plural } from '@/lib/base/format';
import { useView } from '@/lib/browser/queries';
import { navigate, useRoute } from '@/lib/browser/route';
import type { LeftOut } from '@/lib/diff/recorded-calls';
import { comparedNothing, differs, summaryOf, withReasons } from '@/lib/diff/summary';
import { CallRow, FrameLink, ItemRow } from './Differences';

const PAGE = 100;
const FOLD = 'border-b bg-panel px-4 py-1';

/** A list that shows a hundred more rows at each click. */
function Rows<Item>({ label, items, row }: { label: string; items: Item[]; row(item: Item): ReactNode }): ReactNode {
  const [shown, setShown] = useState(PAGE);
  return (
    <ul aria-label={label}>
      {items.slice(0, shown).map((item, index) => (
        <li key={index} className="wrap-anywhere border-b px-4 py-1.5">
          {row(item)}
        </li>
      ))}
      {items.length > shown && (
        <li className="border-b px-4 py-1.5">
          <Button onClick={() => setShown(shown + PAGE)}>Show more of {formatCount(items.length)}</Button>
        </li>
      )}
    </ul>
  );
}

function LeftOutCalls({ side, recording, calls }: { side: string; recording: string; calls: LeftOut[] }): ReactNode {
  if (calls.length === 0) return null;
  return (
    <details open>
      <summary className={FOLD}>
        Not compared · {plural(calls.length, 'call')} of the {side} recording
      </summary>
      <Rows
        label={`Not compared in the ${side} recording`}
        items={calls}
        row={({ frame, title, reason }) => (
          <>
            <FrameLink recording={recording} frame={frame}>
              <span className="wire">
                <Revealed text={title} />
              </span>
            </FrameLink>{' '}
            <span className="text-muted">{reason}</span>
          </>
        )}
      />
    </details>
  );
}

export function DiffReport({
  before,
  after,
  notSent = [],
}: {
  before: string;
  after: string;
  notSent?: LeftOut[];
}): ReactNode {
  const ignore = useRoute('ignore')?.split('\n') ?? [];
  const setIgnored = (paths: string[]): void => navigate({ ignore: [...new Set(paths)].join('\n') || undefined });
  const { data, error } = useView('compare/diff', {
    recordings: [before, after],
    ignore,
    notSent: notSent.map(({ frame }) => frame),
  });
  const recordings = useView('recordings', { ids: [before, after] }).data?.recordings ?? [];
  const notices = recordings.filter(({ notice }) => notice);
  const ignored = ignore.length > 0 && (
    <div className="toolbar gap-2 px-4 text-muted">
      Ignored in answers
      {ignore.map((path) => (
        <Button
          key={path}
          icon={X}
          className="wire"
          title="Compare it again"
          onClick={() => setIgnored(ignore.filter((other) => other !== path))}
        >
          <Revealed text={path} />
        </Button>
      ))}
    </div>
  );
  if (!data || error)
    return (
      <>
        {ignored}
        <Loading error={error} label="Comparing…" />
      </>
    );
  const diff = withReasons(data, notSent);
  const { catalog, calls, leftOut, ids, notes } = diff;
  const isPartial = comparedNothing(diff) || leftOut.before.length + notices.length > 0;
  const [verdict, Icon, tone] = differs(diff)
    ? (['differs', TriangleAlert, 'text-warn'] as const)
    : isPartial
      ? (['partial', CircleHelp, 'text-warn'] as const)
      : (['same', CircleCheck, 'text-ok'] as const);
  return (
    <section aria-label="What changed" className="flex min-h-0 flex-1 flex-col">
      <p
        role="status"
        data-testid="diff"
        data-status={verdict}
        className="flex shrink-0 items-center gap-2 border-b px-4 py-2 font-medium"
      >
        <Icon size={16} className={`shrink-0 ${tone}`} aria-hidden />
        {summaryOf(diff)}
      </p>
      {ignored}
      <div className="min-h-0 flex-1 overflow-auto">
        {notices.map(({ id, name, notice }) => (
          <Notice key={id} tone="warn" className="m-2">
            <Revealed text={`${name}: ${notice}`} />
          </Notice>
        ))}
        {catalog.length > 0 && <h2 className={`${FOLD} font-medium`}>Catalog</h2>}
        <Rows label="Catalog" items={catalog} row={(item) => <ItemRow item={item} />} />
        {calls.length > 0 && <h2 className={`${FOLD} font-medium`}>Answers</h2>}
        <Rows
          label="Answers"
          items={calls}
          row={(call) => (
            <CallRow call={call} recordings={{ before, after }} onIgnore={(path) => setIgnored([...ignore, path])} />
          )}
        />
        <LeftOutCalls side="first" recording={before} calls={leftOut.before} />
        <LeftOutCalls side="second" recording={after} calls={leftOut.after} />
        {ids.length > 0 && (
          <details>
            <summary className={FOLD}>Not a difference · {plural(ids.length, 'id')} issued anew</summary>
            <Rows
              label="Issued ids"
              items={ids}
              row={(id) => (
                <FrameLink recording={before} frame={id.frame}>
                  <span className="wire">
                    <Revealed text={`${id.before} → ${id.after}`} />
                  </span>
                </FrameLink>
              )}
            />
          </details>
        )}
        {notes.map((note) => (
          <p key={note} className="px-4 py-1.5 text-muted">
            <Revealed text={note} />
          </p>
        ))}
      </div>
    </section>
  );
}
