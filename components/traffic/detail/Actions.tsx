import { ListPlus, RotateCw, Terminal } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { Button } from '@/components/ui/Button';
import { Menu, type MenuEntry } from '@/components/ui/Menu';
import type { ServerView } from '@/lib/api/server';
import { act, fetchView } from '@/lib/browser/api';
import { openDialog } from '@/lib/browser/dialogs';
import { draftKey } from '@/lib/browser/drafts';
import { restoreRun } from '@/lib/browser/open-in-form';
import { ownConnection } from '@/lib/browser/own-connection';
import { useRecordingInfo, useServers } from '@/lib/browser/queries';
import { showFrame, showSubject } from '@/lib/browser/route';
import { saveToSuite } from '@/lib/browser/save-to-suite';
import { serverOf } from '@/lib/browser/server-of';
import { attempt } from '@/lib/browser/toasts';
import { kindUsedBy } from '@/lib/protocol/lists';
import { methodOf } from '@/lib/protocol/methods';
import { requestHeadOf } from '@/lib/traffic/exchange';
import { rowKey } from '@/lib/traffic/row-key';
import type { DetailView, FrameView } from '@/lib/views/detail';
import type { RowRef } from '@/lib/views/traffic';

const CopyAs = lazy(() => import('./CopyAs'));

async function resend(server: ServerView, row: RowRef): Promise<void> {
  const { seq } = await act('calls/resend', { server: server.id, ...row });
  if (!server.recording) return;
  if (server.recording !== row.recording) showSubject({ server: server.id });
  showFrame(server.recording, seq);
}

async function openInForm(server: ServerView, row: RowRef, tab: string): Promise<void> {
  const call = await fetchView('call', row);
  const item = call.subject ?? '';
  if (methodOf(call.method)?.params?.arguments) await restoreRun(draftKey(server.id, tab, item), call);
  showSubject({ server: server.id, tab, item });
}

interface ActionsProps {
  detail: DetailView;
  /** The frame that went to the server, or else the selected one. */
  sent: FrameView;
  /** More items for the menu. */
  more: MenuEntry[];
  onCompose(server: string): void;
}

/** A message's toolbar. One that was sent to the server can be sent again, edited, saved, or copied as a command. */
export function Actions({ detail, sent, more, onCompose }: ActionsProps): ReactNode {
  const { recording, kind, label, subject } = sent.row;
  const row = { recording, seq: sent.seq };
  const info = useRecordingInfo(recording);
  const server = serverOf(useServers().data?.servers ?? [], recording, info);
  const [copying, setCopying] = useState(false);
  const isOffline = server !== undefined && server.status !== 'connected';
  const needsServer = isOffline ? { disabled: true, title: `Connect ${server.name} to send this again` } : {};
  const head = sent.head ?? requestHeadOf(detail, sent.seq);
  const isSent = sent.direction === 'out';
  const isRequest = isSent && kind === 'request';
  const tab = isRequest && subject !== undefined ? kindUsedBy(label) : undefined;

  async function edit(to: ServerView): Promise<void> {
    await (await import('../composer/draft')).prefill(to, row, head);
    onCompose(to.id);
  }

  function send(verb: string, onChosen: (to: ServerView) => Promise<void>): void {
    if (server) attempt(onChosen(server));
    else if (info)
      openDialog({ kind: 'which-server', question: { recording: info, verb, needsConnection: true, onChosen } });
  }

  /** A tapped host's call opens on a connection of Loupe's own. A running tap knows all of its server's settings. */
  function open(tab: string): void {
    const onChosen = (to: ServerView): Promise<void> => openInForm(to, row, tab);
    const onOwn = info?.source === 'tap' ? async () => onChosen(await ownConnection(recording)) : undefined;
    if (onOwn && (server || info?.live)) attempt(onOwn());
    else if (server) attempt(onChosen(server));
    else if (info)
      openDialog({
        kind: 'which-server',
        question: { recording: info, verb: 'Open in form', needsConnection: true, onChosen, onAdd: onOwn },
      });
  }

  return (
    <div className="toolbar gap-x-1 px-1.5 py-0.5 text-xs">
      {isRequest && (
        <Button icon={RotateCw} onClick={() => send('Resend', (to) => resend(to, row))} {...needsServer}>
          Resend
        </Button>
      )}
      {isSent && sent.channel === 'rpc' && (
        <Button look="quiet" onClick={() => send('Open in the composer', edit)} {...needsServer}>
          Edit and resend
        </Button>
      )}
      {tab && (
        <Button look="quiet" onClick={() => open(tab)}>
          Open in form
        </Button>
      )}
      <span className="flex-1" />
      <Menu
        label="More for this message"
        items={[
          isRequest &&
            detail.call && {
              label: 'Save to a suite',
              icon: ListPlus,
              onSelect: () => saveToSuite({ server: server?.id, ...row }),
            },
          isSent &&
            (isRequest || head) && { label: 'Copy as a command', icon: Terminal, onSelect: () => setCopying(true) },
          ...more,
        ]}
      />
      <Suspense>
        {copying && (
          <CopyAs
            key={rowKey(row)}
            frame={sent}
            head={head}
            server={server ?? info?.target ?? ''}
            onClose={() => setCopying(false)}
          />
        )}
      </Suspense>
    </div>
  );
}
