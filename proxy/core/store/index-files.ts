import { readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Database } from './database';
import { isRunning } from './running';

// A long recording's index is `indexes/ID`. While it is being written, it is `ID.PID.THREAD`.

export const indexFolderOf = (db: Database): string => join(dirname(db.path), 'indexes');

/** Undefined for an id that is no safe file name, which Loupe never gives. */
export const indexPathOf = (db: Database, id: string): string | undefined =>
  /^[\w-]+$/.test(id) ? join(indexFolderOf(db), id) : undefined;

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function sizeOfFile(path: string): number {
  try {
    return statSync(path).size;
  } catch {
    return 0;
  }
}

/** What the recordings and their indexes take together. */
export function storedBytes(db: Database): number {
  const folder = indexFolderOf(db);
  return namesIn(folder).reduce((sum, name) => sum + sizeOfFile(join(folder, name)), db.usedBytes);
}

function removeWhere(db: Database, test: (name: string) => boolean): void {
  const folder = indexFolderOf(db);
  for (const name of namesIn(folder).filter(test))
    try {
      rmSync(join(folder, name), { force: true });
    } catch {
      // The next sweep tries again.
    }
}

export const removeIndex = (db: Database, id: string): void => removeWhere(db, (name) => name === id);

/** Makes room for frames, which cannot be made again as an index can. */
export const removeAllIndexes = (db: Database): void => removeWhere(db, () => true);

/** Removes the indexes of recordings that are gone, and what a killed process had half written. */
export function sweepIndexes(db: Database): void {
  removeWhere(db, (name) => {
    const [id = '', pid] = name.split('.');
    return (pid !== undefined && !isRunning(Number(pid))) || !db.get('SELECT 1 FROM recordings WHERE id = ?', id);
  });
}
