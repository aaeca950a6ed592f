import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { create } from 'zustand';
import { giveCaretToForm } from '@/components/catalog/caret';
import { Definition } from '@/components/catalog/Definition';
import { ItemAbout } from '@/components/catalog/ItemAbout';
import { FormScope } from '@/components/form/FormScope';
import { FormView } from '@/components/form/FormView';
import { JsonView } from '@/components/form/JsonView';
import { RunBar } from '@/components/form/RunBar';
import { useSchemaForm } from '@/components/form/useSchemaForm';
import { DraftNotice } from '@/components/ui/DraftNotice';
import { Notice } from '@/components/ui/Notice';
import { FillButton } from '@/components/ui/Pane';
import { Revealed } from '@/components/ui/Revealed';
import { Tabs } from '@/components/ui/Tabs';
import type { JsonNode } from '@/lib/base/json/node';
import { act } from '@/lib/browser/api';
import { useConnected, useScope, useWhyNotConnected } from '@/lib/browser/scope';
import type { Entry } from '@/lib/catalog/entries';
import { modesOf, newSecret } from '@/lib/protocol/event-members';
import { DeliveryFields, numbersFrom, type SubscriptionDraft } from './DeliveryFields';

interface SubscribeFormProps {
  entry: Entry;
  definition?: JsonNode;
  storedAs: string;
  draft: SubscriptionDraft;
  onEdit(change: SubscriptionDraft): void;
}

const VIEWS = [
  { id: 'form', label: 'Form' },
  { id: 'json', label: 'JSON' },
  { id: 'schema', label: 'Schema' },
] as const;

/** Each form's webhook secret, which lasts until the page is closed. */
const useSecrets = create<Record<string, string>>(() => ({}));

export function SubscribeForm({ entry, definition, storedAs, draft, onEdit }: SubscribeFormProps): ReactNode {
  const { server } = useScope();
  const connected = useConnected();
  const whyNotConnected = useWhyNotConnected();
  const [view, setView] = useState<(typeof VIEWS)[number]['id']>('form');
  const [made] = useState(newSecret);
  const secret = useSecrets((secrets) => secrets[storedAs]) ?? made;
  const keepSecret = (kept: string): void => useSecrets.setState({ [storedAs]: kept });
  useEffect(() => keepSecret(secret), [storedAs]);
  useEffect(giveCaretToForm, []);
  const { key: name, place } = entry;
  const offered = modesOf(definition);
  const mode = draft.mode ?? offered[0] ?? 'poll';
  const form = useSchemaForm({
    schema: definition?.get('inputSchema')?.text,
    draft: draft.arguments,
    onDraftChange: (next) => onEdit({ arguments: next }),
  });
  const start = useMutation({
    mutationFn: async (text: string) =>
      act('events/start', {
        server: connected ?? '',
        name,
        arguments: text,
        mode,
        cursor: draft.cursor || undefined,
        ...numbersFrom(draft, mode),
        ...(mode === 'webhook' && { url: draft.url?.trim(), secret }),
      }),
  });

  return (
    <FormScope className="flex min-h-0 flex-1 flex-col">
      <div className="toolbar gap-x-0 px-1">
        <h2 title={name} className="wire min-w-24 flex-1 truncate px-2 font-semibold text-[13px] leading-7">
          <Revealed text={name} />
        </h2>
        <Tabs label="Arguments" tabs={place ? VIEWS : VIEWS.slice(0, 2)} value={view} onChange={setView} />
        <FillButton />
      </div>
      {view === 'form' && (
        <div className="min-h-0 flex-1 overflow-auto">
          <ItemAbout entry={entry} definition={definition} />
          <FormView form={form} />
          <DeliveryFields
            offered={offered}
            mode={mode}
            draft={draft}
            onEdit={onEdit}
            secret={secret}
            onSecretChange={keepSecret}
          />
        </div>
      )}
      {view === 'json' && <JsonView form={form} />}
      {view === 'schema' && place && definition && <Definition place={place} definition={definition} />}
      <DraftNotice storedAs={storedAs} />
      {start.error && (
        <Notice tone="bad" className="m-2">
          {start.error.message}
        </Notice>
      )}
      <RunBar
        form={form}
        label="Subscribe"
        disabled={!connected || start.isPending}
        whyNot={whyNotConnected}
        onSend={start.mutate}
      >
        <span className="min-w-0 flex-1 basis-0 truncate text-muted">
          {connected
            ? `${mode}, ${draft.cursor ? 'resuming' : 'from now'}`
            : server
              ? 'Not connected'
              : 'A recording has no server'}
        </span>
      </RunBar>
    </FormScope>
  );
}
