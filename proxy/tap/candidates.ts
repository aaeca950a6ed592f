import type { RecordingInfo } from '@/lib/recording/info';
import { candidatesFor, isLikeTarget, MAX_CANDIDATES, OWN_SOURCES } from '@/lib/tap/compare/counterpart';
import type { Database } from '@/proxy/core/store/database';
import { allOf, among, type Condition, listRecordings } from '@/proxy/core/store/recordings';

/** `candidatesFor`, without reading every recording of the folder. */
export function storedCandidatesFor(db: Database, tapped: RecordingInfo): RecordingInfo[] {
  const newest = (condition: Condition): RecordingInfo[] =>
    listRecordings(db, allOf(among('source', OWN_SOURCES), condition), { limit: MAX_CANDIDATES });
  const targets = db.all<{ target: string }>('SELECT DISTINCT target FROM recordings').map(({ target }) => target);
  const same = newest(['target = ? OR server = ?', tapped.target, tapped.server ?? null]);
  const like = newest(
    among(
      'target',
      targets.filter((target) => isLikeTarget(target, tapped.target)),
    ),
  );
  return candidatesFor(tapped, [...same, ...like.filter(({ id }) => !same.some((each) => each.id === id))]);
}
