import type { ReactNode } from 'react';
import { ReportLink } from '@/components/ui/ReportLink';
import { Revealed } from '@/components/ui/Revealed';
import { formatCount, formatDuration, plural } from '@/lib/base/format';
import { showFrame } from '@/lib/browser/route';
import type { RepeatResults } from '@/lib/explore/api';
import type { Bin } from '@/lib/explore/latency';
import { isUndecided, type Outcome } from '@/lib/explore/verdict';

const FAILURES: Partial<Record<Outcome, string>> = {
  'tool-error': 'Tool error',
  mismatch: 'Schema mismatch',
  malformed: 'Malformed result',
  unchecked: 'Not checked',
  limit: "Past Loupe's limit",
  'rpc-error': 'JSON-RPC error',
  'internal-error': 'Internal error',
  timeout: 'Timed out',
  lost: 'Connection lost',
  failed: 'No answer',
};

function Histogram({ bins, onShow }: { bins: Bin[]; onShow(seq: number): void }): ReactNode {
  const tallest = Math.max(...bins.map(({ count }) => count));
  const marks = [bins[0]?.from, bins.length > 1 ? bins[bins.length / 2]?.from : undefined, bins.at(-1)?.to];
  return (
    <figure aria-label="Latency histogram" className="text-[11px] text-muted">
      <figcaption>Calls by latency, on a logarithmic scale. The tallest bar is {plural(tallest, 'call')}.</figcaption>
      <div className="mt-1 flex h-24 gap-px border-b">
        {bins.map(({ from, to, count, errors, seq }) => {
          const label = `${formatDuration(from)} to ${formatDuration(to)}: ${plural(count, 'call')}, ${plural(errors, 'error')}`;
          if (seq === undefined) return <span key={from} className="flex-1" />;
          const bar = (calls: number, colour: string): ReactNode =>
            calls > 0 && <span className={`min-h-0.5 ${colour}`} style={{ height: `${(calls / tallest) * 100}%` }} />;
          return (
            <button
              key={from}
              type="button"
              aria-label={label}
              title={label}
              className="flex flex-1 flex-col items-stretch justify-end hover:bg-hover"
              onClick={() => onShow(seq)}
            >
              {bar(errors, 'bg-bad')}
              {bar(count - errors, 'bg-accent')}
            </button>
          );
        })}
      </div>
      <div className="flex justify-between">
        {marks.map((ms, at) => (
          <span key={at}>{ms !== undefined && formatDuration(ms)}</span>
        ))}
      </div>
    </figure>
  );
}

/** The statistics of a repeat. Each figure links to the call that it comes from. */
export function LatencyReport({ run }: { run: RepeatResults }): ReactNode {
  const { progress, errors, unchecked, failures, ranks, bins, elapsed, concurrency } = run;
  const { done, recording } = progress;
  const show = (seq: number): void => showFrame(recording, seq);
  if (done === 0) return null;
  return (
    <div className="space-y-2.5 px-3 py-2 tabular-nums">
      <p>
        <span className={`font-medium ${errors > 0 ? 'text-bad' : unchecked > 0 ? 'text-warn' : 'text-ok'}`}>
          {Number(((errors / done) * 100).toFixed(2))}% errors
          {unchecked > 0 && `, ${formatCount(unchecked)} not checked`}
        </span>{' '}
        <span className="text-muted">
          ({formatCount(errors)} of {formatCount(done)}) · {Number(((done / elapsed) * 1000).toPrecision(3))} calls/s,{' '}
          {concurrency} at a time
        </span>
      </p>
      {ranks && (
        <>
          <dl className="flex justify-between gap-2">
            {Object.entries(ranks).map(([name, { ms, seq }]) => (
              <div key={name}>
                <dt className="text-muted text-xs">{name}</dt>
                <dd>
                  <button type="button" title="Show this call" className="link" onClick={() => show(seq)}>
                    {formatDuration(ms)}
                  </button>
                </dd>
              </div>
            ))}
          </dl>
          <Histogram bins={bins} onShow={show} />
        </>
      )}
      {failures.map(({ outcome, count, seq, message }) => (
        <p key={outcome} className="wrap-anywhere">
          <button type="button" title="Show the first" className="link" onClick={() => show(seq)}>
            {FAILURES[outcome]} × {formatCount(count)}
          </button>{' '}
          <span className="text-muted">
            <Revealed text={message ?? ''} />
          </span>{' '}
          {!isUndecided(outcome) && (
            <ReportLink recording={recording} frame={seq} repeat={{ calls: done, concurrency }} className="text-xs" />
          )}
        </p>
      ))}
    </div>
  );
}
