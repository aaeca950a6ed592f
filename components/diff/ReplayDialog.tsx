import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { ConfigSummary } from '@/components/servers/ConfigSummary';
import { Button } from '@/components/ui/Button';
import { Dialog } from '@/components/ui/Dialog';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { Revealed } from '@/components/ui/Revealed';
import type { ServerView } from '@/lib/api/server';
import { formatCount, plural } from '@/lib/base/format';
import { act, fetchView } from '@/lib/browser/api';
import { useView } from '@/lib/browser/queries';
import { serverOf } from '@/lib/browser/server-of';
import { argumentsText } from '@/lib/diff/describe';
import type { PlannedCall, ReplayPlan } from '@/lib/diff/plan';
import { titleOf } from '@/lib/diff/recorded-calls';
import { offerReplay, showDiff } from './show';

const PAGE = 200;

const close = (): void => offerReplay(undefined);

interface CallListProps {
  calls: PlannedCall[];
  skipped: Set<number>;
  onChange(skipped: Set<number>): void;
}

function CallList({ calls, skipped, onChange }: CallListProps): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const toggle = (frame: number, on: boolean): void =>
    onChange(new Set(on ? [...skipped].filter((other) => other !== frame) : [...skipped, frame]));
  return (
    <fieldset aria-label="Calls" className="min-w-0 overflow-hidden rounded border">
      <label className="flex h-6 items-center gap-2 border-b bg-panel px-2">
        <input
          type="checkbox"
          checked={skipped.size === 0}
          onChange={({ target }) => onChange(new Set(target.checked ? [] : calls.map(({ frame }) => frame)))}
        />
        {formatCount(calls.length - skipped.size)} of {plural(calls.length, 'call')}
      </label>
      <div className="max-h-52 overflow-auto">
        {calls.slice(0, shown).map((call) => (
          <label key={call.frame} className="wire flex items-start gap-2 px-2 py-1 hover:bg-hover">
            <input
              type="checkbox"
              className="mt-0.5"
              checked={!skipped.has(call.frame)}
              onChange={({ target }) => toggle(call.frame, target.checked)}
            />
            <span className="wrap-anywhere max-h-20 min-w-0 flex-1 overflow-auto">
              <Revealed text={titleOf(call)} />{' '}
              <span className="text-muted">
                <Revealed text={argumentsText(call.params)} />
              </span>
              {call.replies.map(({ method, result = 'a refusal' }, index) => (
                <span key={index} className="block text-muted">
                  <Revealed text={`answers ${method} with ${result}`} />
                </span>
              ))}
            </span>
          </label>
        ))}
        {calls.length > shown && (
          <Button className="m-1" onClick={() => setShown(shown + PAGE)}>
            Show more of {formatCount(calls.length)}
          </Button>
        )}
      </div>
    </fieldset>
  );
}

interface ConsentProps {
  recording: string;
  plan: ReplayPlan;
  servers: ServerView[];
  own?: ServerView;
}

function Consent({ recording, plan, servers, own }: ConsentProps): ReactNode {
  // The settings are kept as they were shown, so that an edit in another tab is not agreed to unseen.
  const [server, setServer] = useState(own ?? (servers.length === 1 ? servers[0] : undefined));
  const [skipped, setSkipped] = useState(new Set<number>());
  const { calls, leftOut, notes } = plan;
  const agreed = calls.map(({ frame }) => frame).filter((frame) => !skipped.has(frame));
  const start = useMutation({
    mutationFn: ({ id, fingerprint }: ServerView) =>
      act('replay/start', { recording, server: id, approve: fingerprint, agreed }),
    onSuccess(made) {
      close();
      showDiff(recording, made.recording);
    },
  });
  return (
    <>
      <div className="space-y-3 overflow-auto p-4">
        <label className="flex items-center gap-2">
          <span className="w-24 shrink-0 text-muted">Server</span>
          <select
            className="field flex-1"
            value={server?.id ?? ''}
            onChange={({ target }) => setServer(servers.find(({ id }) => id === target.value))}
          >
            {!server && <option value="">{servers.length > 0 ? 'Choose a server' : 'Add a server first'}</option>}
            {servers.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        </label>
        {server && <ConfigSummary config={server} variables={server.variables} />}
        <p>
          {calls.length > 0
            ? 'Loupe connects anew as the recorded client, and sends these with the ids that the server then issues. They may change or delete data, whatever a tool says of itself.'
            : 'The recording has no calls. Loupe connects anew as the recorded client, and compares the lists.'}
        </p>
        {calls.length > 0 && <CallList calls={calls} skipped={skipped} onChange={setSkipped} />}
        {[...notes, ...new Set(leftOut.map(({ title, reason }) => `${title} is left out. ${reason}`))]
          .slice(0, 10)
          .map((note) => (
            <p key={note} className="wrap-anywhere text-muted">
              <Revealed text={note} />
            </p>
          ))}
        {start.error && <Notice tone="bad">{start.error.message}</Notice>}
      </div>
      <footer className="flex justify-end gap-2 border-t p-3">
        <Button onClick={close}>Cancel</Button>
        <Button
          look={agreed.length > 0 ? 'danger' : 'primary'}
          disabled={!server || start.isPending}
          onClick={() => server && start.mutate(server)}
        >
          {agreed.length > 0 ? `Send ${plural(agreed.length, 'call')}` : 'Compare the lists'}
        </Button>
      </footer>
    </>
  );
}

export default function ReplayDialog({ recording, servers }: { recording: string; servers: ServerView[] }): ReactNode {
  // The calls are fetched once, so that the list does not grow under the pointer while a tap goes on recording.
  const plan = useQuery({
    queryKey: ['replay-plan', recording],
    queryFn: () => fetchView('compare/plan', { recording }),
    gcTime: 0,
  });
  const stored = useView('recordings', { ids: [recording] });
  const info = stored.data?.recordings[0];
  return (
    <Dialog title="Replay this recording?" onClose={close}>
      {plan.data && stored.data ? (
        <Consent recording={recording} plan={plan.data} servers={servers} own={serverOf(servers, recording, info)} />
      ) : (
        <Loading error={plan.error ?? stored.error} />
      )}
    </Dialog>
  );
}
