import { useMutation } from '@tanstack/react-query';
import { Copy, Ear } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/Button';
import { Dialog } from '@/components/ui/Dialog';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { Revealed } from '@/components/ui/Revealed';
import { Tabs } from '@/components/ui/Tabs';
import type { ServerView } from '@/lib/api/server';
import { usesOAuth } from '@/lib/auth/addresses';
import { act } from '@/lib/browser/api';
import { closeDialog, openDialog } from '@/lib/browser/dialogs';
import { useAction } from '@/lib/browser/queries';
import { copy } from '@/lib/browser/toasts';
import { isSameServer } from '@/lib/config/identity';
import { type HostEntry, SNIPPETS } from '@/lib/tap/snippet';
import type { TapSpans } from '@/lib/tap/spans';
import { HostConfigs } from './HostConfigs';
import { chosenSpans, type SpanChoice, SpanFields } from './SpanFields';

const WAYS = [
  { id: 'wrap', label: 'Wrap a host’s entry' },
  { id: 'new', label: 'Make a new entry' },
] as const;

function Snippet({ name, entry }: { name: string; entry: HostEntry }): ReactNode {
  const [layout, setLayout] = useState<string>(SNIPPETS[0].id);
  const text = (SNIPPETS.find(({ id }) => id === layout) ?? SNIPPETS[0]).write(name, entry);
  return (
    <>
      <p>
        Put this in the host’s config in place of the server’s entry, and restart the host. It then shows under Tapped.
      </p>
      <div className="flex min-h-0 flex-col rounded border">
        <div className="toolbar justify-between">
          <Tabs label="Host" tabs={SNIPPETS} value={layout} onChange={setLayout} />
          <Button look="quiet" icon={Copy} onClick={() => copy(text)}>
            Copy
          </Button>
        </div>
        <pre
          data-testid="snippet"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
          tabIndex={0}
          className="wire wrap-anywhere overflow-auto whitespace-pre-wrap bg-panel p-2"
        >
          <Revealed text={text} />
        </pre>
      </div>
      {text.includes('[masked:') && (
        <Notice tone="warn">Secrets are left out. Put each value in place of its [masked:…].</Notice>
      )}
    </>
  );
}

interface EntryProps {
  server: ServerView;
  spans: SpanChoice;
}

function OnStdio({ server, spans }: EntryProps): ReactNode {
  const { data, error } = useAction('taps/entry', { server: server.id, spans: chosenSpans(spans) });
  return (
    <>
      <SpanFields {...spans} />
      {data ? <Snippet name={server.name} entry={data} /> : <Loading error={error} />}
      <p className="wrap-anywhere text-muted">
        The entry sets no folder and adds no PATH, so the server gets the host’s own.
        {server.cwd && <Revealed text={` Loupe starts it in ${server.cwd}.`} />}
      </p>
    </>
  );
}

function OnPort({ server, spans }: EntryProps): ReactNode {
  const [port, setPort] = useState('');
  const [wantsSignIn, setWantsSignIn] = useState(false);
  const canLend = usesOAuth(server) && (server.signedIn || server.oauth?.grant === 'client_credentials');
  const start = useMutation({
    mutationFn: () =>
      act('taps/start', {
        server: server.id,
        port: Number(port),
        usesSignIn: canLend && wantsSignIn,
        spans: chosenSpans(spans),
      }),
  });
  const running = useAction('taps', {}).data?.taps.find(
    (tap) => tap.url && isSameServer(tap.identity, server.identity),
  );
  const url = running?.url ?? start.data?.url;
  const usesSignIn = running ? running.usesSignIn : canLend && wantsSignIn;
  const type = server.transport === 'auto' ? (/\/sse\/?$/.test(url ?? '') ? 'sse' : 'http') : server.transport;
  const headers = Object.keys(server.headers);
  if (url)
    return (
      <>
        <Snippet name={server.name} entry={{ type, url }} />
        {new URL(url).pathname !== new URL(server.url ?? url).pathname && (
          <p className="text-muted">
            The tap adds {usesSignIn ? 'Loupe’s sign-in' : 'this server’s headers, login or query'} for whoever has this
            URL, so keep it private. Start the tap on port {new URL(url).port} again, and the URL is the same.
          </p>
        )}
        {usesOAuth(server) && !usesSignIn && (
          <p className="text-muted">
            If the server needs OAuth, the host signs in through the tap, and the steps are recorded.
          </p>
        )}
      </>
    );
  return (
    <form
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        start.mutate();
      }}
    >
      <p className="wrap-anywhere">
        The tap listens on this machine and passes everything to{' '}
        <span className="wire">
          <Revealed text={server.url ?? ''} />
        </span>
        {headers.length > 0 && `, adding ${headers.join(', ')}`}. It outlives Loupe, so that the host never loses its
        server; stop it in the sidebar.
      </p>
      <SpanFields {...spans} />
      {canLend && (
        <label className="flex items-center gap-2">
          <input type="checkbox" checked={wantsSignIn} onChange={({ target }) => setWantsSignIn(target.checked)} />
          Use Loupe’s sign-in, so that the host acts as you and needs none of its own
        </label>
      )}
      <div className="flex items-center gap-2">
        <label className="flex items-center gap-2">
          Port
          <input
            type="number"
            min={1}
            max={65535}
            placeholder="any free one"
            className="field w-32"
            value={port}
            onChange={({ target }) => setPort(target.value)}
          />
        </label>
        <Button type="submit" look="primary" icon={Ear} disabled={start.isPending}>
          Start the tap
        </Button>
      </div>
      {start.error && <Notice tone="bad">{start.error.message}</Notice>}
    </form>
  );
}

export default function TapDialog({ servers, initial }: { servers: ServerView[]; initial?: ServerView }): ReactNode {
  const [chosen, choose] = useState(initial?.id);
  const [way, setWay] = useState<(typeof WAYS)[number]['id']>('wrap');
  const [typed, onChange] = useState<TapSpans>({ url: '' });
  const spans = { typed, onChange };
  const server = servers.find(({ id }) => id === chosen) ?? servers[0];
  return (
    <Dialog title="Tap a host" width="w-180" onClose={closeDialog}>
      <div className="flex min-h-0 flex-col gap-3 p-4">
        <p className="text-muted">
          A tap stands between a host, such as Claude Desktop, Cursor or your own agent, and its server. It records what
          passes, whether or not Loupe is open.
        </p>
        <div className="flex shrink-0 border-b">
          <Tabs label="How to tap" tabs={WAYS} value={way} onChange={setWay} />
        </div>
        {way === 'wrap' ? (
          <HostConfigs spans={spans} />
        ) : server ? (
          <>
            <label className="flex items-center gap-2">
              Server
              <select className="field" value={server.id} onChange={({ target }) => choose(target.value)}>
                {servers.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </select>
            </label>
            {server.url ? (
              <OnPort key={server.id + server.identity.reach} server={server} spans={spans} />
            ) : (
              <OnStdio key={server.id} server={server} spans={spans} />
            )}
          </>
        ) : (
          <p>
            <button type="button" className="link" onClick={() => openDialog({ kind: 'add' })}>
              Add the server
            </button>{' '}
            to get an entry for the host’s config. Or put <code className="wire">mcp-loupe tap --</code> before its
            command there.
          </p>
        )}
      </div>
    </Dialog>
  );
}
