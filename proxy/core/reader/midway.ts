import { listKindOf } from '@/lib/protocol/lists';
import type { Timeline } from '@/lib/recording/timeline';

const FLOOD_FRAMES = 16;
const FLOOD_BYTES = 64 * 1024;
/** A server that never answers a list must not make a recording count as connecting for good. */
const CONNECTING_FRAMES = 20;

/** Whether Loupe is in its first handshake with a server, or is waiting for the first lists. */
export const isConnecting = ({ count, tapped, negotiation, catalog }: Timeline): boolean =>
  count < CONNECTING_FRAMES && !tapped && (!negotiation.done || catalog.isListing);

/** `opening` is a handshake, or a list that has further pages. */
export type Midway = 'opening' | 'flood';

/** What the frames after `told` are only more of, if anything. Painting each step would take the CPU that ends it. */
export function midwayOf(timeline: Timeline, told: number): Midway | undefined {
  const { count, catalog } = timeline;
  if (isConnecting(timeline) && timeline.faults.size === 0) return 'opening';
  let bytes = 0;
  let hasPage = false;
  for (let seq = told + 1; seq <= count; seq++) {
    const kind = timeline.kindOf(seq);
    bytes += timeline.size.get(seq);
    if (kind === 'notification' || kind === 'stderr') continue;
    if (!catalog.isPaging || !listKindOf(timeline.methods[timeline.method.get(seq)] ?? '')) return undefined;
    hasPage = true;
  }
  if (hasPage) return 'opening';
  return count - told >= FLOOD_FRAMES || bytes >= FLOOD_BYTES ? 'flood' : undefined;
}
