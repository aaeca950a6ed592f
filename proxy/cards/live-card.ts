import type { CardReport } from '@/lib/cards/api';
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
  const report = await findCard(new Documents({ config, seconds, recorded: { wire: peer, cause } }), endpoint, url);
  const live = { url: endpoint, transport: peer.transport.name, revision, greeting };
  const cards = report.cards.map((card) => (card.text ? compared(card, live) : card));
  for (const flaw of [...report.flaws, ...cards.flatMap(({ flaws }) => flaws)]) {
    const frame = recordEvent(peer.recording, peer.connection, { event: 'flaw', ...flaw }, cause);
    if (namesFrames) flaw.frame = frame;
  }
  return { ...report, cards };
}
