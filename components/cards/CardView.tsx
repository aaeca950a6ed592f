import { type ReactNode, useMemo } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Revealed } from '@/components/ui/Revealed';
import { parseJson } from '@/lib/base/json/node';
import { pretty } from '@/lib/base/json/write';
import type { Card, Compared } from '@/lib/cards/api';
import { CardHeading } from './CardHeading';
import { Flaws } from './Flaws';

const MAX_SHOWN = 100_000;
const VERDICTS = {
  same: <Badge tone="ok">agrees</Badge>,
  differs: <Badge tone="warn">differs</Badge>,
  unknown: <Badge title="Only one side gives it">not compared</Badge>,
};

function Comparison({ rows }: { rows: Compared[] }): ReactNode {
  return (
    <table aria-label="Card and live server" className="w-full table-fixed text-left">
      <thead className="text-muted">
        <tr className="*:font-normal">
          <th className="w-34">Field</th>
          <th>Card</th>
          <th>Live server</th>
          <th className="w-24">Verdict</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ field, card, live, verdict }) => (
          <tr key={field} data-verdict={verdict} className="border-t align-baseline">
            <th className="font-normal text-muted">{field}</th>
            {[card, live].map((value, index) => (
              <td key={index} className="wire wrap-anywhere py-0.5 pr-2">
                <Revealed text={value ?? '–'} />
              </td>
            ))}
            <td>{VERDICTS[verdict]}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function CardView({ card, recording }: { card: Card; recording?: string }): ReactNode {
  const { url, text, flaws, comparison } = card;
  const json = useMemo(() => {
    const node = text && text.length <= MAX_SHOWN && parseJson(text);
    return node ? pretty(node) : text;
  }, [text]);
  return (
    <article data-testid="card" className="grid narrow:grid-cols-1 grid-cols-[3fr_2fr] gap-4">
      <div className="min-w-0 space-y-2">
        <CardHeading card={card} />
        <div>
          {flaws.length > 0 ? <Flaws flaws={flaws} recording={recording} /> : <p className="text-ok">No findings.</p>}
        </div>
        {comparison ? (
          <Comparison rows={comparison} />
        ) : (
          text && <p className="text-muted">Not compared with the server, which was not connected.</p>
        )}
      </div>
      <div className="min-w-0">
        <p className="wire wrap-anywhere mb-1 text-muted">
          <Revealed text={url} />
        </p>
        <pre className="wire wrap-anywhere whitespace-pre-wrap rounded border bg-panel p-2">
          <Revealed text={json.slice(0, MAX_SHOWN)} />
        </pre>
        {json.length > MAX_SHOWN && (
          <p className="text-muted">The rest is left out here. The card command prints it with --json.</p>
        )}
      </div>
    </article>
  );
}
