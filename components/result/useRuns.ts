import { useMemo } from 'react';
import { createStore, type StoreApi, useStore } from 'zustand';
import type { StartedCall } from '@/lib/api/calls';
import type { ViewInput, ViewOutputs } from '@/lib/api/views';
import { holdNews } from '@/lib/browser/news';
import { queryClient, useView, viewKey } from '@/lib/browser/queries';
import { navigate, useRoute } from '@/lib/browser/route';
import { attempt } from '@/lib/browser/toasts';
import type { Exercise } from '@/lib/catalog/exercise';

/** A wait shorter than this is not drawn: it would only flicker, and hold up the result. */
const UNNOTICED_MS = 100;

export interface Runner {
  /** The input of the item's `runs` view. */
  latest: ViewInput<'runs'>;
  /**
   * `seq` is the frame of the run that was last sent. Until the recording has it, an older result must not be shown as
   * its answer. `isSending` is set within UNNOTICED_MS of sending.
   */
  sent: StoreApi<{ seq: number; isSending: boolean }>;
  /** Starts a run. `send` gets `latest`, so that the proxy can return that view with the call. */
  start(send: (runs: ViewInput<'runs'>) => Promise<StartedCall>): void;
}

function runnerOf(latest: ViewInput<'runs'>): Runner {
  const sent: Runner['sent'] = createStore(() => ({ seq: 0, isSending: false }));
  const setSent = (seq: number): void => sent.setState({ seq, isSending: false });
  const key = viewKey('runs', latest);
  const updates = (): number | undefined => queryClient.getQueryState(key)?.dataUpdateCount;
  const start: Runner['start'] = (send) => {
    const before = updates();
    const noticed = setTimeout(() => setSent(Number.POSITIVE_INFINITY), UNNOTICED_MS);
    const started = send(latest)
      .finally(() => clearTimeout(noticed))
      .then(
        ({ seq, runs }) => {
          // If the view was refetched meanwhile, that data may be newer, so keep it.
          if (runs && updates() === before) queryClient.setQueryData(key, runs);
          setSent(seq);
        },
        (failure: unknown) => {
          setSent(0);
          throw failure;
        },
      );
    sent.setState({ isSending: true });
    navigate({ run: undefined, pane: undefined }, { replace: true });
    holdNews(started, UNNOTICED_MS);
    attempt(started);
  };
  return { latest, sent, start };
}

/** What starts an item's runs. A run does not re-render the caller. */
export function useRunner(recording: string, { method, subject, template }: Exercise): Runner {
  // As text, so that a run is still awaited after the item's definition is loaded again.
  const latest = JSON.stringify({ recording, method, subject, template });
  return useMemo(() => runnerOf(JSON.parse(latest)), [latest]);
}

/** Whether a run has only just been sent. */
export const useIsSending = ({ sent }: Runner): boolean => useStore(sent, ({ isSending }) => isSending);

interface Runs {
  data?: ViewOutputs['runs'];
  error: Error | null;
  /** A run was sent a while ago, and is not in the recording yet. */
  isAwaited: boolean;
  /** `data` is still that of the run or recording that was shown before. */
  isPlaceholderData: boolean;
}

export function useRuns({ latest, sent }: Runner): Runs {
  const selected = Number(useRoute('run')) || undefined;
  const { data, error, isPlaceholderData } = useView('runs', { ...latest, selected }, { keep: true });
  const seq = useStore(sent, (state) => state.seq);
  return { data, error, isPlaceholderData, isAwaited: selected === undefined && seq > (data?.call?.seq ?? 0) };
}
