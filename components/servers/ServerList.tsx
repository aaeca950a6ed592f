import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { moveFocus } from '@/components/ui/moveFocus';
import { SidebarHeading } from '@/components/ui/SidebarHeading';
import type { ServerView } from '@/lib/api/server';
import { openDialog } from '@/lib/browser/dialogs';
import { returnToServer, useFirstRouteKey } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import { ConnectionIcon } from './ConnectionIcon';

export function ServerList({ servers }: { servers: ServerView[] }): ReactNode {
  const { server } = useScope();
  const current = useFirstRouteKey(['suite', 'chat', 'diff']) ? undefined : server?.id;
  return (
    <>
      <SidebarHeading
        title="Servers"
        action={{ text: 'Add', label: 'Add a server', onClick: () => openDialog({ kind: 'add' }) }}
      />
      <nav aria-label="Servers" className="max-h-2/5 shrink-0 overflow-auto pb-2">
        {servers.length === 0 && <p className="px-3 text-muted">None yet</p>}
        {servers.map(({ id, name, status, disabled, pending }) => (
          <button
            key={id}
            type="button"
            aria-current={id === current}
            onClick={() => returnToServer(id)}
            onKeyDown={moveFocus}
            className="flex h-6 w-full items-center gap-2 px-3 text-left hover:bg-hover aria-[current=true]:bg-selected"
          >
            <ConnectionIcon status={status} />
            <span className="flex-1 truncate">{name}</span>
            {pending.length > 0 && (
              <Badge tone="warn" title="The server is waiting for your answer">
                needs you
              </Badge>
            )}
            {disabled && status === 'disconnected' && (
              <Badge title="Disabled in the config that it came from">disabled</Badge>
            )}
          </button>
        ))}
      </nav>
    </>
  );
}
