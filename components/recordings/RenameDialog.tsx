import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/Button';
import { Dialog } from '@/components/ui/Dialog';
import { Notice } from '@/components/ui/Notice';
import { act } from '@/lib/browser/api';
import type { RecordingInfo } from '@/lib/recording/info';
import { factsOf } from './facts';

export function RenameDialog({ info, onClose }: { info: RecordingInfo; onClose(): void }): ReactNode {
  const [name, setName] = useState(info.name);
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => act('recordings/rename', { recording: info.id, name }),
  });
  return (
    <Dialog title="Rename this recording" width="w-110" onClose={onClose}>
      <form
        className="space-y-3 p-4"
        onSubmit={(event) => {
          event.preventDefault();
          mutate(undefined, { onSuccess: onClose });
        }}
      >
        <input
          data-autofocus
          aria-label="Name"
          maxLength={200}
          className="field w-full"
          value={name}
          onFocus={({ target }) => target.select()}
          onChange={({ target }) => setName(target.value)}
        />
        <p className="text-muted">{factsOf(info)}</p>
        {error && <Notice tone="bad">{error.message}</Notice>}
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" disabled={isPending || name.trim() === ''}>
            Rename
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
