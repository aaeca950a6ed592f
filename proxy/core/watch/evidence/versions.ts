import { constants, type Stats } from 'node:fs';
import { type FileHandle, open, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Write } from './readings';

const IS_LINUX = process.platform === 'linux';
const MAX_FILE_BYTES = 8 * 2 ** 20;
const MAX_KEPT_BYTES = 32 * 2 ** 20;
/** A file's times come from a clock that lags by up to this. */
const TICK_MS = 10;
/** Elsewhere than on Linux, the system gathers changes before it reports them. */
const NOTICE_LAG_MS = IS_LINUX ? 0 : 300;
/** A file that was made longer than this before it got its name was moved there, which takes no write. */
const MOVED_MS = 2000;
/** Linux writes a dirty page out within 30 s, or 10 minutes in laptop mode. */
const WRITTEN_OUT_MS = 11 * 60_000;
const MAX_FLUSHED_AT_START = 200;
const EXT4 = 0xef53;
/** XFS, Btrfs, F2FS and overlayfs count dirty pages as ext4 does, but may copy a file without making any. */
const SHARING_SYSTEMS = [0x58465342, 0x9123683e, 0xf2f52010, 0x794c7630];

/** When the system first and last reported a change to a file. */
interface Report {
  path: string;
  since: number;
  at: number;
}

interface Version {
  stats: Stats;
  content?: Buffer;
  /** Since when it has had no dirty page. */
  cleanSince?: number;
}

/** The fewest bytes that turn one content into another in place. A file can be cut, or extended with zeros, for none. */
function bytesBetween(before: Buffer, after: Buffer): number {
  let count = 0;
  for (let index = 0; index < after.length; index++) if (after[index] !== 0 && after[index] !== before[index]) count++;
  return count;
}

export const sinceStart = (epochMs: number): number => performance.now() - (Date.now() - epochMs);
/** A file's number is reused. Where its birth is not known, Node gives the time of its last change for that. */
const isSameFile = (a: Stats, b: Stats): boolean =>
  a.ino === b.ino && (a.birthtimeMs === b.birthtimeMs || [a, b].every((each) => each.birthtimeMs === each.ctimeMs));

/** What is known of a change from the system's reports alone. */
export const reportedWrite = ({ since, at }: Report): Write => ({
  noticed: since,
  from: since - NOTICE_LAG_MS,
  until: at,
  leastBytes: 0,
});

/** Remembers source files as they were, to tell what it took to change one. Only Linux has a use for their content. */
export class Versions {
  private readonly known = new Map<string, Version>();
  private keptBytes = 0;

  async remember(paths: string[], isWanted: () => boolean): Promise<void> {
    let flushed = 0;
    for (const path of IS_LINUX ? paths : []) {
      if (!isWanted() || this.keptBytes >= MAX_KEPT_BYTES) return;
      const version = this.known.has(path) ? undefined : await this.read(path);
      if (!version || this.known.has(path)) continue;
      this.keep(path, version);
      if (Date.now() - version.stats.ctimeMs > WRITTEN_OUT_MS) version.cleanSince = performance.now();
      else if (flushed++ < MAX_FLUSHED_AT_START) void this.flush(path);
    }
  }

  /** `touchedAt` says when the system last reported a change to the file. */
  async writeOf(change: Report, touchedAt: () => number | undefined): Promise<Write> {
    const { path, since, at } = change;
    const before = this.known.get(path);
    const after = await this.read(path);
    this.keep(path, after);
    const reported = Math.max(at, touchedAt() ?? at);
    const write = reportedWrite({ ...change, at: reported });
    if (!after) return write;

    const { stats, content } = after;
    const changedAt = sinceStart(stats.ctimeMs);
    // A file in a new folder has no report of its own, and is placed by its times alone.
    if (changedAt > reported + 1) write.until = Math.min(performance.now(), changedAt + TICK_MS);
    const bornAt = sinceStart(Math.min(stats.birthtimeMs || stats.mtimeMs, stats.mtimeMs)) - 1;
    const isNew = before ? !isSameFile(before.stats, stats) : bornAt > since - MOVED_MS;
    const isWrittenAnew = isNew && bornAt > since - MOVED_MS;
    if (isWrittenAnew) write.from = Math.min(write.from, bornAt);
    if (changedAt < since - TICK_MS || !IS_LINUX) write.from = Math.min(write.from, changedAt - 1);

    const base = isNew ? isWrittenAnew && Buffer.alloc(0) : before?.content;
    if (!base || !content) return write;
    const isClean = isNew || (before?.cleanSince ?? Number.POSITIVE_INFINITY) < write.from;
    const dirties = isClean ? await this.dirtying(path, stats.size) : undefined;
    return { ...write, leastBytes: bytesBetween(base, content), size: stats.size, dirties };
  }

  /** Writes the file's pages to disk, so that the next write to it must make one dirty, which is counted. */
  async flush(path: string): Promise<void> {
    const version = this.known.get(path);
    if (!IS_LINUX || !version) return;
    await withFile(path, async (file) => {
      await file.datasync();
      version.cleanSince = performance.now();
    });
  }

  private async dirtying(path: string, size: number): Promise<Write['dirties']> {
    const system = await statfs(dirname(path)).catch(() => undefined);
    if (system?.type === EXT4) return { orCopies: Number.POSITIVE_INFINITY };
    return system && SHARING_SYSTEMS.includes(system.type) ? { orCopies: size } : undefined;
  }

  private read(path: string): Promise<Version | undefined> {
    return withFile(path, async (file) => {
      const first = await file.stat();
      const isRead = IS_LINUX && first.isFile() && first.size <= MAX_FILE_BYTES;
      return isRead ? { content: await file.readFile(), stats: await file.stat() } : { stats: first };
    });
  }

  private keep(path: string, version: Version | undefined): void {
    this.keptBytes -= this.known.get(path)?.content?.length ?? 0;
    this.known.delete(path);
    if (!version) return;
    // Files that change are the ones that matter, so they may go past the limit that the others stop at.
    const fits = this.keptBytes < 2 * MAX_KEPT_BYTES;
    this.known.set(path, fits ? version : { stats: version.stats });
    if (fits) this.keptBytes += version.content?.length ?? 0;
  }
}

/** Undefined if the file cannot be read, or is a link. Opening a named pipe does not wait. */
async function withFile<Value>(path: string, use: (file: FileHandle) => Promise<Value>): Promise<Value | undefined> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW).catch(() => {});
  if (!file) return undefined;
  return use(file)
    .catch(() => undefined)
    .finally(() => file.close().catch(() => {}));
}
