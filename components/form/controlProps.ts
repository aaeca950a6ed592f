import type { AriaAttributes } from 'react';
import type { Steps } from '@/lib/base/json/path';
import type { Entry } from '@/lib/form/draft';
import type { Options } from '@/lib/form/options';
import type { Shape, Slot } from '@/lib/form/shape';
import type { SchemaForm } from './useSchemaForm';

export interface ValueProps {
  form: SchemaForm;
  slot: Slot;
  steps: Steps;
  /** The field's id in the form's outline. */
  row: string;
  entry: Entry;
  onChange(entry: Entry): void;
}

export interface ControlProps extends ValueProps {
  shape: Shape;
  /** The field's dotted path, for the labels of its buttons. */
  name: string;
  /** Attributes to spread on the input that holds the value. */
  input: {
    id: string;
    'data-pointer': string;
    'aria-label': string;
    'aria-required': boolean;
    'aria-invalid': boolean;
    'aria-describedby': string;
  };
}

/** The browser must not correct, capitalise or remember what goes on the wire. */
export const VERBATIM = { autoComplete: 'off', autoCorrect: 'off', autoCapitalize: 'off', spellCheck: false } as const;

export const TEXT_AREA = 'field wire field-sizing-content block max-h-60 w-full resize-y py-1 placeholder:italic';

/** The height of a text area in rows, for browsers that cannot size one by its content. */
export const rowsOf = (text: string): number => text.split('\n', 12).length;

export interface ListSelectProps extends AriaAttributes {
  className: string;
  /** An option without an `id` goes by its position. */
  options: Options;
  /** The label of a first option that chooses nothing. Its position is -1. */
  none?: string;
  selected: number;
  onPick(position: number): void;
}
