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
  /** The size that it left the file with. */
  size?: number;
  /** Set if it cannot have been made without making a page dirty, or else by a copy of this many bytes. */
  dirties?: { orCopies: number };
}

/** `outside` means that the server cannot have made the change. `hidden` means that there is nothing to go by. */
export type Writer = 'outside' | 'possibly-server' | 'hidden';

/** What was written between two readings. */
interface Burst {
  bytes: number;
  dirtied: number;
  /** The same for bursts of just as many calls, bytes and pages. */
  shape: string;
}

type Counter = 'steps' | 'bytes' | 'dirtied';

const ROUTINE_REPEATS = 3;
const PAGE_BYTES = 4096;
/** What a runtime may write to its own pipes along with a file. */
const OVERHEAD_BYTES = 512;

/** The readings of a counter from just before a write to just after it. Undefined if any writes went uncounted. */
function around(all: Reading[], write: Write, counter: Counter, needsRest = false): Reading[] | undefined {
  const { noticed, from, until } = write;
  const read = all.filter((reading) => reading[counter] !== undefined);
  const before = read.findLast(({ ended, settled }) => ended <= from && settled !== undefined && settled <= noticed);
  const later = read.filter(({ began }) => began >= until);
  const after = needsRest ? (later.find(({ isStill }) => isStill) ?? later.at(-1)) : later[0];
  if (!before || !after || before.gaps !== after.gaps) return undefined;
  return read.slice(read.indexOf(before), read.indexOf(after) + 1);
}

function hasRisen(all: Reading[], write: Write, counter: Counter, needsRest = false): boolean {
  const readings = around(all, write, counter, needsRest);
  return !readings || readings[0]?.[counter] !== readings.at(-1)?.[counter];
}

const burstsOf = (readings: Reading[]): Burst[] =>
  readings.slice(1).map(({ bytes = 0, writes = 0, dirtied = 0 }, index) => {
    const last = readings[index] as Required<Reading>;
    const burst = { bytes: bytes - last.bytes, dirtied: dirtied - last.dirtied };
    return { ...burst, shape: `${writes - last.writes} ${burst.bytes} ${burst.dirtied}` };
  });

/** The shapes of the bursts that the server made again and again between two times, in which it changed no source. */
export function routineOf(readings: Reading[], from: number, until: number): Set<string> {
  const counts = new Map<string, number>();
  const span = readings.filter(({ began, settled = until }) => began > from && settled < until);
  for (const { shape } of burstsOf(span)) counts.set(shape, (counts.get(shape) ?? 0) + 1);
  return new Set([...counts].flatMap(([shape, count]) => (count >= ROUTINE_REPEATS ? [shape] : [])));
}

/** Whether the server's processes did enough, while a file changed, to have changed it. */
export function writerOf(readings: Reading[], write: Write, routine = new Set<string>()): Writer {
  const first = readings.findLastIndex(({ ended }) => ended <= write.from);
  if (first < 0 || readings.slice(first).some(({ isHidden }) => isHidden)) return 'hidden';
  if (!hasRisen(readings, write, 'steps', true)) return 'outside';
  // Pages are counted before a write is noticed, and bytes after.
  const paged = around(readings, write, 'dirtied');
  const written = around(readings, write, 'bytes', true);
  if (write.leastBytes === 0 || !paged || !written) return 'possibly-server';

  // A database's usual commit has no room in it for another file, unless it is that file's size itself.
  const { size = 0 } = write;
  const isCommit = ({ bytes, shape }: Burst): boolean =>
    routine.has(shape) && bytes >= PAGE_BYTES && (bytes < size || bytes > size + OVERHEAD_BYTES);
  const dirtying = burstsOf(paged).filter((burst) => burst.dirtied > 0 && !isCommit(burst));
  // A write through io_uring or a memory map shows no bytes, or only the 8 that wake a thread.
  if (dirtying.some(({ shape, bytes }) => !routine.has(shape) || bytes % 8 === 0)) return 'possibly-server';
  const bytes = burstsOf(written).reduce((sum, burst) => sum + (isCommit(burst) ? 0 : burst.bytes), 0);
  const needed = Math.max(write.leastBytes, (dirtying.length === 0 && write.dirties?.orCopies) || 0);
  return bytes < needed ? 'outside' : 'possibly-server';
}

/** Whether the server may have written any file between two times. */
export function mayHaveWritten(readings: Reading[], from: number, until: number): boolean {
  const span = { noticed: until, from, until, leastBytes: 0 };
  return hasRisen(readings, span, 'dirtied') && hasRisen(readings, span, 'steps', true);
}
