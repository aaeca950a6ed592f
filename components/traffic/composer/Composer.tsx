import { Send } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { JsonEditor } from '@/components/editor/JsonEditor';
import { Button } from '@/components/ui/Button';
import { Dialog } from '@/components/ui/Dialog';
import { DraftNotice } from '@/components/ui/DraftNotice';
import { Empty } from '@/components/ui/Empty';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { Tabs } from '@/components/ui/Tabs';
import type { ServerView } from '@/lib/api/server';
import { act } from '@/lib/browser/api';
import { setDraft, useDraft } from '@/lib/browser/drafts';
import { useServers } from '@/lib/browser/queries';
import {
  bytesOf,
  type Composition,
  convert,
  readHeaders,
  replacing,
  toBase64,
  withId,
} from '@/lib/traffic/composition';
import { type Template, templatesOf } from '@/lib/traffic/templates';
import type { RowRef } from '@/lib/views/traffic';
import { composerKey, freshId, fromTemplate } from './draft';
import { Reply } from './Reply';

const BLANK: Composition = { notation: 'json', text: '', headers: '' };
const NOTATIONS = [
  { id: 'json', label: 'JSON' },
  { id: 'text', label: 'Text' },
  { id: 'hex', label: 'Hex' },
] as const;
const HINTS = { json: 'Sent on one line', text: 'Sent as typed, valid or not', hex: 'Sent byte for byte' };
const AREA = 'wire resize-none p-2 outline-0 placeholder:text-muted/80';

function Editor({ server, draft }: { server: ServerView; draft: Composition }): ReactNode {
  const [error, setError] = useState<string>();
  const [sent, setSent] = useState<RowRef>();
  const [sending, setSending] = useState(false);
  const latest = useRef(draft);
  latest.current = draft;
  const connected = server.status === 'connected';
  const isHttp = /^http/i.test(server.url ?? '');
  const templates = connected && server.revision ? templatesOf(server.revision) : [];
  const change = (part: Partial<Composition>): void => setDraft(composerKey(server.id), { ...latest.current, ...part });

  function run(work: () => void | Promise<void>): void {
    setError(undefined);
    new Promise((done) => done(work())).catch((failure: Error) => setError(failure.message));
  }

  async function renewId(): Promise<void> {
    if (latest.current.keepId) return;
    const id = await freshId(server.id);
    change({ text: withId(latest.current.text, id) });
  }

  async function apply(template: Template | undefined): Promise<void> {
    if (!template) return;
    const written = await fromTemplate(server.id, template);
    change(replacing(latest.current, written));
  }

  async function send(): Promise<void> {
    if (sending) return;
    if (!connected || !server.recording) throw new Error('Nothing was sent. The server is not connected.');
    const headers = isHttp ? readHeaders(draft.headers) : {};
    const base64 = toBase64(bytesOf(draft));
    setSending(true);
    try {
      const { seq } = await act('calls/compose', { server: server.id, base64, headers });
      setSent({ recording: server.recording, seq });
      // The message may have ended the connection, in which case no fresh id can be had.
      await renewId().catch(() => {});
    } finally {
      setSending(false);
    }
  }

  // On opening, renew a saved draft's id, since it may have been used in the meantime.
  const begin = useEffectEvent(() => connected && run(() => (draft.text ? renewId() : apply(templates[0]))));
  useEffect(() => void begin(), []);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    run(send);
  }

  return (
    <div className="flex h-[62vh] min-h-0" onKeyDownCapture={onKeyDown}>
      <div className="flex w-1/2 flex-col border-r">
        <div className="toolbar">
          <Tabs
            label="Notation"
            tabs={NOTATIONS}
            value={draft.notation}
            onChange={(to) => run(() => void (to !== draft.notation && change(convert(draft, to))))}
          />
          <span className="flex-1 truncate text-muted text-xs">{HINTS[draft.notation]}</span>
          {draft.replaced && (
            <button
              type="button"
              className="link"
              title="Bring back what was here before"
              onClick={() => change({ ...draft.replaced, replaced: undefined })}
            >
              Undo
            </button>
          )}
          <select
            aria-label="Template"
            className="field w-28"
            value=""
            disabled={!connected}
            onChange={({ target: { value } }) => run(() => apply(templates.find(({ method }) => method === value)))}
          >
            <option value="">Template…</option>
            {templates.map(({ method }) => (
              <option key={method}>{method}</option>
            ))}
          </select>
        </div>
        {draft.notation === 'json' ? (
          <div className="min-h-0 flex-1">
            <JsonEditor label="Message" value={draft.text} onChange={(text) => change({ text })} />
          </div>
        ) : (
          <textarea
            aria-label="Message"
            spellCheck={false}
            className={`${AREA} flex-1 ${draft.notation === 'text' ? 'break-all' : ''}`}
            value={draft.text}
            onChange={({ target }) => change({ text: target.value })}
          />
        )}
        {isHttp && (
          <textarea
            aria-label="Headers"
            placeholder={"Headers, as Name: value, one a line.\nThey add to Loupe's own, or replace them."}
            spellCheck={false}
            rows={3}
            className={`${AREA} shrink-0 border-t`}
            value={draft.headers}
            onChange={({ target }) => change({ headers: target.value })}
          />
        )}
        <DraftNotice storedAs={composerKey(server.id)} />
        {error && (
          <Notice tone="bad" className="m-2">
            {error}
          </Notice>
        )}
        <div className="flex shrink-0 items-center gap-3 border-t p-2">
          <Button
            look="primary"
            icon={Send}
            title="Ctrl/⌘+Enter"
            data-autofocus
            disabled={!connected}
            onClick={() => run(send)}
          >
            Send
          </Button>
          {connected ? (
            <label title="On opening, and after each send" className="flex items-center gap-1.5 text-muted">
              <input type="checkbox" checked={!draft.keepId} onChange={() => change({ keepId: !draft.keepId })} />
              Renew the request's id
            </label>
          ) : (
            <span className="text-warn">{server.name} is not connected.</span>
          )}
        </div>
      </div>
      <div className="flex w-1/2 flex-col">
        {sent ? (
          <Reply key={sent.seq} sent={sent} />
        ) : (
          <Empty title="Nothing sent yet">What comes back shows here.</Empty>
        )}
      </div>
    </div>
  );
}

/** Sends any bytes to a server. */
export default function Composer({ serverId, onClose }: { serverId: string; onClose(): void }): ReactNode {
  const server = useServers().data?.servers.find(({ id }) => id === serverId);
  const { loaded, draft = BLANK } = useDraft<Composition>(composerKey(serverId));
  return (
    <Dialog title={`Compose a message to ${server?.name ?? 'the server'}`} width="w-260" onClose={onClose}>
      {server && loaded ? <Editor server={server} draft={draft} /> : <Loading />}
    </Dialog>
  );
}
