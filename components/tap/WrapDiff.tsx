import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { Fragment, type ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { Revealed } from '@/components/ui/Revealed';
import { act } from '@/lib/browser/api';
import type { WrapPlan } from '@/lib/tap/wrap/api';
import { chosenSpans, type SpanChoice, SpanFields } from './SpanFields';

export interface ChosenEntry {
  path: string;
  server: string;
}

const Lines = ({ sign, tone, lines }: { sign: string; tone: string; lines: string[] }): ReactNode =>
  lines.map((line, index) => (
    <div key={index} className={`whitespace-pre-wrap px-2 ${tone}`}>
      {sign} <Revealed text={line} />
    </div>
  ));

interface WrapDiffProps {
  entry: ChosenEntry;
  spans: SpanChoice;
  onBack(): void;
  onWrapped(plan: WrapPlan): void;
}

/** What wrapping will write, and the button that writes it. */
export function WrapDiff({ entry, spans, onBack, onWrapped }: WrapDiffProps): ReactNode {
  const asked = { ...entry, spans: chosenSpans(spans) };
  // Only the user reloads the diff, so that it never changes under the button.
  const plan = useQuery({
    queryKey: ['wrap-plan', asked],
    queryFn: () => act('taps/plan', asked),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const wrap = useMutation({
    mutationFn: ({ seen, port }: WrapPlan) => act('taps/wrap', { ...asked, seen, port }),
    onSuccess: (_, shown) => onWrapped(shown),
  });
  const shown = plan.error ? undefined : plan.data;
  return (
    <>
      <p className="wrap-anywhere">
        Wrap{' '}
        <strong className="font-semibold">
          <Revealed text={entry.server} />
        </strong>{' '}
        in{' '}
        <span className="wire">
          <Revealed text={entry.path} />
        </span>
      </p>
      <SpanFields {...spans} />
      {shown ? (
        <>
          <section
            aria-label="Diff"
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
            tabIndex={0}
            className="wire wrap-anywhere min-h-0 overflow-auto rounded border"
          >
            {shown.hunks.map(({ line, removed, added }, index) => (
              <Fragment key={index}>
                <div className="bg-panel px-2 text-muted">Line {line}</div>
                <Lines sign="−" tone="bg-bad/10" lines={removed} />
                <Lines sign="+" tone="bg-ok/10" lines={added} />
              </Fragment>
            ))}
          </section>
          <p className="text-muted">
            {JSON.stringify(shown.hunks).includes('…') &&
              '… stands for text that is left out here, since it can hold a secret. '}
            Loupe keeps a backup, and Undo takes the tap out again.
          </p>
          {shown.notes.map((note) => (
            <Notice key={note} tone="warn">
              {note}
            </Notice>
          ))}
        </>
      ) : (
        <Loading error={plan.error} />
      )}
      {wrap.error && <Notice tone="bad">{wrap.error.message}</Notice>}
      <div className="flex justify-end gap-2">
        <Button autoFocus onClick={onBack}>
          Back
        </Button>
        {wrap.error ? (
          <Button key="again" onClick={() => void plan.refetch().then(wrap.reset)}>
            Show the diff again
          </Button>
        ) : (
          shown && (
            <Button
              look="primary"
              disabled={wrap.isPending || plan.isPlaceholderData}
              onClick={() => wrap.mutate(shown)}
            >
              Write the file
            </Button>
          )
        )}
      </div>
    </>
  );
}
