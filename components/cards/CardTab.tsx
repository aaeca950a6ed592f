import { useQuery } from '@tanstack/react-query';
import { IdCard } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Empty } from '@/components/ui/Empty';
import { Loading } from '@/components/ui/Loading';
import { Notice } from '@/components/ui/Notice';
import { FillButton } from '@/components/ui/Pane';
import { Revealed } from '@/components/ui/Revealed';
import type { ServerView } from '@/lib/api/server';
import { formatTime } from '@/lib/base/format';
import { act } from '@/lib/browser/api';
import { draftKey, setDraft, useDraft } from '@/lib/browser/drafts';
import { useScope } from '@/lib/browser/scope';
import { cardUrlOf } from '@/lib/cards/address';
import { CardView } from './CardView';
import { Flaws } from './Flaws';

const KEPT_MS = 30 * 60_000;

function ServerCard({ server }: { server: ServerView }): ReactNode {
  const storedAs = draftKey(server.id, 'settings', 'card');
  const { draft: { url } = { url: '' } } = useDraft<{ url: string }>(storedAs);
  // It is fetched only by the button, since a link to this tab must send nothing.
  const { data, error, isFetching, refetch, dataUpdatedAt } = useQuery({
    queryKey: ['card', server.id, server.fingerprint],
    queryFn: async () => ({
      ...(await act('cards/of', { server: server.id, url: url.trim() || undefined })),
      recording: server.recording,
    }),
    enabled: false,
    gcTime: KEPT_MS,
  });
  const usual = URL.canParse(server.url ?? '') ? cardUrlOf(server.url ?? '') : '';
  return (
    <>
      <form
        className="toolbar pr-1 pl-3"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isFetching) void refetch();
        }}
      >
        <input
          aria-label="URL of the card or catalog"
          placeholder={`${usual}, then the site's catalog`}
          spellCheck={false}
          className="field wire min-h-6 w-0 flex-1"
          value={url}
          onChange={({ target }) => setDraft(storedAs, target.value ? { url: target.value } : undefined)}
        />
        {data && !error && <span className="text-muted text-xs">as of {formatTime(dataUpdatedAt).slice(0, 8)}</span>}
        <Button type="submit" look="primary" disabled={isFetching}>
          Fetch the card
        </Button>
        <FillButton />
      </form>
      {isFetching ? (
        <Loading label="Fetching…" />
      ) : error ? (
        <Notice tone="bad" className="m-3">
          {error.message}
        </Notice>
      ) : !data ? (
        <Empty icon={IdCard} title="A card describes a server before anyone connects">
          Fetch it to check it, and to see where it disagrees with the live server.
        </Empty>
      ) : data.cards.length === 0 ? (
        <Empty icon={IdCard} title="No card was found">
          {data.unread.map((line, index) => (
            <p key={index} className="wrap-anywhere">
              <Revealed text={line} />
            </p>
          ))}
        </Empty>
      ) : (
        <div className="min-h-0 flex-1 space-y-4 overflow-auto p-3">
          <Flaws flaws={data.flaws} recording={data.recording} />
          {data.cards.map((card, index) => (
            <CardView key={index} card={card} recording={data.recording} />
          ))}
        </div>
      )}
    </>
  );
}

export default function CardTab(): ReactNode {
  const { server } = useScope();
  return server ? (
    <ServerCard key={server.id} server={server} />
  ) : (
    <Empty icon={IdCard} title="A recording fetches no card">
      If one was fetched at the time, it is in Traffic, and what was wrong with it is in Findings.
    </Empty>
  );
}
