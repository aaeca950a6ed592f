import type { KeyboardEvent, ReactNode } from 'react';
import { pressRun } from './pressRun';

export const SCOPE = '[data-form-scope]';

function runOnShortcut(event: KeyboardEvent<HTMLElement>): void {
  const scope = event.currentTarget;
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey) || event.nativeEvent.isComposing) return;
  if ((event.target as Element).closest(SCOPE) !== scope) return;
  // Stop the event in the capture phase, or Monaco would insert a line.
  event.preventDefault();
  event.stopPropagation();
  const buttons = [...scope.querySelectorAll<HTMLButtonElement>('[data-form-run]')];
  const own = buttons.find((button) => button.closest(SCOPE) === scope);
  if (own) pressRun(own);
}

/** A region in which Ctrl/⌘+Enter clicks the region's own Run button. */
export function FormScope({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    <div data-form-scope tabIndex={-1} className={`outline-none ${className ?? ''}`} onKeyDownCapture={runOnShortcut}>
      {children}
    </div>
  );
}
