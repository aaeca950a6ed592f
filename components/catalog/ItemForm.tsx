import { Bell, BellOff } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { JsonEditor } from '@/components/editor/JsonEditor';
import { FormScope } from '@/components/form/FormScope';
import { FormView } from '@/components/form/FormView';
import { JsonView } from '@/components/form/JsonView';
import { RunBar } from '@/components/form/RunBar';
import { type Suggest, useSchemaForm } from '@/components/form/useSchemaForm';
import { Button } from '@/components/ui/Button';
import { DraftNotice } from '@/components/ui/DraftNotice';
import { Notice } from '@/components/ui/Notice';
import { FillButton } from '@/components/ui/Pane';
import { Revealed } from '@/components/ui/Revealed';
import { type Tab, Tabs } from '@/components/ui/Tabs';
import type { JsonNode } from '@/lib/base/json/node';
import { stepsOf } from '@/lib/base/json/path';
import { objectText } from '@/lib/base/json/write';
import { act } from '@/lib/browser/api';
import { type CallDraft, replaceCall, setDraft } from '@/lib/browser/drafts';
import { saveToSuite } from '@/lib/browser/save-to-suite';
import { useConnected, useScope, useWhyNotConnected } from '@/lib/browser/scope';
import { attempt } from '@/lib/browser/toasts';
import type { Entry } from '@/lib/catalog/entries';
import { completionParams, type Exercise, metaFrom, uriFrom } from '@/lib/catalog/exercise';
import { methodOf } from '@/lib/protocol/methods';
import { traitsOf } from '@/lib/protocol/revisions';
import type { Summary } from '@/lib/views/overview';
import { giveCaretToForm } from './caret';
import { Definition } from './Definition';
import { ItemAbout } from './ItemAbout';

interface ItemFormProps {
  entry: Entry;
  definition?: JsonNode;
  exercise: Exercise;
  summary: Summary;
  storedAs: string;
  draft: CallDraft;
  onSend(params: string): void;
}

type View = 'form' | 'json' | 'meta' | 'schema';

export function ItemForm({ entry, definition, exercise, summary, storedAs, draft, onSend }: ItemFormProps): ReactNode {
  const { server } = useScope();
  const connected = useConnected();
  const whyNotConnected = useWhyNotConnected();
  const [view, setView] = useState<View>('form');
  const [asTask, setAsTask] = useState(false);
  useEffect(giveCaretToForm, []);
  const { kind, key, place } = entry;
  const { completionRef, takesArguments } = exercise;
  const revision = summary.agreed ?? '';
  const [needed] = methodOf('completion/complete', revision)?.capability ?? [];
  const completes = connected && completionRef && (!needed || summary.advertised?.includes(needed));
  const suggest: Suggest = async (pointer, typed, text) =>
    (
      await act('servers/complete', {
        server: connected ?? '',
        params: completionParams(completionRef ?? '', stepsOf(pointer)[0] ?? '', typed, text, revision),
      })
    ).values;
  const form = useSchemaForm({
    schema: exercise.schema,
    parsedSchema: exercise.parsedSchema,
    draft: draft.arguments,
    onDraftChange: (next) => setDraft(storedAs, { meta: draft.meta, arguments: next }),
    history: {
      replace: (next) => replaceCall(storedAs, { meta: draft.meta, arguments: next }),
      undo: draft.replaced && (() => setDraft(storedAs, draft.replaced)),
    },
    suggest: completes ? suggest : undefined,
  });
  // The user chooses only where the tool leaves it open: a required task is always asked for.
  const mayBeTask =
    traitsOf(revision).requestedTasks && definition?.get('execution', 'taskSupport')?.string === 'optional';
  const meta = metaFrom(draft.meta);
  const uri = kind === 'templates' && form.text !== undefined ? uriFrom(key, form.text) : undefined;
  const resource = kind === 'resources' ? key : uri;
  const subscribed = server?.subscriptions.some((each) => each === resource) ?? false;
  const paramsOf = (text: string): string =>
    objectText([...exercise.params(text), ['task', mayBeTask && asTask ? '{}' : undefined], ['_meta', meta.json]]);
  const tabs: Tab<View>[] = [
    { id: 'form', label: 'Form' },
    ...(takesArguments ? [{ id: 'json' as const, label: 'JSON' }] : []),
    ...(place ? [{ id: 'schema' as const, label: kind === 'tools' ? 'Schema' : 'Definition' }] : []),
    { id: 'meta', label: meta.json || meta.error ? '_meta •' : '_meta' },
  ];

  return (
    <FormScope className="flex min-h-0 flex-1 flex-col">
      <div className="toolbar @container gap-x-0 px-1">
        <h2 title={key} className="wire min-w-28 flex-1 truncate px-2 font-semibold text-[13px] leading-7">
          <Revealed text={key} />
        </h2>
        <div className="@max-[22.5rem]:order-last flex @max-[22.5rem]:basis-full self-stretch">
          <Tabs label="Arguments" tabs={tabs} value={view} onChange={setView} />
        </div>
        <FillButton />
      </div>
      <div className={`flex min-h-0 flex-1 flex-col ${view === 'form' ? 'overflow-auto *:shrink-0' : ''}`}>
        {view === 'form' && <ItemAbout entry={entry} definition={definition} />}
        {view === 'form' && takesArguments && (
          <div className="narrow:order-first">
            <FormView form={form} />
          </div>
        )}
        {view === 'json' && <JsonView form={form} />}
        {view === 'schema' && definition && place && <Definition place={place} definition={definition} />}
        {view === 'meta' && (
          <>
            <p className="px-3 py-1.5 text-muted">
              Members to add to the request's _meta. They replace Loupe's own of the same name.
            </p>
            <div className="min-h-0 flex-1">
              <JsonEditor
                label="_meta"
                value={draft.meta ?? ''}
                onChange={(text) => setDraft(storedAs, { arguments: draft.arguments, meta: text })}
              />
            </div>
          </>
        )}
      </div>
      <DraftNotice storedAs={storedAs} />
      {meta.error && (
        <Notice tone="bad" className="m-2">
          {meta.error}
        </Notice>
      )}
      {meta.json && view !== 'meta' && (
        <output
          aria-label="Also sent"
          className="wire wrap-anywhere max-h-20 shrink-0 overflow-auto border-t bg-panel px-3 py-1"
        >
          <Revealed text={`_meta: ${meta.json}`} />
        </output>
      )}
      {uri !== undefined && (
        <output
          aria-label="URI"
          className="wire wrap-anywhere max-h-20 shrink-0 overflow-auto border-t bg-panel px-3 py-1"
        >
          <Revealed text={uri} />
        </output>
      )}
      <RunBar
        form={form}
        label={exercise.verb}
        destructive={entry.destructive}
        disabled={!connected || meta.error !== undefined}
        whyNot={whyNotConnected ?? meta.error}
        onSend={(text) => onSend(paramsOf(text))}
        onSave={(text) =>
          saveToSuite({ server: server?.id, steps: [{ method: exercise.method, params: paramsOf(text), typed: true }] })
        }
      >
        {resource !== undefined && connected && (
          <Button
            icon={subscribed ? BellOff : Bell}
            title={
              summary.subscribable
                ? 'Read it again whenever the server says it changed'
                : 'The server does not advertise subscriptions'
            }
            onClick={() => attempt(act('servers/subscribe', { server: connected, uri: resource, on: !subscribed }))}
          >
            {subscribed ? 'Unsubscribe' : summary.subscribable ? 'Subscribe' : 'Subscribe anyway'}
          </Button>
        )}
        {mayBeTask && (
          <label className="flex items-center gap-1">
            <input type="checkbox" checked={asTask} onChange={({ target }) => setAsTask(target.checked)} /> As a task
          </label>
        )}
        {!connected && <span className="text-muted">{server ? 'Not connected' : 'A recording has no server'}</span>}
      </RunBar>
    </FormScope>
  );
}
