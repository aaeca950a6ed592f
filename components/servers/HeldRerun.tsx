import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Notice';
import type { ServerView } from '@/lib/api/server';
import { act } from '@/lib/browser/api';
import { attempt } from '@/lib/browser/toasts';

/** Offers the reruns that Loupe did not make, because the server may have caused its own restart. */
export function HeldRerun({ server: { id, heldRerun } }: { server: ServerView }): ReactNode {
  if (!heldRerun) return null;
  const answer = (choice: 'rerun' | 'always' | 'dismiss') => () =>
    attempt(act('servers/held-rerun', { server: id, choice }));
  return (
    <Notice tone="warn" className="mx-2 mb-1">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <p className="min-w-48 flex-1">Not rerun: {heldRerun}</p>
        <Button onClick={answer('rerun')}>Rerun now</Button>
        <Button
          look="quiet"
          title="Until Loupe exits, also rerun after a restart that this server may have caused"
          onClick={answer('always')}
        >
          Always rerun
        </Button>
        <Button look="quiet" onClick={answer('dismiss')}>
          Dismiss
        </Button>
      </div>
    </Notice>
  );
}
