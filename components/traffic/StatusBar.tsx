import type { ReactNode } from 'react';
import { hasTerm, toggleTerm } from '@/lib/filter/complete';
import { setFilter } from './useFilter';

const CHIPS = {
  Errors: 'status:error',
  Slow: 'duration:>500ms',
  Tools: 'method:tools/call',
  Logs: 'method:notifications/message',
  stderr: 'kind:stderr',
  Bookmarked: 'is:bookmarked',
};

/** The quick filters, and at the other end, how much is shown. */
export function StatusBar({ filter, children }: { filter: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex h-6 shrink-0 items-center gap-2 whitespace-nowrap border-t bg-panel px-1 text-[11px] text-muted">
      <div className="flex h-4.5 min-w-0 flex-1 flex-wrap gap-x-0.5 overflow-hidden">
        {Object.entries(CHIPS).map(([label, term]) => (
          <button
            key={label}
            type="button"
            title={term}
            aria-pressed={hasTerm(filter, term)}
            onClick={() => setFilter(toggleTerm(filter, term))}
            className="h-4.5 rounded-full px-2 hover:bg-hover hover:text-ink aria-pressed:bg-selected aria-pressed:text-accent"
          >
            {label}
          </button>
        ))}
      </div>
      <div className="flex items-center gap-2 pr-1">{children}</div>
    </div>
  );
}
