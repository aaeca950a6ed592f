import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Copy, Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/Button';
import { Dialog } from '@/components/ui/Dialog';
import { Loading } from '@/components/ui/Loading';
import { MaskSwitches } from '@/components/ui/MaskSwitches';
import { Revealed } from '@/components/ui/Revealed';
import type { Reported } from '@/lib/api/reported';
import { act } from '@/lib/browser/api';
import { closeDialog } from '@/lib/browser/dialogs';
import { saveFile } from '@/lib/browser/save-file';
import { copy } from '@/lib/browser/toasts';

export default function ReportDialog({ about }: { about: Reported }): ReactNode {
  const [unmask, setUnmask] = useState<string[]>([]);
  const input = { ...about, unmask, shell: navigator.userAgent.includes('Windows') ? 'powershell' : 'posix' } as const;
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ['report', input],
    queryFn: () => act('report/write', input),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const markdown = isPlaceholderData ? undefined : data?.markdown;
  return (
    <Dialog title="Bug report" width="w-200" onClose={closeDialog}>
      <div className="flex min-h-0 flex-col gap-3 p-4">
        {data ? (
          <pre
            data-testid="report"
            className="wire wrap-anywhere min-h-16 overflow-auto whitespace-pre-wrap rounded border bg-panel p-2"
          >
            <Revealed text={data.markdown} />
          </pre>
        ) : (
          <Loading label="Looking for secrets…" error={error} />
        )}
        {data && data.masked.length > 0 && <MaskSwitches masked={data.masked} unmask={unmask} onChange={setUnmask} />}
      </div>
      <footer className="flex shrink-0 items-center gap-3 border-t p-3">
        <p className="flex-1 text-muted">What looks like a secret is masked. Read it before you post it.</p>
        <Button icon={Download} disabled={!markdown} onClick={() => markdown && saveFile('bug-report.md', markdown)}>
          Download
        </Button>
        <Button
          look="primary"
          icon={Copy}
          disabled={!markdown}
          onClick={() => {
            if (markdown) copy(markdown);
            closeDialog();
          }}
        >
          Copy Markdown
        </Button>
      </footer>
    </Dialog>
  );
}
