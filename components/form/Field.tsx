import { type ReactNode, useId, useState } from 'react';
import { pointerOf } from '@/lib/base/json/path';
import { type Control, controlOf, summaryOf } from '@/lib/form/control';
import { isSet } from '@/lib/form/draft';
import { withPick } from '@/lib/form/edit';
import { picksOf } from '@/lib/form/initial';
import { first } from '@/lib/form/parts';
import { type Shape, shapeOf } from '@/lib/form/shape';
import type { Violation } from '@/lib/schema/validate';
import { ArrayControl } from './ArrayControl';
import { CheckboxControl, MultipleControl, SelectControl } from './ChoiceControls';
import type { ControlProps, ValueProps } from './controlProps';
import { FieldActions } from './FieldActions';
import { FieldErrors } from './FieldErrors';
import { ListSelect } from './ListSelect';
import { ObjectControl } from './ObjectControl';
import { TextControl } from './TextControl';
import { JsonControl, NumberControl } from './TypedControls';

const CONTROLS: Record<Control, (props: ControlProps) => ReactNode> = {
  text: TextControl,
  number: NumberControl,
  checkbox: CheckboxControl,
  select: SelectControl,
  multiple: MultipleControl,
  object: ObjectControl,
  array: ArrayControl,
  json: JsonControl,
};

interface FieldProps extends ValueProps {
  /** Replaces the field's label, for example with the input for a map's key. */
  heading?: ReactNode;
  /** Buttons that act on the whole row. */
  actions?: ReactNode;
}

/** The title, unless it only respells the key, as pydantic's do. */
function titleOf(shape: Shape, key: string): string | undefined {
  const title = shape.parts[0]?.get('title')?.string;
  const letters = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  return title && letters(title) !== letters(key) ? title : undefined;
}

export function Field({ heading, actions, ...value }: FieldProps): ReactNode {
  const { form, slot, steps, row, entry } = value;
  const id = useId();
  const [focused, setFocused] = useState(false);
  const shape = shapeOf(slot, entry);
  const control = controlOf(slot, shape, entry, steps.length);
  const View = CONTROLS[control];
  const pointer = pointerOf(steps);
  const isRoot = steps.length === 0;
  const key = String(steps.at(-1) ?? '');
  const name = isRoot ? 'arguments' : steps.map((step) => (step === '' ? '""' : step)).join('.');
  const title = titleOf(shape, key);
  const hasFields = control === 'object' || control === 'array';
  const isHere = (violation: Violation): boolean =>
    violation.pointer === pointer || (!hasFields && violation.pointer.startsWith(`${pointer}/`));
  const errors = form.errors.filter(isHere);
  const description = first(shape.parts, 'description')?.string;
  const summary = [title, summaryOf(shape), first(shape.parts, 'deprecated')?.isTrue && 'deprecated'];
  const about = summary.filter(Boolean).join(' · ');
  const props: ControlProps = {
    ...value,
    shape,
    name,
    // Keep the selected schema options (`picks`), even if the new value would fit another option better.
    onChange: (next) =>
      value.onChange({
        ...next,
        picks: picksOf(shape),
        others: entry.others,
        was: next.kind === 'json' ? (next.was ?? entry.was) : undefined,
      }),
    input: {
      id,
      'data-pointer': pointer,
      'aria-label': title ? `${name} (${title})` : name,
      'aria-required': slot.required,
      'aria-invalid': errors.length > 0,
      'aria-describedby': `${id}-errors ${id}-hints ${id}-about`,
    },
  };
  // Errors are hidden while the field has the focus, since a half-typed number is not wrong yet. A refused Run shows
  // them anyway.
  const shownErrors = (form.refused || !focused) && (
    <FieldErrors id={`${id}-errors`} errors={errors} pointer={pointer} />
  );

  return (
    <div
      data-field={pointer}
      data-row={row}
      className="min-w-0 space-y-0.5"
      onFocusCapture={() => setFocused(true)}
      onBlurCapture={() => setFocused(false)}
    >
      {!isRoot && (
        <div className="flex min-h-5 flex-wrap items-center gap-x-1.5">
          {heading ?? (
            <label htmlFor={id} className="wire wrap-anywhere min-w-0 font-semibold">
              {typeof steps.at(-1) === 'number' ? `[${key}]` : key || '""'}
              {slot.required && typeof steps.at(-1) === 'string' && (
                <span title="Required" className="text-bad" aria-hidden>
                  *
                </span>
              )}
            </label>
          )}
          <span title={about} className="min-w-10 flex-1 truncate text-[11px] text-muted">
            {about}
          </span>
          <span className="flex shrink-0 items-center">
            {/* Tab goes from input to input, and Shift+Tab reaches an input's buttons. */}
            <FieldActions
              {...props}
              tabIndex={focused || hasFields ? 0 : -1}
              control={control}
              removable={actions !== undefined}
            />
            {actions}
          </span>
        </div>
      )}
      {description && !isRoot && (
        <p id={`${id}-about`} className="wrap-anywhere max-h-24 overflow-auto whitespace-pre-line text-muted text-xs">
          {description}
        </p>
      )}
      {shape.broken && (
        <p role="note" className="wrap-anywhere text-warn text-xs">
          The schema for {name} {shape.broken}.
        </p>
      )}
      {shape.choices.map(({ options, picked }, choice) => (
        <ListSelect
          key={choice}
          aria-label={`Option for ${name}${choice > 0 ? ` (${choice + 1})` : ''}`}
          data-options-for={pointer}
          className="field mb-1 block w-full bg-panel"
          options={options}
          selected={picked}
          onPick={(at) => value.onChange(withPick(slot, entry, choice, at, form.prefill))}
        />
      ))}
      <div data-control className={`space-y-0.5 ${!hasFields && isSet(entry) ? '**:placeholder:text-accent' : ''}`}>
        {hasFields && shownErrors}
        <View {...props} />
        {!hasFields && shownErrors}
        <FieldErrors id={`${id}-hints`} errors={form.hints.filter(isHere)} pointer={pointer} areHints />
      </div>
    </div>
  );
}
