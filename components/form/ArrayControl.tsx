import { ArrowUp, Trash2 } from 'lucide-react';
import { type ReactNode, useContext } from 'react';
import { IconButton } from '@/components/ui/Button';
import { placeholderOf } from '@/lib/form/control';
import { type Entry, UNSET } from '@/lib/form/draft';
import { initialOf, openedOf } from '@/lib/form/initial';
import { rowIdOf } from '@/lib/form/outline';
import { itemSlot, itemsOf, offersNewItem, tupleLength } from '@/lib/form/slots';
import { AddButton } from './AddButton';
import type { ControlProps } from './controlProps';
import { Field } from './Field';
import { DrawnContext } from './usePaging';

export function ArrayControl({ form, slot, shape, steps, row, entry, name, onChange }: ControlProps): ReactNode {
  const drawn = useContext(DrawnContext);
  const fixed = tupleLength(shape);
  if (entry.kind !== 'array' && fixed > 0) {
    const open = (): void => onChange(openedOf(slot, entry.picks, form.prefill));
    return (
      <AddButton label={`Fill in ${name}`} state={placeholderOf(shape, entry)} adds={row} onAdd={open}>
        Fill in
      </AddButton>
    );
  }
  const items = itemsOf(shape, entry);
  const change = (next: Entry[]): void =>
    onChange(next.length > 0 || slot.required ? { kind: 'array', items: next } : UNSET);
  const actionsOf = (item: Entry, at: number): ReactNode => (
    <>
      {at > fixed && (
        <IconButton
          icon={ArrowUp}
          label={`Move ${name}.${at} up`}
          onClick={() => change(items.toSpliced(at, 1).toSpliced(at - 1, 0, item))}
        />
      )}
      <IconButton icon={Trash2} label={`Remove ${name}.${at}`} onClick={() => change(items.toSpliced(at, 1))} />
    </>
  );
  return (
    <div className={`space-y-1.5 ${items.length > 0 ? 'border-l pl-2' : ''}`}>
      {items.map(
        (item, at) =>
          (!drawn || drawn.has(rowIdOf(row, at))) && (
            <Field
              key={at}
              form={form}
              slot={itemSlot(shape, at)}
              steps={[...steps, at]}
              row={rowIdOf(row, at)}
              entry={item}
              onChange={(next) => change(items.with(at, next))}
              actions={at < fixed ? undefined : actionsOf(item, at)}
            />
          ),
      )}
      {offersNewItem(shape, items.length) && (
        <AddButton
          label={`Add item to ${name}`}
          state={items.length === 0 ? placeholderOf(shape, entry) : undefined}
          adds={rowIdOf(row, items.length)}
          onAdd={() => change([...items, initialOf(itemSlot(shape, items.length), form.prefill)])}
        >
          Add item
        </AddButton>
      )}
    </div>
  );
}
