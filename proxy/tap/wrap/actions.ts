import { actionRoutes, type Routes } from '@/lib/api/router';
import type { TapSpans } from '@/lib/tap/spans';
import { wrapInputs } from '@/lib/tap/wrap/api';
import type { Services } from '@/proxy/core/http/services';
import { checkedSpans } from '../setup/span-flags';

/** The editors load on first use, since every page asks for the running taps. */
export function wrapActions({ store: { home }, news }: Services): Routes {
  const open = async ({ path, server, spans }: { path: string; server: string; spans?: TapSpans }) =>
    new (await import('./wrap')).EntryWrap(home, path, server, checkedSpans(spans));
  const tell = (): void => news.tell({ actions: ['taps/configs'] });
  return actionRoutes(wrapInputs, {
    'taps/configs': async ({ path }) => ({ configs: (await import('./list')).listHostConfigs(home, path) }),
    'taps/plan': async (entry) => (await open(entry)).plan(),
    'taps/wrap': async (input) => ({ backup: await (await open(input)).apply(input).finally(tell) }),
    'taps/unwrap': (entry) =>
      open(entry)
        .then((wrap) => wrap.undo())
        .finally(tell),
    'taps/resume': async (entry) => (await open(entry)).resume(),
  });
}
