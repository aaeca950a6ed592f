import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { drafts } from '@/lib/browser/drafts';
import { Button } from './Button';
import { Notice } from './Notice';

/** Says when a draft could not be saved, and offers the choice when two tabs typed different things into it. */
export function DraftNotice({ storedAs, className = 'm-2' }: { storedAs: string; className?: string }): ReactNode {
  const { failure, others = [], displaced } = useStore(drafts.store, (states) => states[storedAs]) ?? {};
  return (
    <>
      {failure && (
        <Notice tone="warn" className={className}>
          What you typed is only in this tab so far, and Loupe keeps trying to store it. {failure}
        </Notice>
      )}
      {(others.length > 0 || displaced !== undefined) && (
        <Notice tone="warn" className={className}>
          <p>
            {others.length > 0
              ? 'This was also edited in another tab. Both versions are kept until you choose.'
              : 'An edit in another tab replaced what you typed here. This tab still has your version.'}
          </p>
          <p className="flex flex-wrap gap-2">
            <Button onClick={() => drafts.swap(storedAs)}>Show the other version</Button>
            <Button onClick={() => drafts.dropOthers(storedAs)}>Keep this one</Button>
          </p>
        </Notice>
      )}
    </>
  );
}
