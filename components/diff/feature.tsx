import { GitCompareArrows, Repeat2 } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { Button } from '@/components/ui/Button';
import { TypeAhead } from '@/components/ui/TypeAhead';
import type { ServerView } from '@/lib/api/server';
import { action, type PageFeature, type PaletteEntry } from '@/lib/browser/feature';
import { useRoute } from '@/lib/browser/route';
import { useScope } from '@/lib/browser/scope';
import type { RecordingInfo } from '@/lib/recording/info';
import { offerReplay, showDiff, useReplayOffer } from './show';

const ReplayDialog = lazy(() => import('./ReplayDialog'));

function RecordingActions({ info }: { info: RecordingInfo }): ReactNode {
  return (
    <>
      <Button
        look="quiet"
        icon={GitCompareArrows}
        title="See what changed in another recording"
        onClick={() => showDiff(info.id)}
      >
        Compare
      </Button>
      <Button
        look="quiet"
        icon={Repeat2}
        title="Send its calls to a server, and see what changed"
        onClick={() => offerReplay(info.id)}
      >
        Replay…
      </Button>
    </>
  );
}

function Overlays({ servers }: { servers: ServerView[] }): ReactNode {
  const { recording } = useReplayOffer();
  return (
    recording && (
      <Suspense fallback={<TypeAhead onClose={() => offerReplay(undefined)} />}>
        <ReplayDialog key={recording} recording={recording} servers={servers} />
      </Suspense>
    )
  );
}

function usePalette(): PaletteEntry[] {
  const scope = useScope();
  const recording = useRoute('diff') ?? scope.recording;
  return [
    ...action('Compare this recording with another', recording && (() => showDiff(recording))),
    ...action('Replay this recording against a server', recording && (() => offerReplay(recording))),
  ];
}

export const diffFeature: PageFeature = {
  screen: { routeKey: 'diff', Screen: lazy(() => import('./DiffPage')) },
  RecordingActions,
  Overlays,
  usePalette,
};
