import type { ServerConfig } from '@/lib/config/server';
import { followTrees } from '@/proxy/core/transports/process-tree';
import type { Root } from '@/proxy/core/transports/system/process-table';
import type { Counters } from './counters';
import { delegates } from './delegation';
import { LinuxCounters } from './linux-counters';
import { ListedCounters } from './listed-counters';
import type { Reading } from './readings';

const IS_LINUX = process.platform === 'linux';
/** The pause between readings grows from `busy` to `idle` while the server does nothing. */
const PAUSE_MS = IS_LINUX ? { least: 2, busy: 10, idle: 100 } : { least: 300, busy: 2000, idle: 30_000 };
/** The share of the time that may go to readings which no change to the source asks for. */
const MAX_LOAD = IS_LINUX ? 0.05 : 0.2;
const FULL_EVERY_MS = 250;
const KEPT_MS = 60_000;
const KEPT_AT_LEAST = 100;

export interface Subject {
  /** Whether a process that Loupe starts with these settings is the server or its build. */
  isOwn(config: ServerConfig): boolean;
  /** Whether a restart would repeat anything. */
  hasReruns(): boolean;
}

/** Keeps recent readings of what a server's processes have done, so that any moment lies between two close ones. */
export class ServerActivity {
  private readings: Reading[] = [];
  private readonly counters: Counters = IS_LINUX ? new LinuxCounters() : new ListedCounters();
  private readonly unfollow: () => void;
  private delegating: Root[] = [];
  private turn: Promise<unknown> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private dueAt = Number.POSITIVE_INFINITY;
  private pause = PAUSE_MS.busy;
  private cost = 0;
  private fullAt = Number.NEGATIVE_INFINITY;
  /** How many more readings may be spent on finding the server at rest after a change to its source. */
  private tries = 0;
  private isClosed = false;

  constructor(private readonly subject: Subject) {
    this.unfollow = followTrees((config, root) => {
      if (!subject.isOwn(config)) return;
      this.counters.add(root);
      if (delegates([config.command ?? '', ...config.args])) this.delegating.push(root);
      this.look();
    });
    void this.upToNow();
  }

  /** Takes a reading soon, since something has happened that a later change to the source must not be confused with. */
  look(): void {
    this.pause = PAUSE_MS.busy;
    this.schedule(Math.max(PAUSE_MS.least, this.cost / MAX_LOAD));
  }

  /** Takes a reading at once, where that is cheap, since a source file has just changed. */
  lookClosely(): void {
    if (!IS_LINUX) return;
    this.tries = 5;
    this.schedule(0);
  }

  /** The readings so far, of which the last is taken now. */
  async upToNow(): Promise<Reading[]> {
    await this.take(true);
    return this.readings;
  }

  close(): void {
    this.isClosed = true;
    this.unfollow();
    clearTimeout(this.timer);
  }

  /** The next reading comes no later than `pause` after the last. */
  private schedule(pause: number): void {
    const now = performance.now();
    const dueAt = Math.max(now, (this.readings.at(-1)?.ended ?? now) + pause);
    if (this.isClosed || dueAt >= this.dueAt) return;
    this.dueAt = dueAt;
    clearTimeout(this.timer);
    const due = (): void => void this.take(this.tries > 0 || now - this.fullAt > FULL_EVERY_MS);
    this.timer = setTimeout(due, dueAt - now).unref();
  }

  private take(full: boolean): Promise<unknown> {
    this.turn = this.turn.then(async () => {
      clearTimeout(this.timer);
      this.dueAt = Number.POSITIVE_INFINITY;
      if (IS_LINUX || this.subject.hasReruns()) await this.read(full);
      else this.readings = [];
      this.schedule(this.tries > 0 ? 0 : Math.max(this.pause, this.cost / MAX_LOAD));
    });
    return this.turn;
  }

  private async read(full: boolean): Promise<void> {
    const began = performance.now();
    const counts = await this.counters.read(full);
    const ended = performance.now();
    const reading: Reading = { ...counts, began, ended, isHidden: counts.isHidden || this.delegating.length > 0 };
    this.delegating = this.delegating.filter(({ until }) => until === undefined);
    // Two turns of the event loop hold a whole round of reading what the system has reported.
    setImmediate(() => setImmediate(() => Object.assign(reading, { settled: performance.now() })));

    const last = this.readings.at(-1);
    const hasWorked = IS_LINUX ? last?.bytes !== counts.bytes : last?.steps !== counts.steps;
    this.pause = hasWorked ? PAUSE_MS.busy : Math.min(PAUSE_MS.idle, this.pause * (IS_LINUX ? 1.05 : 2));
    this.tries = counts.isStill ? 0 : Math.max(0, this.tries - 1);
    if (full) this.fullAt = ended;
    // One slow reading says more of the machine's load than of the cost.
    if (!full || !IS_LINUX) this.cost = Math.min(ended - began, this.cost * 1.5 + (IS_LINUX ? 0.01 : 100));
    if (this.readings.length > KEPT_AT_LEAST && (this.readings[0] as Reading).ended < ended - 2 * KEPT_MS)
      this.readings = this.readings.filter(
        (each, index, all) => each.ended > ended - KEPT_MS || index >= all.length - KEPT_AT_LEAST,
      );
    this.readings.push(reading);
  }
}
