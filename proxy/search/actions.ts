import { actionRoutes, type Routes } from '@/lib/api/router';
import { searchInputs } from '@/lib/search/api';
import type { Services } from '@/proxy/core/http/services';
import { indexInBackground, searchThread } from './search-thread';
import { serverNamesIn } from './server-names';

export const searchActions = ({ store }: Services): Routes =>
  actionRoutes(searchInputs, {
    async 'search/recordings'(input) {
      const answer = await searchThread(store).call('search', input, serverNamesIn(store.home));
      // An error recurs in the next search, which reports it.
      searchThread(store)
        .call('workAhead')
        .catch(() => {});
      void indexInBackground(store);
      return answer;
    },
  });
