import { type ReactNode, useState } from 'react';
import { RecordingPicker } from '@/components/recordings/RecordingPicker';
import { Badge } from '@/components/ui/Badge';
import { Dialog } from '@/components/ui/Dialog';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { Revealed } from '@/components/ui/Revealed';
import { closeDialog } from '@/lib/browser/dialogs';
import { useView } from '@/lib/browser/queries';
import type { RecordingInfo } from '@/lib/recording/info';
import { counterpartAmong, OWN_SOURCES } from '@/lib/tap/compare/counterpart';
import type { Row } from '@/lib/tap/compare/rows';

const Cell = ({ text }: { text?: string }): ReactNode => (
  <td className="wrap-anywhere px-2 py-0.5 align-top">
    {text === undefined ? (
      <span className="text-muted">not recorded</span>
    ) : (
      <span className="wire">
        <Revealed text={text} />
      </span>
    )}
  </td>
);

function Aspect({ row: { aspect, host, own, state, matters } }: { row: Row }): ReactNode {
  return (
    <tbody aria-label={aspect} className={`border-t ${matters ? 'bg-warn/10' : ''}`}>
      <tr className={state === 'same' ? 'text-muted' : ''}>
        <th scope="row" rowSpan={matters ? 2 : 1} className="px-2 py-0.5 text-left align-top font-medium">
          {aspect} {state === 'differs' && <Badge tone="warn">differs</Badge>}
        </th>
        <Cell text={host} />
        <Cell text={own} />
      </tr>
      {matters && (
        <tr>
          <td colSpan={2} className="wrap-anywhere px-2 pb-1 text-warn">
            <Revealed text={matters} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

/** A tapped connection beside one of Loupe's own. */
export default function CompareDialog({ tapped }: { tapped: RecordingInfo }): ReactNode {
  const [chosen, choose] = useState<string>();
  const likely = useView('taps/candidates', { tapped: tapped.id });
  const candidates = likely.data?.candidates;
  const read = useView('taps/acting', candidates && { recordings: candidates.map(({ id }) => id) }, { keep: true });
  const acting = read.data ?? {};
  const own = chosen ?? counterpartAmong(candidates ?? [], acting)?.id;
  const { data, error } = useView(
    'taps/compare',
    read.data || read.error ? { recordings: own ? [tapped.id, own] : [tapped.id] } : undefined,
  );
  return (
    <Dialog title="Compare with Loupe’s own connection" width="w-260" onClose={closeDialog}>
      <div className="min-h-0 overflow-auto p-4">
        {data?.acting && (
          <Notice tone="warn" className="mb-2">
            <Revealed text={`In this recording Loupe connected ${data.acting}, not in its own way.`} />
          </Notice>
        )}
        <table className="w-full table-fixed">
          <thead>
            <tr className="text-left">
              <td className="w-52" />
              <th scope="col" className="truncate p-2 pt-0 font-semibold">
                <Revealed text={tapped.name} />
              </th>
              <th scope="col" className="p-2 pt-0 font-normal">
                <RecordingPicker
                  data-autofocus
                  aria-label="Loupe’s recording"
                  title="Find a recording to compare with"
                  prompt="Choose one of Loupe’s recordings"
                  sources={OWN_SOURCES}
                  likely={candidates}
                  value={own}
                  onChosen={choose}
                  describe={({ id, name, startedAt }) =>
                    `Loupe${acting[id] ? ` ${acting[id]}` : ''} → ${name}, ${new Date(startedAt).toLocaleString()}`
                  }
                />
              </th>
            </tr>
          </thead>
          {data?.rows.map((row) => (
            <Aspect key={row.aspect} row={row} />
          ))}
        </table>
        {!data && <Loading error={error ?? likely.error} />}
        <p className="mt-3 text-muted">
          {own
            ? 'Variables and headers are compared by name, so their values may still differ.'
            : 'Loupe has no recording of this command or URL. Add the server and connect, or choose a recording above.'}
        </p>
      </div>
    </Dialog>
  );
}
