import { ChevronDown } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { placeBeside } from '@/components/ui/placeBeside';
import { Revealed, spellHidden } from '@/components/ui/Revealed';
import { KEY_STEPS, STEPS_WITH_ENDS, type VirtualHandle, VirtualRows } from '@/components/ui/VirtualRows';
import { formatCount, plural } from '@/lib/base/format';
import { allOf, searchOptions } from '@/lib/form/options';
import { type ListSelectProps, VERBATIM } from './controlProps';

interface OptionListProps extends Pick<ListSelectProps, 'options' | 'none' | 'selected' | 'onPick'> {
  id: string;
  name: string;
  /** The input that shows the chosen option. */
  anchor: HTMLElement;
  /** What was typed to open the list. */
  typed: string;
  onClose(): void;
}

function OptionList({ id, name, anchor, typed, options, none, selected, onPick, onClose }: OptionListProps): ReactNode {
  const popover = useRef<HTMLDivElement>(null);
  const handle = useRef<VirtualHandle>(null);
  const [search, setSearch] = useState(typed);
  const [{ offset, limit }, setWindow] = useState({ offset: 0, limit: 20 });
  const found = useMemo(
    () => (search === '' && none !== undefined ? [-1] : []).concat(searchOptions(options, search)),
    [options, none, search],
  );
  const [active, setActive] = useState(() => (typed ? 0 : Math.max(0, found.indexOf(selected))));
  /** Set once the list has been left, since a choice by key or click also takes the focus from the search. */
  const isLeft = useRef(false);
  const matching = found.length - Number(found[0] === -1);

  useLayoutEffect(() => {
    const element = popover.current as HTMLElement;
    element.showPopover();
    const input = element.querySelector('input');
    input?.focus();
    input?.setSelectionRange(input.value.length, input.value.length);
  }, []);
  // The field may have moved since the list opened.
  useLayoutEffect(() => {
    const element = popover.current as HTMLElement;
    const box = anchor.getBoundingClientRect();
    element.style.width = `${Math.max(240, box.width)}px`;
    placeBeside(element, box);
  });
  useLayoutEffect(() => handle.current?.reveal(active), [active, found]);

  function leave(position: number | undefined): void {
    if (isLeft.current) return;
    isLeft.current = true;
    onClose();
    if (position !== undefined && position !== selected) onPick(position);
  }

  function pick(position: number | undefined): void {
    if (position === undefined) return;
    leave(position);
    anchor.focus();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    const step = (search === '' ? STEPS_WITH_ENDS : KEY_STEPS)[event.key];
    if (step) setActive(Math.max(0, Math.min(found.length - 1, active + step)));
    else if (event.key === 'Enter') pick(found[active]);
    else if (event.key === 'Escape') pick(selected);
    else if (event.key === 'Tab') pick(found[active] ?? selected);
    else return;
    if (event.key !== 'Tab') event.preventDefault();
    event.stopPropagation();
  }

  return (
    <div
      ref={popover}
      popover="manual"
      className="fixed inset-auto h-64 max-h-[calc(100vh-8px)] flex-col rounded-md border bg-page text-ink shadow-xl open:flex"
      // The search keeps the focus, since the list closes when it loses it.
      onMouseDownCapture={(event) => event.target instanceof HTMLInputElement || event.preventDefault()}
    >
      <input
        {...VERBATIM}
        role="combobox"
        aria-label={`Search the options of ${name}`}
        aria-expanded
        aria-controls={id}
        aria-autocomplete="list"
        aria-activedescendant={found.length > 0 ? `${id}-${active}` : undefined}
        aria-invalid={found.length === 0}
        data-option-search
        placeholder="Search"
        className="field wire m-1 shrink-0"
        value={search}
        onChange={({ target }) => {
          setSearch(target.value);
          setActive(target.value === '' ? Math.max(0, selected + Number(none !== undefined)) : 0);
        }}
        onKeyDown={onKeyDown}
        // The search is still the active element when it is the window that lost the focus.
        onBlur={({ target }) => document.activeElement !== target && leave(found[active])}
      />
      <VirtualRows
        id={id}
        role="listbox"
        aria-label={`Options of ${name}`}
        tabIndex={-1}
        className="wire flex-1"
        handle={handle}
        total={found.length}
        offset={offset}
        step={10}
        rowHeight={24}
        onWindow={setWindow}
      >
        {found.slice(offset, offset + limit).map((position, index) => {
          const { id: value, label } = allOf(options)[position] ?? { label: none ?? '' };
          const at = offset + index;
          return (
            // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the search has the focus and takes the keys
            <div
              key={at}
              id={`${id}-${at}`}
              role="option"
              aria-selected={at === active}
              aria-posinset={at + 1}
              aria-setsize={found.length}
              title={label}
              className={`h-6 cursor-pointer truncate px-3 leading-6 hover:bg-hover aria-selected:bg-selected ${position < 0 ? 'text-muted italic' : position === selected ? 'font-semibold' : ''}`}
              onClick={() => pick(position)}
            >
              <Revealed text={label} />
              {value !== undefined && !label.includes(value) && (
                <span className="text-muted"> {spellHidden(value)}</span>
              )}
            </div>
          );
        })}
      </VirtualRows>
      <p role="status" className="shrink-0 border-t px-3 py-0.5 text-muted text-xs">
        {found.length === 0 ? (
          <span className="text-bad">No option matches. Esc keeps the field as it was.</span>
        ) : (
          `${search === '' ? '' : `${formatCount(matching)} of `}${plural(options.length, 'option')}`
        )}
      </p>
    </div>
  );
}

/**
 * A long list. The search has an input of its own, so that the field shows only what would be sent. Leaving the list
 * chooses the highlighted option, unless it is left with Escape.
 */
export function SearchSelect({ options, none, selected, onPick, className, ...rest }: ListSelectProps): ReactNode {
  const id = useId();
  const [opened, setOpened] = useState<{ anchor: HTMLElement; typed: string }>();

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const { key, currentTarget: anchor } = event;
    // AltGr, which types characters, is reported as Ctrl and Alt.
    if (event.metaKey || (event.ctrlKey && !event.altKey)) return;
    if (key.length > 1 && !['Enter', 'ArrowDown', 'ArrowUp'].includes(key)) return;
    event.preventDefault();
    setOpened({ anchor, typed: key.length === 1 ? key.trim() : '' });
  }

  return (
    <div className="relative">
      <input
        {...rest}
        readOnly
        role="combobox"
        aria-expanded={opened !== undefined}
        aria-controls={opened && id}
        className={`${className} cursor-default truncate pr-6`}
        value={(selected < 0 ? none : options.at(selected)?.label) ?? ''}
        onMouseDown={(event) => opened && event.preventDefault()}
        onClick={({ currentTarget: anchor, detail }) => {
          if (!opened) setOpened({ anchor, typed: '' });
          else if (detail < 2) anchor.focus();
        }}
        onKeyDown={onKeyDown}
        onPaste={(event) => {
          event.preventDefault();
          setOpened({ anchor: event.currentTarget, typed: event.clipboardData.getData('text').trim() });
        }}
      />
      <ChevronDown size={14} aria-hidden className="pointer-events-none absolute top-1.5 right-1" />
      {opened && (
        <OptionList
          {...opened}
          id={id}
          name={rest['aria-label'] ?? ''}
          options={options}
          none={none}
          selected={selected}
          onPick={onPick}
          onClose={() => setOpened(undefined)}
        />
      )}
    </div>
  );
}
