import type { ReactNode } from 'react';
import { PaletteItem } from '@/components/ui/PaletteItem';
import { Revealed } from '@/components/ui/Revealed';
import { MAX_SEARCH_LENGTH } from '@/lib/search/limits';
import { statusOf } from '@/lib/search/status';
import { shortDate } from './facts';
import { MatchedText, showHit, useHits } from './hits';
import { openSearch } from './open-search';

const SHOWN = 5;
const NOTE = 'px-2.5 py-1 text-muted';

/** The first recordings that match what is typed in the palette, and the way to the rest. */
export default function PaletteHits({ search }: { search: string }): ReactNode {
  const text = search.trim().slice(0, MAX_SEARCH_LENGTH);
  const { data, error } = useHits({ text, offset: 0, limit: SHOWN }, SHOWN + 1);
  if (text === '') return null;
  if (error) return <p className={NOTE}>Recordings could not be searched. {error.message}</p>;
  if (data?.text !== text) return <p className={NOTE}>Searching recordings…</p>;
  return (
    <>
      {data.hits.map((hit) => (
        <PaletteItem
          key={hit.info.id}
          value={hit.info.id}
          group={`recording, ${shortDate(hit.info.startedAt)}`}
          run={() => showHit(hit)}
        >
          <Revealed text={hit.info.name} />
          <span className="pl-3 text-muted">
            {hit.match ? (
              <MatchedText {...hit.match} before={hit.match.before.replace(/^.+(.{16})$/su, '…$1')} />
            ) : (
              <Revealed text={hit.info.target} />
            )}
          </span>
        </PaletteItem>
      ))}
      {data.total > SHOWN ? (
        <PaletteItem value="more recordings" group="search" run={() => openSearch(text)}>
          All recordings that match…
        </PaletteItem>
      ) : (
        (data.total === 0 || data.left > 0 || data.unreadable > 0) && <p className={NOTE}>{statusOf(data)}</p>
      )}
    </>
  );
}
