import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Notice';
import { Field } from './Field';
import { Pager, PagingBar } from './PagingBar';
import { DrawnContext, RevealContext, usePaging } from './usePaging';
import type { SchemaForm } from './useSchemaForm';

export function FormView({ form }: { form: SchemaForm }): ReactNode {
  const { root, json } = form.draft;
  const halfEdited = json !== undefined && form.text === undefined;
  const shown = halfEdited ? { ...form, errors: [] } : form;
  const { paged, reveal, noteEdit } = usePaging(shown);
  return (
    <div data-form-view className="min-w-0 space-y-2 p-2.5">
      {form.warning && <Notice tone="warn">{form.warning}</Notice>}
      {halfEdited && (
        <Notice tone="bad">
          <p>{form.errors[0]?.message} Correct it in the JSON view, or go back to the last valid arguments, below.</p>
          <Button onClick={() => form.setDraft({ root })}>Discard the invalid JSON</Button>
        </Notice>
      )}
      {paged && <PagingBar {...paged} />}
      <fieldset disabled={halfEdited} className="min-w-0 disabled:opacity-50">
        <RevealContext value={reveal}>
          <DrawnContext value={paged?.page.drawn}>
            <Field
              form={shown}
              slot={form.slot}
              steps={[]}
              row=""
              entry={root}
              onChange={(next) => {
                noteEdit();
                form.setDraft({ root: next });
              }}
            />
          </DrawnContext>
        </RevealContext>
      </fieldset>
      {paged && <Pager {...paged} isBelow />}
    </div>
  );
}
