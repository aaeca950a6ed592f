import { HardDrive, Search } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Menu } from '@/components/ui/Menu';
import { SidebarHeading } from '@/components/ui/SidebarHeading';
import { type VirtualHandle, VirtualRows } from '@/components/ui/VirtualRows';
import { openDialog } from '@/lib/browser/dialogs';
import { importRecordingFile } from '@/lib/browser/import-recording';
import { useServers, useView } from '@/lib/browser/queries';
import { useRoute } from '@/lib/browser/route';
import { attempt } from '@/lib/browser/toasts';
import type { Window } from '@/lib/views/tree';
import { openSearch } from './open-search';
import { RecordingItem } from './RecordingItem';

/** Enough for most windows, so that measuring the list does not fetch it again. */
const MIN_ROWS = 50;

/**
 * Past recordings, by when their traffic began, newest first. Those of listed servers and running taps are left out, since they have their own
 * entries.
 */
export function RecordingList(): ReactNode {
  const { servers = [], setAside = [] } = useServers().data ?? {};
  const [window, setWindow] = useState<Window>({ offset: 0, limit: 0 });
  const without = servers.flatMap(({ recording }) => recording ?? []);
  const input = { offset: window.offset, limit: Math.max(window.limit, MIN_ROWS), without };
  const { data, error } = useView('listed', input, { keep: true });
  const live = useView('recordings', { live: true }).data?.recordings;
  const current = useRoute('recording');
  const picker = useRef<HTMLInputElement>(null);
  const list = useRef<VirtualHandle>(null);
  const position = useView('listed', current ? { offset: 0, limit: 1, without, find: current } : undefined).data
    ?.position;
  const isListed = data !== undefined && position !== undefined;
  // Only opening a recording scrolls to it. A row that was just clicked stays under the pointer.
  useEffect(() => {
    if (isListed && !document.activeElement?.matches('li > [aria-current=true]'))
      list.current?.reveal(position, 'middle');
  }, [current, isListed]);
  return (
    <section aria-label="Recordings" className="flex min-h-32 flex-1 flex-col">
      <SidebarHeading
        title="Recordings"
        action={{ text: 'Import', label: 'Import a recording', onClick: () => picker.current?.click() }}
      >
        <Menu
          label="More for recordings"
          text=""
          items={[
            {
              label: 'Storage and masking',
              icon: HardDrive,
              hint: 'Prune recordings, and choose what is kept secret',
              onSelect: () => openDialog({ kind: 'storage' }),
            },
          ]}
        />
        <input
          ref={picker}
          type="file"
          hidden
          onChange={({ target }) => {
            const [file] = target.files ?? [];
            if (file) attempt(importRecordingFile(file));
            target.value = '';
          }}
        />
      </SidebarHeading>
      {!data && error && <p className="px-3 text-bad">{error.message}</p>}
      {setAside.length > 0 && (
        <p role="status" className="wrap-anywhere px-3 pb-2 text-warn text-xs">
          Damaged, and set aside until you delete it: {setAside.join(', ')}
        </p>
      )}
      {data?.total === 0 && <p className="px-3 text-muted">No earlier ones</p>}
      {data && data.total > 0 && (
        <button
          type="button"
          className="mx-2 mb-1 flex h-6 shrink-0 items-center gap-1.5 rounded border bg-page px-1.5 text-muted hover:bg-hover"
          onClick={() => openSearch()}
        >
          <Search size={12} className="shrink-0" aria-hidden />
          <span className="truncate">Search recordings</span>
        </button>
      )}
      <VirtualRows
        className="flex-1"
        total={data?.total ?? 0}
        rowHeight={24}
        offset={data?.offset ?? 0}
        step={10}
        onWindow={setWindow}
        handle={list}
      >
        <ul>
          {data?.recordings.map((info) => (
            <RecordingItem
              key={info.id}
              {...(live?.find(({ id }) => id === info.id) ?? info)}
              current={info.id === current}
            />
          ))}
        </ul>
      </VirtualRows>
    </section>
  );
}
