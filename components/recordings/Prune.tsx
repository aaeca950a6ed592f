import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Notice';
import { Revealed } from '@/components/ui/Revealed';
import { VirtualRows } from '@/components/ui/VirtualRows';
import { formatSize, plural } from '@/lib/base/format';
import { FIRST_WINDOW, useServers } from '@/lib/browser/queries';
import type { RecordingInfo } from '@/lib/recording/info';
import { type PruneRule, toPrune } from '@/lib/traffic/prune';
import { fullDate } from './facts';
import { useRemoval } from './useRemoval';

/** Deletes old recordings, after listing each one that will go. */
export function Prune({ recordings, running }: Record<'recordings' | 'running', RecordingInfo[]>): ReactNode {
  const [by, setBy] = useState<PruneRule['by']>('days');
  const [amount, setAmount] = useState('30');
  const { mutate, isPending, error } = useRemoval();
  const [withRunning, setWithRunning] = useState(false);
  // A tap or a command is another process, which the page cannot move to a new recording.
  const own = useServers().data?.servers.flatMap(({ recording }) => recording ?? []) ?? [];
  const candidates = recordings.map((info) =>
    withRunning && own.includes(info.id) ? { ...info, ...running.find(({ id }) => id === info.id), live: false } : info,
  );
  const [{ offset, limit }, setWindow] = useState(FIRST_WINDOW);
  const toDelete = toPrune(candidates, { by, amount: Number.parseFloat(amount) }, Date.now());
  return (
    <section aria-label="Prune" className="space-y-2">
      <h3 className="caption">Prune</h3>
      <div className="flex items-center gap-2">
        <select
          aria-label="Rule"
          className="field"
          value={by}
          onChange={({ target }) => setBy(target.value as PruneRule['by'])}
        >
          <option value="days">Older than</option>
          <option value="count">All but the newest</option>
        </select>
        <input
          aria-label={by === 'days' ? 'Days' : 'Recordings to keep'}
          type="number"
          min={0}
          className="field w-18"
          value={amount}
          onChange={({ target }) => setAmount(target.value)}
        />
        <span className="flex-1">{by === 'days' && 'days'}</span>
        {toDelete.length === 0 ? (
          <span className="text-muted">Nothing would go.</span>
        ) : (
          <Button look="danger" icon={Trash2} disabled={isPending} onClick={() => mutate(toDelete.map(({ id }) => id))}>
            Delete {plural(toDelete.length, 'recording')} (
            {formatSize(toDelete.reduce((sum, { bytes }) => sum + bytes, 0))})
          </Button>
        )}
      </div>
      <p className="text-muted">A recording's age counts from when its traffic began, also if it was imported later.</p>
      {own.length > 0 && (
        <label className="flex items-center gap-1.5">
          <input type="checkbox" checked={withRunning} onChange={({ target }) => setWithRunning(target.checked)} />
          Include those of this page's servers, which are then restarted
        </label>
      )}
      {toDelete.length > 0 && (
        <VirtualRows
          className="max-h-36 rounded border"
          tabIndex={0}
          total={toDelete.length}
          rowHeight={24}
          offset={offset}
          onWindow={setWindow}
        >
          <ul aria-label="To be deleted">
            {toDelete.slice(offset, offset + limit).map(({ id, name, startedAt, frames, bytes }) => (
              <li key={id} className="flex h-6 items-center gap-3 whitespace-nowrap px-2 text-muted">
                <span className="flex-1 truncate text-ink">
                  <Revealed text={name} />
                </span>
                <span>{fullDate(startedAt)}</span>
                <span className="w-28 text-right">{plural(frames, 'frame')}</span>
                <span className="w-16 text-right">{formatSize(bytes)}</span>
              </li>
            ))}
          </ul>
        </VirtualRows>
      )}
      {error && <Notice tone="bad">{error.message}</Notice>}
    </section>
  );
}
