import { actionRoutes, type Routes } from '@/lib/api/router';
import { searchInputs } from '@/lib/search/api';
import type { Services } from '@/proxy/core/http/services';
import { indexInBackground, searchThread } from './search-thread';

export const searchActions = ({ store, registry }: Services): Routes =>
  actionRoutes(searchInputs, {
    async 'search/recordings'(input) {
      const names = Object.fromEntries(registry.list().map(({ id, name }) => [id, name]));
      const answer = await searchThread(store).call('search', input, names);
      // A search box opens empty, so the index is read while the user types. An error recurs in the next search.
      if (input.text === '')
        searchThread(store)
          .call('loadIndex')
          .catch(() => {});
      void indexInBackground(store);
      return answer;
    },
  });
