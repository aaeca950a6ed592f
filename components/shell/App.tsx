import { QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, useEffect, useSyncExternalStore } from 'react';
import { Boundary } from '@/components/ui/Boundary';
import { takeToken } from '@/lib/browser/api';
import { guardClick } from '@/lib/browser/click-guard';
import { guardKey, noteMove } from '@/lib/browser/key-guard';
import { queryClient, serversQuery } from '@/lib/browser/queries';
import { Shell } from './Shell';

if (typeof window !== 'undefined') {
  takeToken();
  // The guards listen first, so that no handler on the page sees what they refuse.
  addEventListener('click', guardClick, true);
  addEventListener('keydown', guardKey, true);
  addEventListener('pointerdown', noteMove, true);
  addEventListener('focusin', noteMove, true);
  // Pasting the printed URL into an open tab changes only the fragment.
  addEventListener('hashchange', () => takeToken() && location.reload());
  // The page cannot render without the server list, so fetch it while React starts.
  void queryClient.prefetchQuery(serversQuery);
}

const never = () => (): void => {};

/** Renders only in the browser, where the token and the URL are. */
export function App({ isReady }: { isReady: boolean }): ReactNode {
  const inBrowser = useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
  // Next's router writes the URL that it found once more before it is ready, token and all.
  useEffect(() => void (isReady && takeToken()), [isReady]);
  return (
    <QueryClientProvider client={queryClient}>
      <Boundary>{inBrowser && isReady && <Shell />}</Boundary>
    </QueryClientProvider>
  );
}
