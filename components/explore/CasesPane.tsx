import { useMutation } from '@tanstack/react-query';
import { FlaskConical } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Button } from '@/components/ui/Button';
import { Empty } from '@/components/ui/Empty';
import { Loading } from '@/components/ui/Loading';
import { act } from '@/lib/browser/api';
import { queryClient, useAction } from '@/lib/browser/queries';
import { formArguments } from '@/lib/catalog/form-call';
import { MAX_SEED } from '@/lib/explore/limits';
import { CaseList } from './CaseList';
import { NumberField } from './NumberField';
import type { PaneProps } from './paneProps';
import { isUnderWay } from './RunProgress';

/** Boundary cases for one tool. Generating them calls nothing. */
export default function CasesPane(props: PaneProps): ReactNode {
  const { server, item: tool, exercise, draft } = props;
  const subject = { server: server.id, tool };
  const stored = useAction('explore/cases', subject);
  const state = useAction('explore/results', subject).data;
  const plan = stored.data?.plan;
  const [typedSeed, setSeed] = useState<string>();
  const seed = typedSeed ?? String(plan?.seed ?? 1);
  const connected = server.status === 'connected';
  const { mutate, error, isPending, isIdle } = useMutation({
    async mutationFn() {
      const given = formArguments(exercise, draft.arguments);
      if (given === undefined) throw new Error('The cases start from the form, which does not hold valid JSON.');
      return act('explore/generate', { ...subject, seed: Number(seed), arguments: given });
    },
    onSuccess: (made) => queryClient.setQueryData(['action', 'explore/cases', subject], { plan: made }),
  });
  const isFirst = connected && isIdle && stored.isSuccess && !plan;
  useEffect(() => {
    if (isFirst) mutate();
  }, [isFirst, mutate]);

  return (
    <section aria-label="Explore" className="flex min-h-0 flex-1 flex-col">
      <form
        className="toolbar pl-3"
        onSubmit={(event) => {
          event.preventDefault();
          mutate();
        }}
      >
        <NumberField
          label="Seed"
          min={0}
          max={MAX_SEED}
          value={seed}
          onChange={({ target }) => setSeed(target.value)}
        />
        <Button
          type="submit"
          title="Each case changes one field of what the form holds"
          disabled={!connected || isPending || isUnderWay(state?.progress)}
        >
          Generate from the form
        </Button>
      </form>
      {error && <Loading error={error} />}
      {plan ? (
        <CaseList key={plan.id} plan={plan} state={state?.plan === plan.id ? state : undefined} {...props} />
      ) : connected ? (
        !error && <Loading error={stored.error} label="Generating cases…" />
      ) : (
        <Empty icon={FlaskConical} title="No cases yet">
          Connect, to generate boundary cases from this tool's schema.
        </Empty>
      )}
    </section>
  );
}
