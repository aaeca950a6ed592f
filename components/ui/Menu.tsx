import { Check, Ellipsis, type LucideIcon } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react';
import { placeBeside } from './placeBeside';

interface MenuItem {
  label: string;
  icon?: LucideIcon;
  /** A second line that says what the item does, or why it is disabled. */
  hint?: string;
  /** Makes the item a switch. */
  checked?: boolean;
  /** With `checked`, makes the item one of several choices. */
  isChoice?: boolean;
  disabled?: boolean;
  onSelect(): void;
}

/** A falsy entry is left out, so that an item can be written as `condition && item`. */
export type MenuEntry = MenuItem | false | undefined | '';

interface MenuProps {
  /** The accessible name of the button and the menu. It contains `text`. */
  label: string;
  /** The button's visible text. With `''` it has only its icon. */
  text?: string;
  icon?: LucideIcon;
  items: MenuEntry[];
  tabIndex?: number;
}

function moveInMenu(event: KeyboardEvent<HTMLElement>): void {
  const items = [...event.currentTarget.querySelectorAll('button')];
  const at = items.indexOf(event.target as HTMLButtonElement);
  const to = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  items.at(to)?.focus();
}

function Item({ item, onDone }: { item: MenuItem; onDone(): void }): ReactNode {
  const { label, hint, checked, isChoice, disabled, onSelect } = item;
  const Icon = checked ? Check : item.icon;
  const hintId = useId();
  const role = checked === undefined ? 'menuitem' : isChoice ? 'menuitemradio' : 'menuitemcheckbox';
  function select(): void {
    onDone();
    onSelect();
  }
  return (
    // biome-ignore lint/a11y/useAriaPropsSupportedByRole: `checked` is set only with a role that supports it
    <button
      type="button"
      role={role}
      tabIndex={-1}
      aria-label={label}
      aria-describedby={hint && hintId}
      aria-checked={checked}
      aria-disabled={disabled}
      onClick={disabled ? undefined : select}
      className="flex w-full gap-2 rounded px-2 py-1 text-left hover:bg-hover aria-disabled:cursor-default aria-disabled:opacity-60"
    >
      <span className="mt-0.75 w-3.5 shrink-0 text-muted">{Icon && <Icon size={14} aria-hidden />}</span>
      <span className="wrap-anywhere">
        {label}
        {hint && (
          <span id={hintId} className="block text-muted text-xs">
            {hint}
          </span>
        )}
      </span>
    </button>
  );
}

/** A button that opens a list of actions: those of a toolbar that are not common enough for a button of their own. */
export function Menu({ label, text = 'More', icon: Icon = Ellipsis, items, tabIndex }: MenuProps): ReactNode {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  const shown = items.flatMap((item) => item || []);

  useLayoutEffect(() => {
    if (!open || !menu.current || !button.current) return;
    placeBeside(menu.current, button.current.getBoundingClientRect());
    menu.current.querySelector('button')?.focus();
  }, [open]);

  function close(): void {
    menu.current?.hidePopover();
    button.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    event.stopPropagation();
    if (event.key === 'Tab') close();
    else moveInMenu(event);
  }

  if (shown.length === 0) return null;
  return (
    <>
      <button
        ref={button}
        type="button"
        popoverTarget={id}
        tabIndex={tabIndex}
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={open}
        title={label}
        className="inline-flex h-6 shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.25 font-normal font-sans text-muted hover:bg-hover hover:text-ink aria-expanded:bg-hover"
      >
        <Icon size={14} aria-hidden />
        {text}
      </button>
      <div
        ref={menu}
        id={id}
        popover="auto"
        role="menu"
        aria-label={label}
        onToggle={(event) => {
          event.stopPropagation();
          setOpen(event.newState === 'open');
        }}
        onKeyDown={onKeyDown}
        className="fixed inset-auto max-h-[calc(100vh-8px)] w-max min-w-44 max-w-80 overflow-auto whitespace-normal rounded-md border bg-page p-1 font-normal font-sans text-[13px] text-ink shadow-xl empty:invisible"
      >
        {open && shown.map((item) => <Item key={item.label} item={item} onDone={close} />)}
      </div>
    </>
  );
}
