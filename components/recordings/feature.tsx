import { lazy, type ReactNode } from 'react';
import { Notice } from '@/components/ui/Notice';
import { TypeAhead } from '@/components/ui/TypeAhead';
import { useCode } from '@/lib/browser/code';
import { openDialog, useDialog } from '@/lib/browser/dialogs';
import { exportWhole } from '@/lib/browser/export';
import { action, type PageFeature, type PaletteEntry } from '@/lib/browser/feature';
import { useServers } from '@/lib/browser/queries';
import { useScope } from '@/lib/browser/scope';
import { attempt } from '@/lib/browser/toasts';
import { closeSearch, openSearch, useRecordingSearch } from './open-search';
import { RecordingList } from './RecordingList';
import { RecordingMenu } from './RecordingMenu';

const StorageDialog = lazy(() => import('./StorageDialog'));

const openStorage = (): void => openDialog({ kind: 'storage' });

function Notices(): ReactNode {
  const trouble = useServers().data?.trouble;
  return (
    trouble && (
      <Notice tone="bad" className="m-1">
        {trouble} Servers are held until there is room, so that no frame is lost.{' '}
        <button type="button" className="link" onClick={openStorage}>
          Prune recordings…
        </button>
      </Notice>
    )
  );
}

function Search(): ReactNode {
  const { data, error } = useCode('recording-search', () => import('./SearchDialog'));
  if (error) throw error;
  return data ? <data.default /> : <TypeAhead onClose={closeSearch} />;
}

function Overlays(): ReactNode {
  const isSearching = useRecordingSearch(({ isOpen }) => isOpen);
  return (
    <>
      {useDialog().open?.kind === 'storage' && <StorageDialog />}
      {isSearching && <Search />}
    </>
  );
}

function usePalette(): PaletteEntry[] {
  const { server, recording } = useScope();
  return [
    ...action('Export this recording', recording && (() => attempt(exportWhole([recording])))),
    ...action('Rename or delete the running recording', server?.recording && openStorage),
    ...action('Find a recording', () => openSearch()),
    ...action('Manage recordings and storage', openStorage),
  ];
}

export const recordingsFeature: PageFeature = {
  SidebarSection: RecordingList,
  RecordingActions: RecordingMenu,
  Notices,
  Overlays,
  usePalette,
  paletteSearch: () => import('./PaletteHits'),
};
