import { formatCount, plural } from '@/lib/base/format';
import type { SearchProgress } from './api';

/** What a search has found, and what it has not looked at. */
export function statusOf({ recordings, left, unreadable, total }: SearchProgress): string {
  const all = plural(recordings, 'recording');
  if (left > 0) return `${formatCount(total)} found so far, with ${formatCount(left)} of ${all} still to search.`;
  if (recordings === 0) return 'There are no recordings yet.';
  if (unreadable > 0) return `${formatCount(total)} found, but ${formatCount(unreadable)} of ${all} could not be read.`;
  return total === 0 ? `No match in ${all}.` : `${formatCount(total)} of ${all}.`;
}
