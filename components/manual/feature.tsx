import { lazy, type ReactNode, Suspense, useEffect } from 'react';
import { TypeAhead } from '@/components/ui/TypeAhead';
import { action, type PageFeature } from '@/lib/browser/feature';
import { openTutorial, toggleManual } from '@/lib/browser/manual';
import { navigate, useRoute } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';

const ManualPanel = lazy(() => import('./ManualPanel'));

function Overlays(): ReactNode {
  const topic = useRoute('manual');
  const scope = useScope();
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      // A dialog is modal, so the manual would be out of reach behind it.
      if (event.key !== 'F1' || event.repeat || document.querySelector('dialog[open]')) return;
      event.preventDefault();
      event.stopPropagation();
      toggleManual(scope);
    }
    addEventListener('keydown', onKeyDown, true);
    return () => removeEventListener('keydown', onKeyDown, true);
  }, [scope]);
  return (
    topic && (
      <Suspense fallback={<TypeAhead onClose={() => navigate({ manual: undefined })} />}>
        <ManualPanel topic={topic} />
      </Suspense>
    )
  );
}

export const manualFeature: PageFeature = {
  Overlays,
  usePalette: () => [
    ...action('Open the manual', () => navigate({ manual: 'README' })),
    ...action('Open the tutorial', openTutorial),
  ],
};
