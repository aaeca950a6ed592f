import { lazy, type ReactNode } from 'react';
import { Dialog } from '@/components/ui/Dialog';
import type { ServerView } from '@/lib/api/server';
import { act } from '@/lib/browser/api';
import { connect, connectDemo } from '@/lib/browser/connect';
import { closeDialog, openDialog, useDialog } from '@/lib/browser/dialogs';
import { action, type PageFeature, type PaletteEntry } from '@/lib/browser/feature';
import { useServers } from '@/lib/browser/queries';
import { returnToServer } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import { attempt } from '@/lib/browser/toasts';
import { ConsentDialog, RemoveDialog } from './ConfirmDialogs';
import { ServerList } from './ServerList';
import { toggleWatch } from './WatchToggle';
import { AddBox, DemoOffer } from './Welcome';

const WhichServerDialog = lazy(() => import('./WhichServerDialog'));
const EditDialog = lazy(() => import('./EditDialog'));

function Overlays({ servers }: { servers: ServerView[] }): ReactNode {
  const { open } = useDialog();
  const server = open && 'server' in open ? servers.find(({ id }) => id === open.server) : undefined;
  switch (open?.kind) {
    case 'add':
      return (
        <Dialog title="Add a server" onClose={closeDialog}>
          <div className="space-y-4 overflow-auto p-4">
            <AddBox key={open.text} initial={open.text} name={open.name} />
            <DemoOffer />
          </div>
        </Dialog>
      );
    case 'edit':
      return server && <EditDialog key={server.id} server={server} />;
    case 'consent':
      return server && <ConsentDialog server={server} />;
    case 'remove':
      return server && <RemoveDialog server={server} onCancel={open.onCancel} />;
    case 'which-server':
      return <WhichServerDialog servers={servers} question={open.question} />;
    default:
      return null;
  }
}

function actionsOn(server: ServerView): PaletteEntry[] {
  const { id, name } = server;
  const connected = server.status === 'connected';
  return [
    ...action(`${connected ? 'Restart' : 'Connect'} ${name}`, () => connect(server)),
    ...action(`Disconnect ${name}`, connected && (() => attempt(act('servers/disconnect', { server: id })))),
    ...action(
      `${server.watch ? 'Stop watching' : 'Watch'} ${name}`,
      server.transport === 'stdio' && (() => toggleWatch(server)),
    ),
    ...action(`Edit ${name}`, () => openDialog({ kind: 'edit', server: id })),
    ...action(`Remove ${name}`, () => openDialog({ kind: 'remove', server: id })),
  ];
}

function usePalette(): PaletteEntry[] {
  const servers = useServers().data?.servers ?? [];
  const { server } = useScope();
  return [
    ...servers.map(({ id, name }) => ({ group: 'server', label: name, run: () => returnToServer(id) })),
    ...action('Add a server', () => openDialog({ kind: 'add' })),
    ...action('Connect to the demo server', () => attempt(connectDemo())),
    ...(server ? actionsOn(server) : []),
  ];
}

export const serversFeature: PageFeature = { SidebarSection: ServerList, Overlays, usePalette };
