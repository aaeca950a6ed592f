import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Revealed } from '@/components/ui/Revealed';
import type { ActionOutputs } from '@/lib/api/actions';
import { act } from '@/lib/browser/api';
import { queryClient, SERVERS_KEY } from '@/lib/browser/queries';
import { navigate, routeValue, showSubject } from '@/lib/browser/route';
import type { SearchAnswer, SearchHit, SearchInput, TextMatch } from '@/lib/search/api';
import { rowKey } from '@/lib/traffic/row-key';

/** Asks again until all is searched, or `enough` are found. Until a new input is answered, the last answer stays. */
export const useHits = (input: SearchInput, enough = Number.POSITIVE_INFINITY): UseQueryResult<SearchAnswer> =>
  useQuery({
    queryKey: ['action', 'search/recordings', input],
    queryFn: () => act('search/recordings', input),
    placeholderData: keepPreviousData,
    gcTime: 0,
    refetchInterval: ({ state: { data, error } }) =>
      !error && data && data.left > 0 && data.total < enough ? 1 : false,
  });

/** Opens the recording, or the server that is writing it, at the frame that matched. */
export function showHit({ info: { id }, match }: SearchHit): void {
  const { servers = [] } = queryClient.getQueryData<ActionOutputs['servers']>(SERVERS_KEY) ?? {};
  const server = servers.find(({ recording }) => recording === id)?.id;
  showSubject(server ? { server } : { recording: id });
  if (!match) return;
  // A filter, or the view that has no rows, would hide the frame.
  const view = routeValue('view') === 'stats' ? undefined : routeValue('view');
  navigate({ row: rowKey({ recording: id, seq: match.seq }), filter: undefined, view }, { replace: true });
}

export const MatchedText = ({ before, text, after }: TextMatch): ReactNode => (
  <span className="wire">
    <Revealed text={before} />
    <mark>
      <Revealed text={text} />
    </mark>
    <Revealed text={after} />
  </span>
);
