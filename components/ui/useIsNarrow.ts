import { useSyncExternalStore } from 'react';

/** The same width as the `narrow:` variant in components/globals.css. */
const NARROW = '(width < 960px)';

function subscribe(listener: () => void): () => void {
  const query = matchMedia(NARROW);
  query.addEventListener('change', listener);
  return () => query.removeEventListener('change', listener);
}

/** Whether the window is too narrow for panes side by side, as it is beside an editor. */
export const useIsNarrow = (): boolean => useSyncExternalStore(subscribe, () => matchMedia(NARROW).matches);
