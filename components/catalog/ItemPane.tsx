import { memo, type ReactNode, useCallback, useMemo } from 'react';
import { BesideForm } from '@/components/explore/BesideForm';
import { useRunner } from '@/components/result/useRuns';
import { Loading } from '@/components/ui/Loading';
import { restorePanes } from '@/components/ui/Pane';
import { Split } from '@/components/ui/Split';
import { act } from '@/lib/browser/api';
import { type CallDraft, draftKey, useDraft } from '@/lib/browser/drafts';
import { useScope } from '@/lib/browser/scope';
import type { Entry } from '@/lib/catalog/entries';
import { exerciseOf } from '@/lib/catalog/exercise';
import type { Summary } from '@/lib/views/overview';
import { useDefinition } from './Definition';
import { ItemForm } from './ItemForm';
import { ItemResult } from './ItemResult';

/** Memoised, so that news of the recording does not re-render the form. */
const Form = memo(ItemForm);
const NO_DRAFT: CallDraft = {};

/** One tool, prompt or resource: its form, and beside it the result, or the Explore and Repeat panes. */
export function ItemPane({
  recording,
  entry,
  summary,
}: {
  recording: string;
  entry: Entry;
  summary: Summary;
}): ReactNode {
  const { server } = useScope();
  const { kind, key, place } = entry;
  const { definition, error: loadError } = useDefinition(recording, place);
  const exercise = useMemo(() => exerciseOf(kind, key, definition), [kind, key, definition]);
  const storedAs = draftKey(server?.id ?? recording, kind, key);
  const { loaded, draft = NO_DRAFT } = useDraft<CallDraft>(storedAs);
  const runner = useRunner(recording, exercise);
  const serverId = server?.id ?? '';
  const send = useCallback(
    (params: string): void => {
      restorePanes('result');
      runner.start((runs) =>
        act('calls/start', { server: serverId, method: exercise.method, params, item: key, runs }),
      );
    },
    [runner, serverId, exercise.method, key],
  );
  const ready = loaded && (!place || definition);
  const result = (
    <ItemResult runner={runner} exercise={exercise} item={key} storedAs={storedAs} draft={ready ? draft : undefined} />
  );

  return (
    <Split
      id="item"
      stacks
      panes={[
        { size: '49%', min: 220, name: 'form' },
        { min: 220, name: 'result' },
      ]}
    >
      {ready ? (
        <Form
          entry={entry}
          definition={definition}
          exercise={exercise}
          summary={summary}
          storedAs={storedAs}
          draft={draft}
          onSend={send}
        />
      ) : (
        <Loading error={loadError} />
      )}
      {server ? (
        <BesideForm server={server} exercise={exercise} item={key} draft={draft} ready={Boolean(ready)}>
          {result}
        </BesideForm>
      ) : (
        result
      )}
    </Split>
  );
}
