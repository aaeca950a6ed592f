import { existsSync, type FSWatcher, lstatSync, watch } from 'node:fs';
import { lstat, readdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { formatCount } from '@/lib/base/format';
import { messageOf } from '@/lib/base/problem';
import { isWithin, type SourceTree } from './sources';

/** Events are gathered until there is a pause of this length, because editors and compilers write in bursts. */
const SETTLE_MS = 120;
/** A file that is written all the time must not hold up the others. */
const MAX_SETTLE_MS = 1000;
const MAX_ENTRIES = 20_000;
/** macOS and Windows watch a whole tree with one handle. Linux needs a watch for each folder, on one descriptor. */
const WATCHES_TREES = process.platform === 'darwin' || process.platform === 'win32';

export interface FileChange {
  path: string;
  kind: 'added' | 'changed' | 'removed';
  /** When the first and the last sign of it were noticed, by `performance.now()`. */
  since: number;
  at: number;
}

type Noticed = Pick<FileChange, 'since' | 'at'>;

interface FileTreeEvents {
  /** The system has just reported something of this path, which may be no change. */
  touched?(path: string, isSkipped: boolean): void;
  changed(changes: FileChange[]): void;
  trouble(message: string): void;
}

function isFolderNow(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

/** Reports which files of a tree have changed. It keeps no file open, so a large tree exhausts no limit. */
export class FileTree {
  /** Resolves once changes are noticed. */
  readonly ready: Promise<void>;
  /** A stamp for each file, which differs after a write. */
  private readonly files = new Map<string, string>();
  private readonly folders = new Map<string, FSWatcher | undefined>();
  /** Watches the nearest folder above the root, since a build may delete the root or make it later. */
  private anchor?: FSWatcher;
  private touched = new Map<string, Noticed>();
  private work: Promise<void>;
  private timer?: NodeJS.Timeout;
  private firstTouchAt = 0;
  private isClosed = false;
  private hasTrouble = false;

  constructor(
    private readonly tree: Pick<SourceTree, 'root' | 'skips'>,
    private readonly events: FileTreeEvents,
    private readonly watchesTrees = WATCHES_TREES,
  ) {
    this.ready = this.visit(tree.root, { since: 0, at: 0 }, []);
    this.work = this.ready;
  }

  get paths(): string[] {
    return [...this.files.keys()];
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    for (const watcher of [this.anchor, ...this.folders.values()]) watcher?.close();
  }

  private trouble(why: string): void {
    if (!this.hasTrouble) this.events.trouble(`Watch may miss changes. ${why}`);
    this.hasTrouble = true;
  }

  private open(folder: string, recursive: boolean, onPath: (path: string) => void): FSWatcher | undefined {
    const failed = (error: NodeJS.ErrnoException): void => {
      if (!['ENOENT', 'EACCES', 'EPERM'].includes(error.code ?? '')) this.trouble(messageOf(error));
    };
    try {
      if (this.isClosed) return undefined;
      return watch(folder, { recursive }, (_, name) => onPath(join(folder, name ?? ''))).on('error', failed);
    } catch (error) {
      failed(error as NodeJS.ErrnoException);
      return undefined;
    }
  }

  private moveAnchor(): void {
    const { root } = this.tree;
    let above = dirname(root);
    while (!existsSync(above) && dirname(above) !== above) above = dirname(above);
    this.anchor?.close();
    this.anchor = this.open(above, false, (path) => {
      if (isWithin(path, root) || !existsSync(above)) this.touch(root);
    });
  }

  private touch(path: string): void {
    const now = performance.now();
    const isSkipped = this.isSkipped(path);
    this.events.touched?.(path, isSkipped);
    // A log or a database that is written all the time must not delay a save.
    if (isSkipped) return;
    if (this.touched.size === 0) this.firstTouchAt = now;
    this.touched.set(path, { since: this.touched.get(path)?.since ?? now, at: now });
    if (now - this.firstTouchAt > MAX_SETTLE_MS) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.settle(), SETTLE_MS);
  }

  private isSkipped(path: string): boolean {
    if (path === this.tree.root || this.files.has(path) || this.folders.has(path)) return false;
    if (!this.tree.skips(path, false)) return false;
    return this.tree.skips(path, true) || !isFolderNow(path);
  }

  private settle(): void {
    const { touched } = this;
    this.touched = new Map();
    this.work = this.work.then(async () => {
      const changes: FileChange[] = [];
      for (const [path, when] of touched)
        if (path === this.tree.root || this.folders.has(dirname(path))) await this.visit(path, when, changes);
      if (changes.length > 0 && !this.isClosed) this.events.changed(changes);
    });
  }

  /** Compares a path, and all below it, with what is known. */
  private async visit(path: string, when: Noticed, changes: FileChange[]): Promise<void> {
    if (this.isClosed) return;
    const isRoot = path === this.tree.root;
    if (isRoot) this.moveAnchor();
    const stats = await (isRoot ? stat : lstat)(path).catch(() => undefined);
    const isFolder = stats?.isDirectory() ?? false;
    if (!isFolder && this.folders.has(path)) this.forget(path, when, changes);
    if (!stats || isFolder) {
      if (this.files.delete(path)) changes.push({ path, kind: 'removed', ...when });
    }
    if (!stats || this.tree.skips(path, isFolder)) return;
    if (!this.files.has(path) && !this.folders.has(path) && this.files.size + this.folders.size >= MAX_ENTRIES)
      return this.trouble(`${this.tree.root} holds over ${formatCount(MAX_ENTRIES)} files. Set the globs to watch.`);
    if (isFolder) return this.enter(path, when, changes);
    const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    const before = this.files.get(path);
    this.files.set(path, stamp);
    if (before !== stamp) changes.push({ path, kind: before ? 'changed' : 'added', ...when });
  }

  private async enter(folder: string, when: Noticed, changes: FileChange[]): Promise<void> {
    const wasKnown = this.folders.has(folder);
    // It may be a new folder of the same name, which the old watch does not follow.
    this.folders.get(folder)?.close();
    const needsWatch = !this.watchesTrees || folder === this.tree.root;
    this.folders.set(folder, needsWatch ? this.open(folder, this.watchesTrees, (path) => this.touch(path)) : undefined);
    const names = await readdir(folder).catch(() => []);
    const known = wasKnown ? [...this.files.keys(), ...this.folders.keys()] : [];
    const paths = new Set([
      ...names.map((name) => join(folder, name)),
      ...known.filter((path) => path !== folder && dirname(path) === folder),
    ]);
    await Promise.all([...paths].map((path) => this.visit(path, when, changes)));
  }

  private forget(folder: string, when: Noticed, changes: FileChange[]): void {
    for (const [path, watcher] of this.folders) {
      if (!isWithin(folder, path)) continue;
      watcher?.close();
      this.folders.delete(path);
    }
    for (const path of this.files.keys()) {
      if (!isWithin(folder, path)) continue;
      this.files.delete(path);
      changes.push({ path, kind: 'removed', ...when });
    }
  }
}
