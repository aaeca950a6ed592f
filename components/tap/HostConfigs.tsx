import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { Revealed } from '@/components/ui/Revealed';
import { act } from '@/lib/browser/api';
import { useAction } from '@/lib/browser/queries';
import type { EntryView } from '@/lib/tap/wrap/api';
import type { SpanChoice } from './SpanFields';
import { type ChosenEntry, WrapDiff } from './WrapDiff';

interface RowProps {
  entry: EntryView;
  isBusy: boolean;
  onWrap(): void;
  onChange(action: 'taps/unwrap' | 'taps/resume'): void;
}

function Row({ entry, isBusy, onWrap, onChange }: RowProps): ReactNode {
  const { label, project, target, isWrapped, backup, port, obstacle } = entry;
  const taps = useAction('taps', {}).data?.taps;
  const isStopped = port !== undefined && taps?.every(({ url }) => !url || Number(new URL(url).port) !== port);
  return (
    <li aria-label={label} className="px-2 py-1">
      <div className="flex min-h-6 items-center gap-2">
        <span className="max-w-48 shrink-0 truncate font-medium">
          <Revealed text={label} />
        </span>
        {isWrapped && <Badge tone={isStopped ? 'warn' : 'ok'}>{isStopped ? 'tap not running' : 'wrapped'}</Badge>}
        <span className="wire min-w-0 flex-1 truncate text-muted" title={target}>
          <Revealed text={target} />
        </span>
        {isStopped && (
          <Button disabled={isBusy} onClick={() => onChange('taps/resume')}>
            Start its tap
          </Button>
        )}
        {isWrapped ? (
          <Button key="undo" disabled={isBusy} onClick={() => onChange('taps/unwrap')}>
            Undo
          </Button>
        ) : (
          !obstacle && <Button onClick={onWrap}>Wrap…</Button>
        )}
      </div>
      {[project && `In ${project}`, obstacle, backup && `Backup: ${backup}`].map(
        (text) =>
          text && (
            <p key={text} className="wrap-anywhere text-muted text-xs">
              <Revealed text={text} />
            </p>
          ),
      )}
    </li>
  );
}

/** The servers in the hosts' own config files, each of which can be wrapped in a tap and unwrapped. */
export function HostConfigs({ spans }: { spans: SpanChoice }): ReactNode {
  const [typed, setTyped] = useState('');
  const [named, setNamed] = useState<string>();
  const [chosen, choose] = useState<ChosenEntry>();
  const [done, setDone] = useState<string>();
  const { data, error, refetch } = useAction('taps/configs', { path: named });
  const change = useMutation({
    mutationFn: ({ action, ...entry }: ChosenEntry & { action: 'taps/unwrap' | 'taps/resume' }) => act(action, entry),
    onMutate: () => setDone(undefined),
    onSuccess: (_, { action, server }) =>
      setDone(action === 'taps/unwrap' ? `${server} is no longer wrapped. Restart the host.` : undefined),
  });
  function show(entry: ChosenEntry | undefined, news?: string): void {
    change.reset();
    choose(entry);
    setDone(news);
    if (!entry) void refetch();
  }
  if (chosen)
    return (
      <WrapDiff
        entry={chosen}
        spans={spans}
        onBack={() => show(undefined)}
        onWrapped={({ host = 'the host' }) =>
          show(undefined, `${chosen.server} is wrapped. Restart ${host}, and it shows under Tapped hosts.`)
        }
      />
    );
  return (
    <>
      {data && !error ? (
        <div className="min-h-0 space-y-3 overflow-auto">
          {data.configs.length === 0 && <p>No host’s config with a server is in the usual places.</p>}
          {data.configs.map(({ path, host, entries, problem }) => (
            <section key={path} aria-label={path} className="rounded border">
              <h3 className="wrap-anywhere border-b bg-panel px-2 py-1">
                <span className="font-semibold">{host}</span>{' '}
                <span className="wire text-muted">
                  <Revealed text={path} />
                </span>
              </h3>
              {problem && (
                <p className="wrap-anywhere p-2 text-bad">
                  <Revealed text={problem} />
                </p>
              )}
              <ul className="divide-y">
                {entries.map((entry) => (
                  <Row
                    key={entry.label}
                    entry={entry}
                    isBusy={change.isPending}
                    onWrap={() => show({ path, server: entry.label })}
                    onChange={(action) => change.mutate({ action, path, server: entry.label })}
                  />
                ))}
              </ul>
            </section>
          ))}
        </div>
      ) : (
        <Loading error={error} />
      )}
      {done && (
        <p role="status" className="text-ok">
          <Revealed text={done} />
        </p>
      )}
      {change.error && <Notice tone="bad">{change.error.message}</Notice>}
      <form
        className="flex items-center gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          const path = typed.trim().replace(/^"(.*)"$/, '$1') || undefined;
          if (path === named) void refetch();
          setNamed(path);
          setDone(undefined);
        }}
      >
        <label className="flex flex-1 items-center gap-2 whitespace-nowrap">
          Another file
          <input
            data-autofocus
            className="field wire min-w-0 flex-1"
            placeholder="~/project/.mcp.json"
            value={typed}
            onChange={({ target }) => {
              setTyped(target.value);
              if (!target.value) setNamed(undefined);
            }}
          />
        </label>
        <Button type="submit">Open</Button>
      </form>
    </>
  );
}
