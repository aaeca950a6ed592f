import type { MouseEvent } from 'react';
import { flushSync } from 'react-dom';

/** The search of the long list that is open. It has the focus for as long as the list is open. */
const openSearch = (): Element | undefined =>
  document.activeElement?.matches('[data-option-search]') ? document.activeElement : undefined;

const matchesNothing = (): boolean => openSearch()?.getAttribute('aria-invalid') === 'true';

/**
 * Props for a button that uses the form's arguments. An open list first takes its highlighted option. If it has none,
 * it stays open and the button does nothing, since the field still holds the value that the user is replacing.
 */
export const AFTER_OPEN_LIST = {
  onMouseDown(event: MouseEvent): void {
    if (matchesNothing()) event.preventDefault();
  },
  // Ctrl+Enter clicks without moving the focus. The capture phase lets the form render before `onClick` reads it.
  onClickCapture(event: MouseEvent): void {
    const field = openSearch()?.closest('[popover]')?.parentElement?.querySelector('input');
    if (matchesNothing()) event.stopPropagation();
    else if (field) flushSync(() => field.focus());
  },
};
