import { Plus } from 'lucide-react';
import { type MouseEvent, type ReactNode, useContext } from 'react';
import { flushSync } from 'react-dom';
import { Button } from '@/components/ui/Button';
import { RevealContext } from './usePaging';

interface AddButtonProps {
  label: string;
  /** The id of the row that it adds or opens. */
  adds: string;
  onAdd(): void;
  /** Text such as `not set`, shown while the field has no rows. */
  state?: string;
  children: ReactNode;
}

const INPUTS = 'input:not([type=file]), textarea, select';

/** Adds rows to a field, and moves the focus to the first new input. */
export function AddButton({ label, adds, onAdd, state, children }: AddButtonProps): ReactNode {
  const reveal = useContext(RevealContext);
  function add({ currentTarget }: MouseEvent): void {
    const form = currentTarget.closest('[data-field=""]');
    const before = new Set(form?.querySelectorAll(INPUTS));
    flushSync(() => {
      onAdd();
      reveal(adds);
    });
    const field = [...(form?.querySelectorAll('[data-row]') ?? [])].find(
      (each) => each.getAttribute('data-row') === adds,
    );
    [...(field?.querySelectorAll<HTMLElement>(INPUTS) ?? [])].find((input) => !before.has(input))?.focus();
  }
  return (
    <div className="flex items-center gap-2">
      <Button icon={Plus} aria-label={label} className="text-xs" onClick={add}>
        {children}
      </Button>
      {state && (
        <i title={state} className="wire min-w-0 truncate text-muted">
          {state}
        </i>
      )}
    </div>
  );
}
