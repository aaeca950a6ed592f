/** What had the focus when an item was picked. It is set until the item's form has appeared. */
let pickedFrom: Element | null = null;

/**
 * Moves the caret to the form's first field, so that the user can pick an item and type. If that field takes no text,
 * the list has the focus.
 */
export function giveCaretToForm(): void {
  const focused = document.activeElement;
  const isWanted = pickedFrom !== null && (focused === pickedFrom || focused === document.body);
  pickedFrom = null;
  if (!isWanted) return;
  const first = document.querySelector<HTMLElement>('main [data-pane=form] [data-pointer]');
  const takesText = first?.matches('textarea, input:not([type=checkbox])');
  const next = takesText ? first : document.querySelector<HTMLElement>('main [data-pane=list] [role=listbox]');
  next?.focus({ preventScroll: true });
}

export function wantCaretInForm(isShown: boolean): void {
  pickedFrom = document.activeElement;
  if (isShown) giveCaretToForm();
}
