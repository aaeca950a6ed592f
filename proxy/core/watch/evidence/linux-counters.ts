import { readdirSync } from 'node:fs';
import {
  type LinuxProcess,
  linuxPids,
  linuxProcess,
  procText,
  type Root,
} from '@/proxy/core/transports/system/process-table';
import type { Counters, Counts } from './counters';
import { delegates } from './delegation';

/** How long after a daemon is first seen the end of the process that forked it may be noticed. */
const ADOPTION_MS = 300;

const IO_COUNTERS = ['bytes', 'writes', 'dirtied'] as const;

interface Member extends LinuxProcess {
  bytes: number;
  writes: number;
  dirtied: number;
  isHidden?: boolean;
}

/** A process that another left behind becomes the child of one of these. */
function reapers(): Set<number> {
  const found = new Set([1]);
  for (let pid = process.pid; pid > 1 && !found.has(pid); pid = linuxProcess(pid)?.parent ?? 0) found.add(pid);
  found.delete(process.pid);
  return found;
}

const environmentOf = (pid: number): string[] | undefined => procText(`${pid}/environ`)?.split('\0');

function threadsOf(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`).map((thread) => `${pid}/task/${thread}`);
  } catch {
    return [];
  }
}

/** Follows a server's processes in /proc, also those that leave its group or outlive it, and adds up their writes. */
export class LinuxCounters implements Counters {
  private readonly members = new Map<number, Member>();
  private readonly reapers = reapers();
  /** Daemons that have just appeared, and when. They are the server's if one of its processes has just ended. */
  private readonly strays = new Map<number, number>();
  /** Every process, and when it started. */
  private seen = new Map<number, number>();
  /** When the oldest process that was added since the last search started. It may have had children already. */
  private addedFrom = Number.POSITIVE_INFINITY;
  /** The variables of Loupe's own that the server was not given. */
  private withheld: string[] = [];
  private readonly totals = { gaps: 0, bytes: 0, writes: 0, dirtied: 0 };
  private gapAt = Number.NEGATIVE_INFINITY;
  private lastPid?: string;
  private hadForks = false;
  private schedule = '';
  private steps = 0;

  add({ pid }: Root): void {
    const entry = linuxProcess(pid);
    if (entry) this.join(entry);
    else this.gap();
    const inherited = environmentOf(pid);
    if (inherited) this.withheld = (environmentOf(process.pid) ?? []).filter((each) => !inherited.includes(each));
    this.addedFrom = Math.min(this.addedFrom, entry?.started ?? Number.POSITIVE_INFINITY);
  }

  read(full: boolean): Counts {
    const lastPid = procText('loadavg')?.split(' ')[4];
    const hasForks = lastPid !== this.lastPid;
    this.lastPid = lastPid;
    // An id is given out a moment before its process is listed.
    if (full || hasForks || this.hadForks) this.discover();
    const threads = full ? this.readThreads() : {};
    for (const member of this.members.values()) this.update(member, hasForks || this.hadForks);
    this.hadForks = hasForks;
    this.adoptStrays();
    // A sandbox's /proc may show zero for every process.
    const isUncounted = this.members.size > 0 && this.totals.bytes === 0;
    const isHidden = isUncounted || [...this.members.values()].some((member) => member.isHidden);
    return { ...this.totals, ...threads, isHidden };
  }

  private gap(): void {
    this.totals.gaps++;
    this.gapAt = performance.now();
  }

  private join(entry: LinuxProcess): void {
    if (!this.members.has(entry.pid))
      this.members.set(entry.pid, { ...entry, name: '', reaped: 0, bytes: 0, writes: 0, dirtied: 0 });
  }

  private discover(): void {
    const { seen, addedFrom } = this;
    const fresh = new Set<LinuxProcess>();
    this.seen = new Map();
    this.addedFrom = Number.POSITIVE_INFINITY;
    for (const pid of linuxPids()) {
      const started = seen.get(pid);
      const entry = started === undefined || started >= addedFrom ? linuxProcess(pid) : undefined;
      if (entry) fresh.add(entry);
      this.seen.set(pid, entry?.started ?? started ?? 0);
    }
    for (let left = -1; left !== fresh.size; ) {
      left = fresh.size;
      const sessions = new Set([...this.members.values()].map(({ session }) => session));
      for (const entry of fresh) {
        if (!this.members.has(entry.parent) && !sessions.has(entry.session)) continue;
        this.join(entry);
        fresh.delete(entry);
      }
    }
    for (const entry of seen.size > 0 ? fresh : [])
      if (!seen.has(entry.pid) && this.mayBeOwnDaemon(entry)) this.strays.set(entry.pid, performance.now());
  }

  private mayBeOwnDaemon({ pid, parent, session }: LinuxProcess): boolean {
    if (!this.reapers.has(parent) || session === linuxProcess(parent)?.session) return false;
    // What the user starts, such as an editor, has the variables that the server lacks.
    const variables = environmentOf(pid);
    if (!variables) return false;
    return this.withheld.filter((each) => variables.includes(each)).length <= this.withheld.length / 2;
  }

  private adoptStrays(): void {
    for (const [pid, at] of this.strays) {
      const entry = Math.abs(at - this.gapAt) < ADOPTION_MS ? linuxProcess(pid) : undefined;
      if (entry) {
        this.join(entry);
        this.addedFrom = Math.min(this.addedFrom, entry.started);
        this.gap();
      }
      if (entry || performance.now() - at > ADOPTION_MS) this.strays.delete(pid);
    }
  }

  private update(member: Member, hasForks: boolean): void {
    const io = /^wchar: (\d+)$.*^syscw: (\d+)$.*^write_bytes: (\d+)$/ms.exec(procText(`${member.pid}/io`) ?? '');
    const now = linuxProcess(member.pid);
    if (!now || now.isZombie || now.started !== member.started) {
      this.members.delete(member.pid);
      this.gap();
      return;
    }
    // A child may have come and gone since the last reading. If SIGCHLD is ignored, that leaves no trace.
    if (!io || now.reaped !== member.reaped || (now.ignoresChildren && hasForks)) this.gap();
    if (now.name !== member.name) member.isHidden = delegates(procText(`${member.pid}/cmdline`)?.split('\0') ?? []);
    Object.assign(member, now);
    for (const [index, counter] of io ? IO_COUNTERS.entries() : []) {
      const value = Number(io?.[index + 1]);
      this.totals[counter] += value - member[counter];
      member[counter] = value;
    }
  }

  private readThreads(): Pick<Counts, 'steps' | 'isStill'> {
    const threads = [...this.members.keys()].flatMap(threadsOf);
    const isStill = !threads.some((thread) => /\) R [^)]*$/.test(procText(`${thread}/stat`) ?? ''));
    const times = threads.map((thread) => procText(`${thread}/schedstat`) ?? '0 ');
    const isKept = times.length === 0 || times.some((time) => !time.startsWith('0 '));
    if (!isKept || !isStill || times.join() !== this.schedule) this.steps++;
    this.schedule = times.join();
    return { steps: this.steps, isStill };
  }
}
