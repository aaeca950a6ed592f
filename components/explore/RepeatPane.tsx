import { Repeat } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/Button';
import { Empty } from '@/components/ui/Empty';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { Revealed } from '@/components/ui/Revealed';
import type { ActionInput } from '@/lib/api/actions';
import { act } from '@/lib/browser/api';
import { useAction } from '@/lib/browser/queries';
import { attempt } from '@/lib/browser/toasts';
import { formParams } from '@/lib/catalog/form-call';
import { needsConsent } from '@/lib/explore/consent';
import { MAX_CONCURRENCY, MAX_REPEATS } from '@/lib/explore/limits';
import { ConsentDialog } from './ConsentDialog';
import { LatencyReport } from './LatencyReport';
import { NumberField } from './NumberField';
import type { PaneProps } from './paneProps';
import { isUnderWay, RunProgress } from './RunProgress';

const SHOWN_CHARS = 300;

/** Sends what the form holds many times, and shows how long that took and how often it failed. */
export default function RepeatPane({ server, item, exercise, draft }: PaneProps): ReactNode {
  const subject = { server: server.id, method: exercise.method, item } as ActionInput<'repeat/results'>;
  const { data, error } = useAction('repeat/results', subject);
  const run = data?.run;
  const [typed, setTyped] = useState<{ count?: string; concurrency?: string }>({});
  const { count = String(run?.progress.total ?? 100), concurrency = String(run?.concurrency ?? 1) } = typed;
  const [asking, setAsking] = useState(false);
  const params = formParams(exercise, draft);
  const numbers = { count: Number(count), concurrency: Number(concurrency) };
  const start = (agreed: boolean): void =>
    attempt(act('repeat/start', { ...subject, ...numbers, params: params ?? '', agreed }));

  return (
    <section aria-label="Repeat" className="flex min-h-0 flex-1 flex-col">
      {run && <RunProgress progress={run.progress} onStop={() => attempt(act('repeat/stop', { server: server.id }))} />}
      <div className="min-h-0 flex-1 overflow-auto">
        {run ? (
          <>
            {run.params !== params && (
              <Notice tone="warn" className="m-2">
                <p>The form has changed since. These figures were measured with:</p>
                <p className="wire line-clamp-3">
                  <Revealed text={run.params.slice(0, SHOWN_CHARS)} />
                </p>
              </Notice>
            )}
            <LatencyReport run={run} />
          </>
        ) : data ? (
          <Empty icon={Repeat} title="Not repeated yet">
            Send what the form holds many times, to see its latency and error rate.
          </Empty>
        ) : (
          <Loading error={error} />
        )}
      </div>
      <output aria-label="Params" className="wire shrink-0 truncate border-t bg-panel px-3 py-1 text-muted">
        <Revealed text={params?.slice(0, SHOWN_CHARS) ?? 'The form does not hold valid JSON.'} />
      </output>
      <form
        className="flex shrink-0 flex-wrap items-center gap-x-2 gap-y-1.5 border-t px-2 py-1.5"
        onSubmit={(event) => {
          event.preventDefault();
          if (needsConsent(exercise.method)) setAsking(true);
          else start(false);
        }}
      >
        <Button
          type="submit"
          look="primary"
          icon={Repeat}
          disabled={server.status !== 'connected' || params === undefined || isUnderWay(run?.progress)}
        >
          Start
        </Button>
        <NumberField
          label="Calls"
          className="w-18"
          min={1}
          max={MAX_REPEATS}
          value={count}
          onChange={({ target }) => setTyped({ ...typed, count: target.value })}
        />
        <NumberField
          label="At a time"
          className="w-13"
          min={1}
          max={MAX_CONCURRENCY}
          value={concurrency}
          onChange={({ target }) => setTyped({ ...typed, concurrency: target.value })}
        />
      </form>
      {asking && (
        <ConsentDialog
          tool={item}
          server={server}
          calls={numbers.count}
          onAgree={() => start(true)}
          onClose={() => setAsking(false)}
        />
      )}
    </section>
  );
}
