import { listKindOf } from '@/lib/protocol/lists';
import type { Timeline } from '@/lib/recording/timeline';

const FLOOD_FRAMES = 16;
const FLOOD_BYTES = 64 * 1024;

/**
 * Whether the frames after `told` are only more of a flood, or of a list that has further pages. Painting each step of
 * those would take the CPU that brings their end.
 */
export function isMidway(timeline: Timeline, told: number): boolean {
  const { count, catalog } = timeline;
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
