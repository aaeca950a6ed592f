import { INSPECTOR_MODE } from '@/lib/config/inspector-mode';
import { command, words } from '@/proxy/core/cli/program';
import type { Feature } from '@/proxy/core/feature';

function commands(): void {
  command(INSPECTOR_MODE, "take the flags of the official Inspector's --cli mode; see --cli --help").action(async () =>
    (await import('./run')).runAsInspector(words),
  );
}

export const inspectorFeature: Feature = {
  commands,
};
