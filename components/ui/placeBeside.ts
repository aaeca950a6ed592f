const MARGIN = 4;

/** Puts a popover under the control that opened it, or above it where there is no room, and inside the window. */
export function placeBeside(popover: HTMLElement, control: DOMRect): void {
  const { width, height } = popover.getBoundingClientRect();
  const fitsBelow = control.bottom + height + MARGIN <= innerHeight;
  popover.style.top = `${Math.max(MARGIN, fitsBelow ? control.bottom : control.top - height)}px`;
  popover.style.left = `${Math.max(MARGIN, Math.min(control.right, innerWidth - MARGIN) - width)}px`;
}
