import { Command } from 'cmdk';
import { type ReactNode, useState } from 'react';
import { FEATURES } from '@/components/features';
import { Dialog } from '@/components/ui/Dialog';
import { PaletteItem } from '@/components/ui/PaletteItem';
import { useCode } from '@/lib/browser/code';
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

const loadSearches = () => Promise.all(FEATURES.flatMap(({ paletteSearch }) => paletteSearch?.() ?? []));

export default function Palette(): ReactNode {
  const [search, setSearch] = useState('');
  const entries = HOOKS.flatMap((entriesOf) => entriesOf(search));
  const searches = useCode('palette-searches', loadSearches);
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
          placeholder="A server, tool, prompt, resource, recording or action"
          className="border-b px-4 py-2.5 outline-none"
        />
        <Command.List className="max-h-96 overflow-auto p-1.5">
          <Command.Empty className="px-2.5 py-1 text-muted">No server, tool or action matches.</Command.Empty>
          {shown.map(({ group, label, run }, index) => (
            <PaletteItem key={`${index} ${label}`} value={`${index} ${label}`} group={group} run={run}>
              {label}
            </PaletteItem>
          ))}
          {searches.data?.map(({ default: Rows }, index) => (
            <Rows key={index} search={search} />
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}
