import { type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/Button';
import { Dialog } from '@/components/ui/Dialog';
import { Revealed } from '@/components/ui/Revealed';
import type { ServerView } from '@/lib/api/server';
import { agreeAndConnect } from '@/lib/browser/connect';
import { closeDialog, openDialog, type ServerQuestion } from '@/lib/browser/dialogs';
import { attempt } from '@/lib/browser/toasts';
import { targetOf } from '@/lib/config/describe';
import type { RecordingInfo } from '@/lib/recording/info';
import { ConfigSummary } from './ConfigSummary';
import { ConnectionIcon } from './ConnectionIcon';

function whyUnknown({ source, reach }: RecordingInfo, former: ServerView | undefined): string {
  if (source === 'import') return 'This recording was imported, so Loupe does not know its server.';
  if (former && reach) return `This was recorded from ${former.name}, whose settings have changed since.`;
  if (former) return `An earlier version of Loupe recorded this from ${former.name}, and did not keep its settings.`;
  return reach
    ? 'No server in the list has the settings that this was recorded with. Its folder, variables and headers count too.'
    : 'An earlier version of Loupe recorded this, and did not keep which server it was.';
}

/** Asks where a recorded frame is to go. No server is chosen beforehand, so a stray key or click sends nothing. */
export default function WhichServerDialog({
  servers,
  question,
}: {
  servers: ServerView[];
  question: ServerQuestion;
}): ReactNode {
  const { recording, verb, needsConnection, onChosen, onAdd } = question;
  const [id, setId] = useState<string>();
  const chosen = servers.find((server) => server.id === id);
  const former = servers.find(({ identity }) => identity.server === recording.server);
  const mustConnect = needsConnection && chosen !== undefined && chosen.status !== 'connected';

  function finish(work: () => Promise<unknown>): void {
    closeDialog();
    attempt(work());
  }

  return (
    <Dialog title="Which server?" onClose={closeDialog}>
      <div className="space-y-3 overflow-auto p-4">
        <p>
          <Revealed text={whyUnknown(recording, former)} />
        </p>
        {recording.target && (
          <p className="line-clamp-2 wrap-anywhere text-muted">
            Recorded from{' '}
            <span className="wire">
              <Revealed text={recording.target} />
            </span>
          </p>
        )}
        <div role="radiogroup" aria-label="Server" className="max-h-48 overflow-auto rounded border empty:hidden">
          {servers.map((server, index) => (
            <label key={server.id} className="flex h-7 items-center gap-2 px-2 hover:bg-hover">
              <input
                type="radio"
                name="server"
                data-autofocus={index === 0 || undefined}
                checked={server === chosen}
                onChange={() => setId(server.id)}
              />
              <ConnectionIcon status={server.status} />
              <span className="max-w-1/2 shrink-0 truncate">
                <Revealed text={server.name} />
              </span>
              <span className="wire truncate text-muted">
                <Revealed text={targetOf(server)} />
              </span>
            </label>
          ))}
        </div>
        {chosen && <ConfigSummary config={chosen} variables={chosen.variables} />}
        {chosen?.problem && (
          <p className="text-bad">
            <Revealed text={chosen.problem.message} />
          </p>
        )}
      </div>
      <footer className="flex shrink-0 gap-2 border-t p-3">
        <Button look="quiet" className="mr-auto" onClick={() => (onAdd ? finish(onAdd) : openDialog({ kind: 'add' }))}>
          {onAdd ? 'Add the recorded server' : 'Add a server'}
        </Button>
        {mustConnect && (
          <Button
            disabled={chosen.status === 'connecting'}
            onClick={() => attempt(agreeAndConnect(chosen.id, chosen.fingerprint))}
          >
            Connect
          </Button>
        )}
        <Button
          look="primary"
          disabled={!chosen || mustConnect}
          onClick={() => chosen && finish(() => onChosen(chosen))}
        >
          {verb}
        </Button>
      </footer>
    </Dialog>
  );
}
