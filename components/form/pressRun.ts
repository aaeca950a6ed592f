import { toast } from '@/lib/browser/toasts';

/** For Ctrl/⌘+Enter. The user is not looking at the button, so if it cannot be pressed, they are told why. */
export function pressRun(button: HTMLButtonElement | null | undefined): void {
  const whyNot = button ? button.disabled && button.dataset.whyNot : 'The form had not loaded yet.';
  if (whyNot) toast(`Nothing was sent. ${whyNot}`, 'bad');
  else button?.click();
}
