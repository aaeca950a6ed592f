import { listKindOf } from '@/lib/protocol/lists';
import type { Timeline } from '@/lib/recording/timeline';

const FLOOD_FRAMES = 16;
const FLOOD_BYTES = 64 * 1024;
/** A server that never answers a list must not make a recording count as connecting for good. */
const CONNECTING_FRAMES = 20;

/** Whether Loupe is in its first handshake with a server, or is waiting for the first lists. */
export const isConnecting = ({ count, tapped, negotiation, catalog }: Timeline): boolean =>
  count < CONNECTING_FRAMES && !tapped && (!negotiation.done || catalog.isListing);

/**
 * Whether the frames after `told` are only more of a handshake, a flood or a list that has further pages. Painting each
 * step of those would take the CPU that brings their end.
 */
export function isMidway(timeline: Timeline, told: number): boolean {
  const { count, catalog } = timeline;
  if (isConnecting(timeline) && timeline.faults.size === 0) return true;
  let bytes = 0;
  let hasPage = false;
  for (let seq = told + 1; seq <= count; seq++) {
    const kind = timeline.kindOf(seq);
    bytes += timeline.size.get(seq);
    if (kind === 'notification' || kind === 'stderr') continue;
    if (!catalog.isPaging || !listKindOf(timeline.methods[timeline.method.get(seq)] ?? '')) return false;
    hasPage = true;
  }
  return hasPage || count - told >= FLOOD_FRAMES || bytes >= FLOOD_BYTES;
}
