import {
  keepPreviousData,
  notifyManager,
  QueryClient,
  type QueryKey,
  skipToken,
  type UseQueryResult,
  useQuery,
} from '@tanstack/react-query';
import { useState } from 'react';
import type { ActionInput, ActionName, ActionOutput, ActionOutputs } from '@/lib/api/actions';
import type { ViewInput, ViewName, ViewOutputs } from '@/lib/api/views';
import type { RecordingInfo } from '@/lib/recording/info';
import type { Window } from '@/lib/views/tree';
import { act, fetchView } from './api';

// Notify components in a microtask. The default is a timer, which often misses the next animation frame.
notifyManager.setScheduler(queueMicrotask);

/**
 * Queries never go stale by time, since the WebSocket reports changes. Unused data is dropped after 3 s to bound
 * memory.
 */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Number.POSITIVE_INFINITY, gcTime: 3000, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

export const SERVERS_KEY = ['servers'];

export const serversQuery = { queryKey: SERVERS_KEY, queryFn: () => act('servers', {}) };

export const useServers = (): UseQueryResult<ActionOutputs['servers']> => useQuery(serversQuery);

/** The result of a read-only action. It is fetched again when the proxy reports that the action's data changed. */
export const useAction = <Name extends ActionName>(
  name: Name,
  input: ActionInput<Name> | undefined,
): UseQueryResult<ActionOutput<Name>> =>
  useQuery({ queryKey: ['action', name, input], queryFn: input ? () => act(name, input) : skipToken });

interface ViewOptions {
  /** Keep showing the previous data while the data for a new input loads. */
  keep?: boolean;
  /** Do not refetch when the recording grows. */
  paused?: boolean;
}

export const viewKey = <Name extends ViewName>(name: Name, input: ViewInput<Name> | undefined): QueryKey => [
  'view',
  name,
  input,
];

/** A view that is refetched as its recordings grow. Without an input, nothing is fetched. */
export const useView = <Name extends ViewName>(
  name: Name,
  input: ViewInput<Name> | undefined,
  { keep, paused }: ViewOptions = {},
): UseQueryResult<ViewOutputs[Name]> =>
  useQuery({
    queryKey: viewKey(name, input),
    queryFn: input ? () => fetchView(name, input) : skipToken,
    placeholderData: keep && input ? keepPreviousData : undefined,
    meta: { paused },
    // A catalog is fetched only when it has changed, and comparing a long one would hold the page up.
    structuralSharing: name !== 'catalog',
  });

/** What the store knows of one recording. Undefined until it is fetched, and if there is no such recording. */
export const useRecordingInfo = (id: string | undefined): RecordingInfo | undefined =>
  useView('recordings', id ? { ids: [id] } : undefined).data?.recordings[0];

/** Fetches the lists of recordings again, without waiting for the proxy to report the change. */
export const refreshRecordings = (): Promise<void> =>
  queryClient.invalidateQueries({ predicate: ({ queryKey: [, name] }) => name === 'recordings' || name === 'listed' });

type WindowedName = 'tree' | 'table' | 'text' | 'hex';

export const FIRST_WINDOW: Window = { offset: 0, limit: 80 };

/** Rows of a body, a window at a time. `data.offset` is that of the loaded window, which may lag the requested one. */
export function useRows<Name extends WindowedName>(
  name: Name,
  input: Omit<ViewInput<Name>, keyof Window> | undefined,
): { data?: ViewOutputs[Name] & { offset: number }; error: Error | null; onWindow(window: Window): void } {
  const [window, onWindow] = useState(FIRST_WINDOW);
  const { data, error } = useQuery({
    queryKey: ['rows', name, input, window],
    queryFn: input
      ? async () => ({ ...(await fetchView(name, { ...input, ...window } as ViewInput<Name>)), offset: window.offset })
      : skipToken,
    placeholderData: keepPreviousData,
  });
  return { data, error, onWindow };
}
