import { Command } from 'cmdk';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { closeDialog } from '@/lib/browser/dialogs';

interface PaletteItemProps {
  /** Unique among the palette's rows. */
  value: string;
  group: string;
  run(): void;
  children: ReactNode;
}

export function PaletteItem({ value, group, run, children }: PaletteItemProps): ReactNode {
  return (
    <Command.Item
      value={value}
      onSelect={() => {
        // The dialog gives the focus back as it closes, which must not undo a move that `run` makes.
        flushSync(closeDialog);
        run();
      }}
      className="flex h-7 cursor-pointer items-center justify-between gap-3 rounded px-2.5 aria-selected:bg-selected"
    >
      <span className="truncate">{children}</span>
      <span className="shrink-0 text-muted text-xs">{group}</span>
    </Command.Item>
  );
}
