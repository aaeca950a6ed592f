import { parseJson } from '@/lib/base/json/node';
import { compact } from '@/lib/base/json/write';
import { matcherOf } from '@/lib/base/search';
import { canonical } from '@/lib/schema/decimal';
import { type Constant, constantOf } from './constants';
import { type Entry, UNSET, write } from './draft';
import { oncePer } from './once';
import { plainText } from './parts';
import { type Shape, shapeOf } from './shape';
import { itemSlot, tupleLength } from './slots';

export interface SelectOption {
  /** The `value` of its `<option>`: the string itself where that is unambiguous, else its JSON. */
  id: string;
  label: string;
}

/** A list to choose from. Options are made as they are drawn, since there may be 100,000. */
export interface Options<Option = { id?: string; label: string }> {
  length: number;
  at(position: number): Option | undefined;
}

/** A longer list is shown as the schema has it, with any repeats. */
const MOST_TIDIED = 1000;
const BOOLEANS = ['true', 'false'].map((text) => constantOf(parseJson(text)));
const withNull = oncePer((constants: Constant[]) =>
  constants.some(({ plain }) => plain === null) ? constants : constants.concat(constantOf(parseJson('null'))),
);

const tidied = oncePer((constants: Constant[]): Constant[] => {
  const keys = new Set<string>();
  if (constants.length > MOST_TIDIED) return constants;
  return constants.filter(({ value }) => !keys.has(canonical(value)) && keys.add(canonical(value)));
});

/** The values that a shape offers, in the order of its options. */
export function valuesOf({ type, constants, nullable }: Shape): Constant[] {
  const listed = type === 'boolean' ? BOOLEANS : constants;
  return tidied(nullable ? withNull(listed) : listed);
}

const optionsFor = oncePer((constants: Constant[]): Options<SelectOption> => {
  const { length } = constants;
  const isMixed = constants.some(({ plain }) => typeof plain !== 'string' && plain !== null);
  // The string "null" and null would look the same.
  const clashes =
    length > MOST_TIDIED
      ? constants.some(({ plain }) => plain === 'null' || plain === '""')
      : new Set(constants.map(({ value }) => plainText(value))).size < length;
  return {
    length,
    at(position) {
      const constant = constants[position];
      if (!constant) return undefined;
      const { plain, title } = constant;
      const json = (): string => compact(constant.value);
      const id = typeof plain === 'string' && plain !== '' && !clashes ? plain : json();
      return { id, label: (length > 1 && title) || (plain === '' ? '"" (empty)' : isMixed ? json() : id) };
    },
  };
});

export const optionsOf = (shape: Shape): Options<SelectOption> => optionsFor(valuesOf(shape));

const positionIn = oncePer((constants: Constant[]) =>
  oncePer((entry: Entry): number => {
    const { text } = write(entry);
    if (text === undefined) return -1;
    const { plain, value } = constantOf(parseJson(text));
    const key = canonical(value);
    const isContainer = value.isContainer;
    return constants.findIndex((one) => (isContainer || one.plain === plain) && canonical(one.value) === key);
  }),
);

/** The position of the entry's value among the shape's options, or -1. */
export const selectedIn = (shape: Shape, entry: Entry): number => positionIn(valuesOf(shape))(entry);

/** The shape of an array's items, if each is chosen from the same list. */
export function choiceOfItems(shape: Shape): Shape | undefined {
  const item = shapeOf(itemSlot(shape, 0), UNSET);
  return item.type === 'enum' && item.choices.length === 0 && tupleLength(shape) === 0 ? item : undefined;
}

/** Every option, which is worth keeping for a list that is drawn whole or searched. */
export const allOf = oncePer((options: Options) =>
  Array.from({ length: options.length }, (_, position) => options.at(position) ?? { label: '' }),
);

/** The positions of the options whose label or value has all the words. An exact match comes first. */
export function searchOptions(options: Options, search: string): number[] {
  const matches = matcherOf(search);
  const exact: number[] = [];
  const others: number[] = [];
  allOf(options).forEach(({ id, label }, position) => {
    if (label === search || id === search) exact.push(position);
    else if (matches(label, id === label ? undefined : id)) others.push(position);
  });
  return exact.concat(others);
}
