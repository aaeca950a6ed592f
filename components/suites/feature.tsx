import { lazy, type ReactNode, Suspense } from 'react';
import { TypeAhead } from '@/components/ui/TypeAhead';
import { action, type PageFeature, type PaletteEntry } from '@/lib/browser/feature';
import { askForSuitePath, closeSuiteDialog, saveRange, startSuite, useSuiteOffer } from '@/lib/browser/save-to-suite';
import { useScope } from '@/lib/browser/scope';
import { showSuite, useSuites } from '@/lib/browser/suites';
import { SuiteList } from './SuiteList';

const SaveDialog = lazy(() => import('./SaveDialog'));
const OpenDialog = lazy(() => import('./OpenDialog'));

function Overlays(): ReactNode {
  const { offer, opening } = useSuiteOffer();
  return (
    <Suspense fallback={<TypeAhead onClose={closeSuiteDialog} />}>
      {offer ? <SaveDialog offer={offer} /> : opening && <OpenDialog />}
    </Suspense>
  );
}

function usePalette(): PaletteEntry[] {
  const { server, recording } = useScope();
  const suites = useSuites().data?.suites ?? [];
  return [
    ...suites.map(({ file }) => ({ group: 'suite', label: file, run: () => showSuite(file) })),
    ...action('New suite', () => startSuite(server)),
    ...action('Open a suite', askForSuitePath),
    ...action('Make a suite of the traffic', recording && (() => saveRange(recording, {}))),
  ];
}

export const suitesFeature: PageFeature = {
  screen: { routeKey: 'suite', Screen: lazy(() => import('./SuitePage')) },
  SidebarSection: SuiteList,
  Overlays,
  usePalette,
};
