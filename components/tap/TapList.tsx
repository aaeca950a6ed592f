import { CircleStop, Ear, OctagonPause } from 'lucide-react';
import type { ReactNode } from 'react';
import { RecordingItem } from '@/components/recordings/RecordingItem';
import { IconButton } from '@/components/ui/Button';
import { Menu } from '@/components/ui/Menu';
import { SidebarHeading } from '@/components/ui/SidebarHeading';
import { act } from '@/lib/browser/api';
import { openDialog } from '@/lib/browser/dialogs';
import { useAction, useView } from '@/lib/browser/queries';
import { useRoute } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import { attempt, copy } from '@/lib/browser/toasts';

/** The hosts that are being tapped now, and the taps that wait on a port. */
export function TapList(): ReactNode {
  const current = useRoute('recording');
  const server = useScope().server?.id;
  const live = useView('recordings', { live: true }).data?.recordings.filter(({ source }) => source === 'tap');
  const taps = useAction('taps', {}).data?.taps;
  return (
    <section aria-label="Tapped hosts" className="flex max-h-1/4 shrink-0 flex-col pb-2">
      <SidebarHeading
        title="Tapped hosts"
        action={{ text: 'Tap', label: 'Tap a host', onClick: () => openDialog({ kind: 'tap', server }) }}
      >
        <Menu
          label="More for taps"
          text=""
          items={[
            {
              label: 'Breakpoints and faults',
              icon: OctagonPause,
              hint: "Hold, change or fail a host's messages",
              onSelect: () => openDialog({ kind: 'rules' }),
            },
          ]}
        />
      </SidebarHeading>
      {!live?.length && !taps?.length && (
        <p className="px-3 text-muted text-xs">See what an app such as Cursor says to a server.</p>
      )}
      <ul className="min-h-0 overflow-auto">
        {live?.map((info) => (
          <RecordingItem key={info.id} {...info} current={info.id === current} />
        ))}
        {taps?.map(
          ({ pid, url, target }) =>
            url && (
              <li key={pid} className="flex h-6 items-center pr-1.5 text-muted hover:bg-hover">
                <button
                  type="button"
                  title={`${url} leads to ${target}. Click to copy it.`}
                  onClick={() => copy(url)}
                  className="flex h-full min-w-0 flex-1 items-center gap-2 pl-3 text-left"
                >
                  <Ear size={12} className="shrink-0" aria-hidden />
                  <span className="truncate">Port {new URL(url).port}</span>
                </button>
                <IconButton
                  icon={CircleStop}
                  label={`Stop the tap on port ${new URL(url).port}`}
                  onClick={() => attempt(act('taps/stop', { pid }))}
                />
              </li>
            ),
        )}
      </ul>
    </section>
  );
}
