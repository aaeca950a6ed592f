import type { CardReport, Flaw } from '@/lib/cards/api';
import { compared } from '@/lib/cards/compare';
import type { Connection } from '@/proxy/core/client/connection';
import { recordEvent } from '@/proxy/core/store/recorder';
import { findCard } from './discover';
import { Documents } from './documents';

/** Finds a connected server's card and compares the two. The requests and the flaws go into its recording. */
export async function liveCard(
  { session }: Connection,
  { url, seconds, namesFrames }: { url?: URL; seconds?: number; namesFrames?: boolean },
): Promise<CardReport> {
  const { peer, revision, greeting } = session;
  const { config } = session.context;
  const endpoint = config.url ?? '';
  const cause = recordEvent(peer.recording, peer.connection, {
    event: 'note',
    message: "Looking for the server's card.",
  });
  // Several documents are fetched at once, so each needs a cause of its own to keep its request and answer together.
  const begin = (): number =>
    recordEvent(peer.recording, peer.connection, { event: 'note', message: 'Fetching a card or a catalog.' }, cause);
  const report = await findCard(new Documents({ config, seconds, recorded: { wire: peer, begin } }), endpoint, url);
  const live = { url: endpoint, transport: peer.transport.name, revision, greeting };
  const cards = report.cards.map((card) => (card.text ? compared(card, live) : card));
  function record({ frame: own, ...flaw }: Flaw, fetch = own ?? cause): Flaw {
    const frame = recordEvent(peer.recording, peer.connection, { event: 'flaw', ...flaw }, fetch);
    return namesFrames ? { ...flaw, frame } : flaw;
  }
  return {
    ...report,
    flaws: report.flaws.map((flaw) => record(flaw)),
    cards: cards.map(({ frame, ...card }) => ({ ...card, flaws: card.flaws.map((flaw) => record(flaw, frame)) })),
  };
}
