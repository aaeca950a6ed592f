import type { Counts } from './counters';

/** Times are by `performance.now()`. */
export interface Reading extends Counts {
  began: number;
  ended: number;
  /** By this time, each write that it counts had been noticed. Unset until then. */
  settled?: number;
}

/** What is known of a change to a file, and so what its writer must have done. */
export interface Write {
  /** When the first sign of it was noticed. */
  noticed: number;
  /** The times between which it was made. */
  from: number;
  until: number;
  /** The fewest bytes that could make it. None are needed to remove, shorten, move or touch a file. */
  leastBytes: number;
  /** Set if it cannot have been made without making a page dirty, or else by a copy of this many bytes. */
  dirties?: { orCopies: number };
}

/** `outside` means that the server cannot have made the change. `hidden` means that there is nothing to go by. */
export type Writer = 'outside' | 'possibly-server' | 'hidden';

type Counter = 'steps' | 'bytes' | 'dirtied';

/** How far a counter rose over the write. Infinite if that is not known. */
function riseOf(readings: Reading[], { noticed, from, until }: Write, counter: Counter, needsRest: boolean): number {
  const read = readings.filter((reading) => reading[counter] !== undefined);
  const before = read.findLast(({ ended, settled }) => ended <= from && settled !== undefined && settled <= noticed);
  const later = read.filter(({ began }) => began >= until);
  const after = needsRest ? (later.find(({ isStill }) => isStill) ?? later.at(-1)) : later[0];
  if (!before || !after || before.gaps !== after.gaps) return Number.POSITIVE_INFINITY;
  return (after[counter] as number) - (before[counter] as number);
}

/** Whether the server's processes did enough, while a file changed, to have changed it. */
export function writerOf(readings: Reading[], write: Write): Writer {
  const first = readings.findLastIndex(({ ended }) => ended <= write.from);
  if (first < 0 || readings.slice(first).some(({ isHidden }) => isHidden)) return 'hidden';
  if (riseOf(readings, write, 'steps', true) === 0) return 'outside';
  // Pages are counted before a write is noticed, and bytes after.
  if (write.leastBytes === 0 || riseOf(readings, write, 'dirtied', false) > 0) return 'possibly-server';
  const needed = Math.max(write.leastBytes, write.dirties?.orCopies ?? 0);
  return riseOf(readings, write, 'bytes', true) < needed ? 'outside' : 'possibly-server';
}

/** Whether the server may have written any file between two times. */
export function mayHaveWritten(readings: Reading[], from: number, until: number): boolean {
  const span = { noticed: until, from, until, leastBytes: 0 };
  return riseOf(readings, span, 'dirtied', false) > 0 && riseOf(readings, span, 'steps', true) > 0;
}
