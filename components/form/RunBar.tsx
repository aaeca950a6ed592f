import { Eraser, Play, TriangleAlert, Undo2, WandSparkles } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { Button } from '@/components/ui/Button';
import { Menu } from '@/components/ui/Menu';
import { plural } from '@/lib/base/format';
import { SCOPE } from './FormScope';
import { focusField } from './focusField';
import { AFTER_OPEN_LIST } from './openList';
import type { SchemaForm } from './useSchemaForm';

interface RunBarProps {
  form: SchemaForm;
  label?: string;
  destructive?: boolean;
  disabled?: boolean;
  /** A sentence on why it is disabled. */
  whyNot?: string;
  testId?: string;
  onSend(argumentsText: string): void;
  /** Gets the arguments without validation, since a suite step may expect the server to reject them. */
  onSave?(argumentsText: string): void;
  children?: ReactNode;
}

export function RunBar(props: RunBarProps): ReactNode {
  const { form, label = 'Run', destructive, disabled, whyNot, testId = 'run', onSend, onSave, children } = props;
  const bar = useRef<HTMLDivElement>(null);
  const checking = useRef(false);
  const { text, errors, refusals } = form;

  // A refused Run takes the user to its first reason.
  useLayoutEffect(() => {
    if (refusals === 0) return;
    const error = bar.current?.closest(SCOPE)?.querySelector('[data-field-error]');
    focusField(error?.closest('[data-field]'));
    error?.scrollIntoView({ block: 'nearest' });
  }, [refusals]);

  async function run(): Promise<void> {
    if (checking.current) return;
    checking.current = true;
    const valid = await form.check();
    checking.current = false;
    if (valid !== undefined) onSend(valid);
  }

  return (
    <div ref={bar} className="shrink-0 space-y-1.5 border-t px-2 py-1.5">
      {form.refused && (
        <div className="flex flex-wrap items-center justify-between gap-x-2 gap-y-1">
          <span role="alert" className="text-bad">
            {text === undefined
              ? 'Cannot be sent until it is valid JSON.'
              : `${form.hasMoreErrors ? 'At least ' : ''}${plural(errors.length, 'problem')} found.`}
          </span>
          {text !== undefined && (
            <Button
              {...AFTER_OPEN_LIST}
              disabled={disabled}
              title="Test the server's own validation"
              onClick={() => onSend(text)}
            >
              Send anyway
            </Button>
          )}
        </div>
      )}
      <div className="flex flex-wrap items-center gap-1">
        <Button
          {...AFTER_OPEN_LIST}
          data-form-run
          data-why-not={whyNot}
          data-testid={testId}
          look={destructive ? 'danger' : 'primary'}
          icon={destructive ? TriangleAlert : Play}
          disabled={disabled}
          title="Ctrl/⌘+Enter"
          aria-keyshortcuts="Control+Enter Meta+Enter"
          onClick={run}
        >
          {label}
          {destructive && <span className="font-normal">(destructive)</span>}
        </Button>
        {onSave && (
          <Button
            {...AFTER_OPEN_LIST}
            look="quiet"
            className="px-1!"
            disabled={text === undefined}
            onClick={() => text && onSave(text)}
          >
            Save to a suite
          </Button>
        )}
        {children}
        {form.undo && (
          <Button look="quiet" icon={Undo2} onClick={form.undo}>
            Bring back what was typed
          </Button>
        )}
        <span className="ml-auto flex">
          <Menu
            label="More for the form"
            items={[
              { label: 'Fill with an example', icon: WandSparkles, onSelect: form.fillExample },
              { label: 'Reset the form', icon: Eraser, onSelect: form.reset },
            ]}
          />
        </span>
      </div>
    </div>
  );
}
