import { basename, relative } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { plural } from '@/lib/base/format';
import type { ServerConfig } from '@/lib/config/server';
import { type Activity, Authorship, type Verdict } from './authorship';
import { mayHaveWritten, type Reading, routineOf, type Write, writerOf } from './evidence/readings';
import { ServerActivity, type Subject } from './evidence/server-activity';
import { reportedWrite, Versions } from './evidence/versions';
import { type FileChange, FileTree } from './file-tree';
import { isWithin, looksBuilt, mayBeDerived, roleOf, type SourceTree, sourcesOf } from './sources';

/** How long a restart that a call may have caused waits for that call's answer. */
const ANSWER_WAIT_MS = 2000;
/** How long a compiler that Loupe did not start may take to pass on a write of the server's. */
const COMPILER_MS = 10_000;
const MAX_EXPLAINED = 20;
const WHY_NOT: Partial<Record<Verdict, string>> = {
  own: 'The server or its build seems to write it. If the change was yours, save it again.',
  data: 'It is not source code, so the server may have written it. To watch it, set the globs to watch.',
};
const CHANGED_AGAIN =
  'changed again, and the server may be writing it. If so, have git ignore it, or set the globs to watch.';

export interface WatcherEvents extends Subject {
  /** `change` says what changed, such as "server.js changed". */
  restart(change: string, byAuthor: boolean): void;
  note(message: string): void;
  /** Whether the arguments of a call that is rerun hold this file name. */
  isNamed(name: string): boolean;
}

/** Watches a server's source files, and says when to restart it. */
export class Watcher {
  readonly label: string;
  readonly ready: Promise<unknown>;
  private readonly trees: FileTree[];
  private readonly activity: ServerActivity;
  private readonly authorship = new Authorship();
  private readonly explained = new Set<string>();
  private readonly calls = new Set<Promise<unknown>>();
  /** When each source file that is yet to be judged was last reported. */
  private readonly touchedAt = new Map<string, number>();
  private judging: Promise<unknown> = Promise.resolve();
  private isClosed = false;
  private starts = 0;
  /** When the last start ended that was not for a doubtful change. */
  private trustedSince = performance.now();
  private isInDoubt = false;
  /** The file that caused the last restart, if the server may have written it. */
  private lastInDoubt?: string;
  /** When the last change to the source ended that may have been the server's. */
  private doubtedUntil = performance.now();

  /** It takes over from `previous`, and so knows of the processes that earlier starts left behind. */
  constructor(
    config: ServerConfig,
    home: string,
    private readonly events: WatcherEvents,
    previous?: Watcher,
  ) {
    previous?.closeTrees();
    this.activity = previous?.activity ?? new ServerActivity(events);
    const sources = sourcesOf(config);
    this.label = sources.map((tree) => tree.label).join(', ');
    const followed = sources.map((tree) => this.follow(tree, home));
    this.trees = followed.map(({ files }) => files);
    this.ready = Promise.all(followed.map(({ ready }) => ready));
  }

  /** Tells the watcher that the server or its build is at work until `work` settles. */
  during<Value>(activity: Activity, work: Promise<Value>, subject?: string): Promise<Value> {
    const end = this.authorship.begin(activity, performance.now(), subject);
    if (activity === 'call') this.calls.add(work);
    else this.starts++;
    const ended = (): void => {
      end(performance.now());
      this.calls.delete(work);
      this.activity.look();
      if (activity !== 'start') return;
      if (!this.isInDoubt) this.trustedSince = performance.now();
      this.isInDoubt = false;
      void this.activity.upToNow();
    };
    work.then(ended, ended);
    return work;
  }

  /** Whether the server cannot have made this write, to a file that something else watches. */
  async rulesOut(write: Write): Promise<boolean> {
    return writerOf(await this.activity.upToNow(), write) === 'outside';
  }

  serverIsDown(): void {
    this.authorship.down(performance.now());
  }

  close(): void {
    this.closeTrees();
    this.activity.close();
  }

  private closeTrees(): void {
    this.isClosed = true;
    for (const tree of this.trees) tree.close();
  }

  private follow(tree: SourceTree, home: string): { files: FileTree; ready: Promise<unknown> } {
    const versions = new Versions();
    const skips = (path: string, isFolder: boolean): boolean => isWithin(home, path) || tree.skips(path, isFolder);
    const isSource = (path: string): boolean => roleOf(tree, path) !== 'data';
    const files = new FileTree(
      { root: tree.root, skips },
      {
        touched: (path, isSkipped) => {
          if (isWithin(home, path)) return;
          if (isSkipped || !isSource(path)) return this.activity.look();
          this.touchedAt.set(path, performance.now());
          this.activity.lookClosely();
        },
        changed: (changes) => {
          this.judging = this.judging.then(() => this.onChanges(tree, versions, changes));
        },
        trouble: this.events.note,
      },
    );
    const remembered = files.ready.then(() => versions.remember(files.paths.filter(isSource), () => !this.isClosed));
    // A large tree does not hold up the start.
    return { files, ready: files.ready.then(() => Promise.race([remembered, delay(100)])) };
  }

  private async onChanges(tree: SourceTree, versions: Versions, changes: FileChange[]): Promise<void> {
    if (changes.some(({ path }) => basename(path) === '.gitignore')) tree.refresh?.();
    const writes = new Map<FileChange, Write>();
    for (const change of changes)
      if (roleOf(tree, change.path) !== 'data')
        writes.set(change, await versions.writeOf(change, () => this.touchedAt.get(change.path)));
    for (const [path, at] of this.touchedAt) if (at < performance.now() - COMPILER_MS) this.touchedAt.delete(path);
    const readings = await this.activity.upToNow();
    if (this.isClosed) return;

    const earliest = [...writes.values()].reduce((least, { from }) => Math.min(least, from), performance.now());
    const routine = routineOf(writes.size > 0 ? readings : [], this.doubtedUntil, earliest);
    const names: Record<Verdict, string[]> = { author: [], unsure: [], own: [], data: [] };
    for (const change of changes) {
      const { path } = change;
      const name = relative(tree.root, path) || basename(path);
      const role = roleOf(tree, path);
      const isBuilt = looksBuilt(tree, path);
      const write = writes.get(change) ?? reportedWrite(change);
      let writer = writerOf(readings, write, routine);
      if (writer === 'outside' && mayBeDerived(tree, path) && this.mayHaveCaused(readings, write))
        writer = 'possibly-server';
      if (writer !== 'outside' && role !== 'data') this.doubtedUntil = Math.max(this.doubtedUntil, write.until + 100);
      const isNamed = this.events.isNamed(basename(path));
      const verdict = this.authorship.judge({ ...change, role, looksBuilt: isBuilt, isNamed, writer });
      names[verdict].push(name);
      if (!isBuilt && change.kind !== 'removed') this.explain(name, verdict);
      if (!isBuilt) void versions.flush(path);
    }
    void this.restart([...names.author, ...names.unsure], names.author.length > 0);
  }

  /** A compiler that Loupe did not start is no part of the server, but it may be passing on the server's write. */
  private mayHaveCaused(readings: Reading[], write: Write): boolean {
    const trusted = readings.find(({ began }) => began >= this.trustedSince)?.ended ?? this.trustedSince;
    const from = Math.min(write.from, Math.max(trusted, write.from - COMPILER_MS));
    return mayHaveWritten(readings, from, write.until);
  }

  private async restart([first, ...others]: string[], byAuthor: boolean): Promise<void> {
    if (first === undefined) return;
    if (!byAuthor) {
      const { starts } = this;
      await Promise.race([Promise.all(this.calls), delay(ANSWER_WAIT_MS, undefined, { ref: false })]);
      if (this.isClosed || this.starts !== starts) return;
    }
    if (!byAuthor && first === this.lastInDoubt) this.events.note(`${first} ${CHANGED_AGAIN}`);
    this.lastInDoubt = byAuthor ? undefined : first;
    this.isInDoubt = !byAuthor;
    const files = others.length > 0 ? `${first} and ${plural(others.length, 'other file')}` : first;
    this.events.restart(`${files} changed`, byAuthor);
  }

  private explain(name: string, verdict: Verdict): void {
    const why = WHY_NOT[verdict];
    if (!why) this.explained.delete(name);
    if (!why || this.explained.has(name) || this.explained.size >= MAX_EXPLAINED) return;
    this.explained.add(name);
    this.events.note(`${name} changed, and nothing was restarted. ${why}`);
  }
}
