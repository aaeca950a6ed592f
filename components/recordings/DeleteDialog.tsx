import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Dialog } from '@/components/ui/Dialog';
import { Notice } from '@/components/ui/Notice';
import { Revealed } from '@/components/ui/Revealed';
import { useServers } from '@/lib/browser/queries';
import type { RecordingInfo } from '@/lib/recording/info';
import { factsOf } from './facts';
import { useRemoval } from './useRemoval';

export function DeleteDialog({ info, onClose }: { info: RecordingInfo; onClose(): void }): ReactNode {
  const { mutate, isPending, error } = useRemoval();
  const writer = useServers().data?.servers.find(
    ({ recording, status }) => recording === info.id && status === 'connected',
  );
  return (
    <Dialog title="Delete this recording?" width="w-110" onClose={onClose}>
      <div className="space-y-3 p-4">
        <div>
          <p className="wrap-anywhere font-medium">
            <Revealed text={info.name} />
          </p>
          <p className="text-muted">{factsOf(info)}</p>
        </div>
        <p>Its frames, bookmarks and notes go for good.</p>
        {writer && <p>{writer.name} is then restarted, with a new recording.</p>}
        {error && <Notice tone="bad">{error.message}</Notice>}
        <div className="flex justify-end gap-2">
          <Button data-autofocus onClick={onClose}>
            Cancel
          </Button>
          <Button look="danger" disabled={isPending} onClick={() => mutate([info.id], { onSuccess: onClose })}>
            Delete
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
