import { Command } from 'cmdk';
import { type ReactNode, useState } from 'react';
import { FEATURES } from '@/components/features';
import { Dialog } from '@/components/ui/Dialog';
import { closeDialog, openDialog } from '@/lib/browser/dialogs';
import { action, PALETTE_ROWS, type PaletteEntry } from '@/lib/browser/feature';
import { useView } from '@/lib/browser/queries';
import { showTab } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import { setTheme, THEMES } from '@/lib/browser/theme';
import { tabsFor } from './tabs';

/** Groups that rank above the rest, so that a long list of tools does not push them out. The last ranks highest. */
const FIRST_GROUPS = ['action', 'server'];

function useShellActions(): PaletteEntry[] {
  const { server, recording } = useScope();
  const summary = useView('summary', recording ? { recording } : undefined).data;
  return [
    ...tabsFor(server?.url, summary).flatMap(({ id, title }) =>
      action(`Show ${title}`, recording && (() => showTab(id))),
    ),
    ...THEMES.flatMap((theme) => action(`Use the ${theme} theme`, () => setTheme(theme))),
    ...action('Show keyboard shortcuts', () => openDialog({ kind: 'shortcuts' })),
  ];
}

const HOOKS = [...FEATURES.flatMap(({ usePalette }) => usePalette ?? []), useShellActions];

export default function Palette(): ReactNode {
  const [search, setSearch] = useState('');
  const entries = HOOKS.flatMap((entriesOf) => entriesOf(search));
  const words = search.toLowerCase().split(/\s+/);
  const rank = ({ label, group }: PaletteEntry): number =>
    label === search ? FIRST_GROUPS.length : FIRST_GROUPS.indexOf(group);
  const shown = entries
    .filter(({ group, label }) => words.every((word) => `${group} ${label}`.toLowerCase().includes(word)))
    .sort((a, b) => rank(b) - rank(a))
    .slice(0, PALETTE_ROWS);
  return (
    <Dialog title="Go to" width="w-140" onClose={closeDialog}>
      <Command shouldFilter={false} label="Go to" className="flex min-h-0 flex-col">
        <Command.Input
          data-autofocus
          value={search}
          onValueChange={setSearch}
          placeholder="A server, tool, prompt, resource or action"
          className="border-b px-4 py-2.5 outline-none"
        />
        <Command.List className="max-h-96 overflow-auto p-1.5">
          <Command.Empty className="p-3 text-center text-muted">Nothing matches.</Command.Empty>
          {shown.map(({ group, label, run }, index) => (
            <Command.Item
              key={`${index} ${label}`}
              value={`${index} ${label}`}
              onSelect={() => {
                closeDialog();
                run();
              }}
              className="flex h-7 cursor-pointer items-center justify-between gap-3 rounded px-2.5 aria-selected:bg-selected"
            >
              <span className="truncate">{label}</span>
              <span className="text-muted text-xs">{group}</span>
            </Command.Item>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}
