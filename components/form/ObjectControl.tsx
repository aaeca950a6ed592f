import { Trash2 } from 'lucide-react';
import { type ReactNode, useContext } from 'react';
import { IconButton } from '@/components/ui/Button';
import { placeholderOf } from '@/lib/form/control';
import { type Entry, type Member, memberOf } from '@/lib/form/draft';
import { type ObjectEntry, withProperty } from '@/lib/form/edit';
import { initialOf, openedOf } from '@/lib/form/initial';
import { parentOf, rowIdOf, rowIdsOf, undeclaredRowIdOf } from '@/lib/form/outline';
import { extraSlot, offersNewKeys, propertiesOf, undeclaredIn } from '@/lib/form/slots';
import { AddButton } from './AddButton';
import { type ControlProps, VERBATIM } from './controlProps';
import { Field } from './Field';
import { DrawnContext } from './usePaging';

export function ObjectControl({ form, slot, shape, steps, row, entry, name, onChange }: ControlProps): ReactNode {
  const drawn = useContext(DrawnContext);
  const properties = propertiesOf(shape, entry);
  const isOpen = offersNewKeys(shape);
  const isRoot = steps.length === 0;
  const isClosed = entry.kind !== 'object' && !isRoot && (properties.length > 0 || !isOpen);
  const opened = (): Entry => openedOf(slot, entry.picks, form.prefill);
  const fillIn = isClosed && (
    <AddButton
      label={`Fill in ${name}`}
      state={placeholderOf(shape, entry)}
      adds={row}
      onAdd={() => onChange(opened())}
    >
      Fill in
    </AddButton>
  );
  // A closed object shows only the fields that a search has found in it.
  if (isClosed && ![...(drawn ?? [])].some((id) => parentOf(id) === row)) return fillIn;
  const object: ObjectEntry = entry.kind === 'object' ? entry : { kind: 'object', members: [] };
  const { members } = object;
  const ids = rowIdsOf(row, properties);
  const isDrawn = (id: string): boolean => !drawn || drawn.has(id);
  const change = (next: Member[]): void => onChange({ ...object, members: next });
  const extra = extraSlot(shape);
  const isBlank = properties.length + members.length === 0;

  function setProperty(key: string, value: Entry): void {
    const held = isClosed ? opened() : object;
    onChange(withProperty(slot, held.kind === 'object' ? held : object, key, value, form.prefill));
  }

  const extraRow = (member: Member, at: number): ReactNode => (
    <div key={at} className="space-y-0.5">
      <Field
        form={form}
        slot={extra}
        steps={[...steps, member.key]}
        row={undeclaredRowIdOf(row, at)}
        entry={member.value}
        onChange={(value) => change(members.with(at, { ...member, value }))}
        heading={
          <input
            {...VERBATIM}
            aria-label={`Key ${at + 1} of ${name}`}
            placeholder="key"
            className="field wire w-1/2 font-semibold placeholder:font-normal"
            value={member.key}
            onChange={({ target }) => change(members.with(at, { ...member, key: target.value, added: true }))}
          />
        }
        actions={
          <IconButton
            icon={Trash2}
            label={`Remove key ${at + 1} of ${name}`}
            onClick={() => change(members.toSpliced(at, 1))}
          />
        }
      />
      {members.some((other) => other !== member && other.key === member.key) ? (
        <p className="text-warn text-xs">This key is repeated, and each value is sent.</p>
      ) : (
        !isOpen && <p className="text-warn text-xs">Not in the schema, but sent unless you remove it.</p>
      )}
    </div>
  );

  return (
    <div className={`space-y-2 ${isRoot || isBlank ? '' : 'border-l pl-2'}`}>
      {isBlank && (isRoot || !isOpen) && (
        <p className="text-muted">
          {!isRoot ? 'No fields.' : isOpen ? 'No arguments are declared.' : 'Takes no arguments.'}
        </p>
      )}
      {properties
        .filter((_, at) => isDrawn(ids[at] as string))
        .map((property) => (
          <Field
            key={property.key}
            form={form}
            slot={property}
            steps={[...steps, property.key]}
            row={rowIdOf(row, property.key)}
            entry={memberOf(object, property.key)}
            onChange={(value) => setProperty(property.key, value)}
          />
        ))}
      {undeclaredIn(object, properties).map(
        ([at, member]) => isDrawn(undeclaredRowIdOf(row, at)) && extraRow(member, at),
      )}
      {fillIn}
      {isOpen && !isClosed && (
        <AddButton
          label={`Add key to ${name}`}
          state={isBlank && !isRoot ? placeholderOf(shape, entry) : undefined}
          adds={undeclaredRowIdOf(row, members.length)}
          onAdd={() => change([...members, { key: '', value: initialOf(extra, form.prefill), added: true }])}
        >
          Add key
        </AddButton>
      )}
    </div>
  );
}
