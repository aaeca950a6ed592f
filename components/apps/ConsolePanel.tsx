import { type ReactNode, useState } from 'react';
import { levelTone } from '@/components/status/levelTone';
import { Badge, TEXT_TONE } from '@/components/ui/Badge';
import { ReportLink } from '@/components/ui/ReportLink';
import { LongText } from '@/components/viewer/RequestTree';
import type { LogEntry, ViewState } from '@/lib/apps/api';
import { plural } from '@/lib/base/format';
import { showFrame } from '@/lib/browser/route';

function Line({ recording, entry }: { recording: string; entry: LogEntry }): ReactNode {
  const { step, level = '', message, fix, count, seq } = entry;
  const isOutput = step === 'console';
  const tone = isOutput ? levelTone(level) : step === 'note' ? 'warn' : 'bad';
  return (
    <li className={`flex items-start gap-1.5 px-2 py-1 ${isOutput ? '' : tone === 'bad' ? 'bg-bad/8' : 'bg-warn/8'}`}>
      <div className="wrap-anywhere min-w-0 flex-1">
        <p className={`${isOutput ? 'wire' : ''} ${tone === 'muted' ? '' : TEXT_TONE[tone]}`}>
          <LongText text={message} step={400} />
        </p>
        {fix && <p>{fix}</p>}
      </div>
      {count > 1 && <Badge>{count} times</Badge>}
      {isOutput && level !== 'info' && <Badge tone={tone}>{level}</Badge>}
      {seq && !isOutput && step !== 'note' && <ReportLink recording={recording} frame={seq} className="mr-1.5" />}
      {seq && (
        <button type="button" className="link shrink-0" onClick={() => showFrame(recording, seq)}>
          frame {seq}
        </button>
      )}
    </li>
  );
}

/** What went wrong in a view, what it printed, and last the notes that are no fault. */
export function ConsolePanel({ recording, state }: { recording: string; state: ViewState }): ReactNode {
  const [showsDebug, setShowsDebug] = useState(false);
  const debugLines = state.console.filter(({ level }) => level === 'debug').length;
  const entries = [
    ...state.problems.filter(({ step }) => step !== 'note'),
    ...state.console.filter(({ level }) => showsDebug || level !== 'debug'),
    ...state.problems.filter(({ step }) => step === 'note'),
  ];
  return (
    <div className="text-xs">
      {entries.length === 0 && <p className="p-2 text-muted">No output, errors or blocked requests.</p>}
      <ul className="divide-y">
        {entries.map((entry, index) => (
          <Line key={entry.seq ?? index} recording={recording} entry={entry} />
        ))}
      </ul>
      {debugLines > 0 && (
        <label className="flex items-center gap-1 border-t px-2 py-1 text-muted">
          <input type="checkbox" checked={showsDebug} onChange={({ target }) => setShowsDebug(target.checked)} />
          Show {plural(debugLines, 'debug line')}
        </label>
      )}
    </div>
  );
}
