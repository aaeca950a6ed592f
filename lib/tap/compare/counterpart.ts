import type { RecordingInfo } from '@/lib/recording/info';

export const OWN_SOURCES: RecordingInfo['source'][] = ['page', 'command'];

const withoutFolders = (target: string): string =>
  target.includes('://') ? target : target.replace(/'?[^\s']*[/\\]|'/g, '');

export const isLikeTarget = (one: string, other: string): boolean => withoutFolders(one) === withoutFolders(other);

/** Each candidate is read, to learn whether Loupe acted as a host in it. */
export const MAX_CANDIDATES = 12;

/**
 * The recordings of Loupe's that may be put beside a tapped one, the likeliest first; `recordings` has the newest first.
 * The host's folder and variables make it another server than Loupe's, so a like command counts too.
 */
export function candidatesFor(tapped: RecordingInfo, recordings: RecordingInfo[]): RecordingInfo[] {
  const own = recordings.filter(({ source }) => OWN_SOURCES.includes(source));
  const same = own.filter(
    ({ server, target }) => target === tapped.target || (server !== undefined && server === tapped.server),
  );
  const like = own.filter(({ target }) => isLikeTarget(target, tapped.target));
  return [...new Set([...same, ...like])].slice(0, MAX_CANDIDATES);
}

/** The one to offer first. A run in a host's way is not Loupe's own, so it comes last. */
export const counterpartAmong = (
  candidates: RecordingInfo[],
  acting: Record<string, string | undefined>,
): RecordingInfo | undefined => candidates.find(({ id }) => !acting[id]) ?? candidates[0];
