import type { ReactNode } from 'react';
import { placeholderOf } from '@/lib/form/control';
import { type Entry, entryOf, isSet, UNSET } from '@/lib/form/draft';
import { choiceOfItems, optionsOf, selectedIn, valuesOf } from '@/lib/form/options';
import type { ControlProps } from './controlProps';
import { ListSelect } from './ListSelect';

export function SelectControl({ shape, entry, input, onChange }: ControlProps): ReactNode {
  const values = valuesOf(shape);
  return (
    <ListSelect
      {...input}
      className={`field wire block w-full ${isSet(entry) ? '' : 'text-muted italic'}`}
      options={optionsOf(shape)}
      none={placeholderOf(shape, UNSET)}
      selected={selectedIn(shape, entry)}
      onPick={(at) => onChange(values[at] ? entryOf(values[at].value) : UNSET)}
    />
  );
}

export function CheckboxControl({ shape, entry, input, onChange }: ControlProps): ReactNode {
  return (
    <label className="wire flex w-fit items-center gap-1.5">
      <input
        {...input}
        type="checkbox"
        ref={(box) => {
          if (box) box.indeterminate = !isSet(entry);
        }}
        checked={entry.kind === 'literal' && entry.text === 'true'}
        onChange={({ target }) => onChange({ kind: 'literal', text: String(target.checked) })}
      />
      {entry.kind === 'literal' ? entry.text : <i className="text-muted">{placeholderOf(shape, entry)}</i>}
    </label>
  );
}

/** A list of enum members. They are sent in the order in which they were ticked. */
export function MultipleControl({ slot, shape, entry, input, onChange }: ControlProps): ReactNode {
  const choice = choiceOfItems(shape) ?? shape;
  const options = optionsOf(choice);
  const items = entry.kind === 'array' ? entry.items : [];
  const chosen = items.map((item) => selectedIn(choice, item));
  const change = (next: Entry[]): void =>
    onChange(next.length > 0 || slot.required ? { kind: 'array', items: next } : UNSET);
  const { 'aria-required': _, ...group } = input;
  return (
    <fieldset {...group} className="wire flex min-w-0 flex-wrap gap-x-3 gap-y-1">
      {valuesOf(choice).map(({ value }, at) => (
        <label key={at} className="wrap-anywhere flex items-center gap-1.5">
          <input
            type="checkbox"
            value={options.at(at)?.id}
            checked={chosen.includes(at)}
            onChange={({ target }) =>
              change(target.checked ? [...items, entryOf(value)] : items.toSpliced(chosen.indexOf(at), 1))
            }
          />
          {options.at(at)?.label}
        </label>
      ))}
      {items.length === 0 && <i className="wrap-anywhere text-muted">{placeholderOf(shape, entry)}</i>}
    </fieldset>
  );
}
