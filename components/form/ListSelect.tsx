import { type ReactNode, useContext, useMemo } from 'react';
import { allOf } from '@/lib/form/options';
import type { ListSelectProps } from './controlProps';
import { SearchSelect } from './SearchSelect';
import { DrawnContext } from './usePaging';

/** A longer list is searched. The browser's own draws every option, and a long form may have dozens of lists. */
const MOST_OPTIONS = 300;
const MOST_IN_LONG_FORM = 50;

function NativeSelect({ options, none, selected, onPick, ...rest }: ListSelectProps): ReactNode {
  const drawn = useMemo(
    () =>
      allOf(options).map(({ id, label }, at) => (
        <option key={id ?? at} value={id ?? at} className="text-ink not-italic">
          {label}
        </option>
      )),
    [options],
  );
  return (
    <select
      {...rest}
      value={selected < 0 ? '' : (options.at(selected)?.id ?? selected)}
      onChange={({ target }) => onPick(target.selectedIndex - Number(none !== undefined))}
    >
      {none !== undefined && <option value="">{none}</option>}
      {drawn}
    </select>
  );
}

/** Chooses one option from a list of any length. */
export function ListSelect(props: ListSelectProps): ReactNode {
  const most = useContext(DrawnContext) ? MOST_IN_LONG_FORM : MOST_OPTIONS;
  return props.options.length > most ? <SearchSelect {...props} /> : <NativeSelect {...props} />;
}
