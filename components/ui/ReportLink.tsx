import type { ReactNode } from 'react';
import type { Reported } from '@/lib/api/reported';
import { openDialog } from '@/lib/browser/dialogs';

export function ReportLink({ className = '', ...about }: Reported & { className?: string }): ReactNode {
  return (
    <button
      type="button"
      className={`link whitespace-nowrap ${className}`}
      title="Write Markdown to paste into an issue"
      onClick={() => openDialog({ kind: 'report', about })}
    >
      Bug report
    </button>
  );
}
