const INPUT = ':is(input:not([type=file]), textarea, select)';

/** Puts the caret in a field's value, or in the first one within it. A field with none has a button that adds one. */
export function focusField(field: Element | null | undefined): void {
  const control = field?.querySelector(':scope > [data-control]');
  const find = (selector: string): HTMLElement | null | undefined => control?.querySelector(selector);
  (find(INPUT) ?? find('button'))?.focus();
}
