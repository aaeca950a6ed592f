import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Dialog } from '@/components/ui/Dialog';
import { DraftNotice } from '@/components/ui/DraftNotice';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { formatSize, plural } from '@/lib/base/format';
import { act } from '@/lib/browser/api';
import { closeDialog } from '@/lib/browser/dialogs';
import { draftKey, setDraft, useDraft } from '@/lib/browser/drafts';
import { useView } from '@/lib/browser/queries';
import { toast } from '@/lib/browser/toasts';
import type { Settings } from '@/lib/config/settings';
import { Prune } from './Prune';
import { RecordingItem } from './RecordingItem';

const GB = 1e9;

const STORED_AS = draftKey('storage');

type Typed = Record<'limit' | 'keys' | 'patterns', string>;

function discard(): void {
  setDraft(STORED_AS, undefined);
  closeDialog();
}

function settingsIn(typed: Typed): Settings {
  const lines = (name: keyof Typed): string[] =>
    typed[name]
      .split(/\r?\n/)
      .map((line) => line.trim())
      .filter(Boolean);
  return {
    storeLimitBytes: Math.round(Number(typed.limit) * GB),
    maskKeys: lines('keys'),
    maskPatterns: lines('patterns'),
  };
}

function SettingsForm({ settings }: { settings: Settings }): ReactNode {
  const { mutate, error } = useMutation({
    mutationFn: (changed: Settings) => act('settings/update', changed),
    onSuccess() {
      discard();
      toast('Settings saved');
    },
  });
  const { draft } = useDraft<Partial<Typed>>(STORED_AS);
  const typed: Typed = {
    limit: String(settings.storeLimitBytes / GB),
    keys: settings.maskKeys.join('\n'),
    patterns: settings.maskPatterns.join('\n'),
    ...draft,
  };
  const list = (label: string, name: keyof Typed, placeholder: string): ReactNode => (
    <label className="flex flex-1 flex-col gap-1">
      {label}
      <textarea
        name={name}
        rows={3}
        spellCheck={false}
        className="field wire"
        placeholder={placeholder}
        value={typed[name]}
        onChange={({ target }) => setDraft(STORED_AS, { ...draft, [name]: target.value })}
      />
    </label>
  );
  return (
    <form
      className="space-y-2"
      onSubmit={(event) => {
        event.preventDefault();
        mutate(settingsIn(typed));
      }}
    >
      <h3 className="caption">Store limit</h3>
      <div className="flex items-center gap-2">
        <input
          name="limit"
          aria-label="Store limit in GB"
          type="number"
          required
          min={0.001}
          step="any"
          className="field w-20"
          value={typed.limit}
          onChange={({ target }) => setDraft(STORED_AS, { ...draft, limit: target.value })}
        />
        GB <span className="text-muted">At the limit, traffic waits until you prune or raise it.</span>
      </div>
      <h3 className="caption pt-3">Masked in exports</h3>
      <p className="text-muted">What looks like a secret is masked anyway. Add more here, one a line.</p>
      <div className="flex gap-3">
        {list('Names of keys and headers', 'keys', 'email')}
        {list('Regular expressions', 'patterns', 'sk-\\w+')}
      </div>
      <DraftNotice storedAs={STORED_AS} className="" />
      {error && <Notice tone="bad">{error.message}</Notice>}
      <div className="flex justify-end gap-2 pt-1">
        <Button onClick={discard}>Cancel</Button>
        <Button look="primary" type="submit">
          Save
        </Button>
      </div>
    </form>
  );
}

export default function StorageDialog(): ReactNode {
  const { data, error } = useView('recordings', {});
  const settings = useQuery({ queryKey: ['settings'], queryFn: () => act('settings', {}), gcTime: 0 });
  // The list of all is not fetched again as recordings grow.
  const present = useView('recordings', { live: true }).data;
  const running = present?.recordings ?? [];
  const usedBytes = present?.usedBytes ?? data?.usedBytes ?? 0;
  const limit = settings.data?.storeLimitBytes ?? 0;
  return (
    <Dialog title="Storage and masking" onClose={closeDialog}>
      {data && settings.data ? (
        <div className="space-y-5 overflow-auto p-4">
          <div className="space-y-1.5">
            <p>
              <span className="font-medium">{formatSize(usedBytes)}</span> of {formatSize(limit)} used by{' '}
              {plural(data.recordings.length, 'recording')}. Nothing is deleted unless you ask.
            </p>
            <div className="h-1.5 overflow-hidden rounded-full bg-line">
              <div
                style={{ width: `${(usedBytes / limit) * 100}%` }}
                className={`h-full min-w-1 ${usedBytes > limit * 0.9 ? 'bg-bad' : 'bg-accent'}`}
              />
            </div>
          </div>
          {running.length > 0 && (
            <section aria-label="Being recorded" className="space-y-1">
              <h3 className="caption">Being recorded</h3>
              <ul className="max-h-30 overflow-auto rounded border py-0.5">
                {running.map((info) => (
                  <RecordingItem key={info.id} {...info} current={false} showsActions />
                ))}
              </ul>
            </section>
          )}
          <Prune recordings={data.recordings} running={running} />
          <SettingsForm settings={settings.data} />
        </div>
      ) : (
        <Loading error={error ?? settings.error} />
      )}
    </Dialog>
  );
}
