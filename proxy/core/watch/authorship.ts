import type { Writer } from './evidence/readings';
import type { FileChange } from './file-tree';
import type { Role } from './sources';

/** What the server, or its build, can be doing when it writes a file. */
export type Activity = 'build' | 'start' | 'call';

/**
 * `author` restarts the server and reruns calls. `unsure` only restarts it, so that it never runs old code and no call
 * is repeated for its own write. `own` and `data` do nothing.
 */
export type Verdict = 'author' | 'unsure' | 'own' | 'data';

export interface Change extends Omit<FileChange, 'since'> {
  writer: Writer;
  role: Role;
  /** Whether its place or its name is that of a compiler's output. */
  looksBuilt: boolean;
  /** Whether the arguments of a call that is rerun name it. */
  isNamed: boolean;
}

interface Span {
  activity: Activity;
  /** What a call is to. */
  subject?: string;
  from: number;
  until: number;
}

/** A file's last change while the server was idle. */
interface IdleChange {
  at: number;
  /** How long after the server's last work, or the file's last such change, it came. */
  wait: number;
  /** How many changes in a row before it came after the same wait. */
  repeats: number;
}

/** The notice of a write can come after the answer that followed it. */
const NOTICE_MS = 100;
/** A server may write this long after it has answered, and a person seldom saves so soon. */
const AFTERMATH_MS = 2000;
/** How many times in a row a file may change along with the server before it is taken to be the server's. */
const DOUBTS = { generated: 1, plausible: 3, authored: 10 };
/** A timer in the server writes a file after the same wait each time, to within this. A person seldom does. */
const TIMER_JITTER_MS = 300;
/** A call that has left a file alone this many times running, as a view's polling does, is no longer blamed for it. */
const HARMLESS_CALLS = 2;
const MAX_SPANS = 1000;

/**
 * Decides what a change leads to. Only evidence makes it the author's. Without that, its timing decides whether it is
 * worth a restart.
 */
export class Authorship {
  private spans: Span[] = [];
  private downSince = Number.POSITIVE_INFINITY;
  /** Files that have changed while the server was doing nothing. */
  private readonly authored = new Set<string>();
  private readonly written = new Set<string>();
  private readonly doubts = new Map<string, number>();
  private readonly idleChanges = new Map<string, IdleChange>();
  private readonly changedAt = new Map<string, number>();

  /** Returns the function that ends the activity. */
  begin(activity: Activity, from: number, subject?: string): (until: number) => void {
    const span = { activity, subject, from, until: Number.POSITIVE_INFINITY };
    if (this.spans.length >= MAX_SPANS) this.spans = this.spans.slice(MAX_SPANS / 2);
    this.spans.push(span);
    if (activity !== 'call') this.downSince = Number.POSITIVE_INFINITY;
    return (until) => {
      span.until = until;
    };
  }

  /** The process has gone, so nothing from now on is its doing. */
  down(at: number): void {
    this.downSince = at + NOTICE_MS;
  }

  judge(change: Change): Verdict {
    const { path, role, writer, at } = change;
    if (writer === 'outside' && (role !== 'data' || at > this.downSince)) {
      for (const suspicions of [this.written, this.doubts, this.idleChanges]) suspicions.delete(path);
      this.authored.add(path);
      return 'author';
    }
    // A script that the server may be rewriting loses its standing, or each start would cause the next.
    const verdict = this.judgeByTiming(role === 'script' && writer !== 'hidden' ? { ...change, role: 'code' } : change);
    return verdict === 'author' ? 'unsure' : verdict;
  }

  private judgeByTiming(change: Change): Verdict {
    const { path, role, kind, at } = change;
    if (at > this.downSince) return 'author';
    const within = (ms: number): Span[] => this.spans.filter(({ from, until }) => from <= at && at <= until + ms);
    const current = within(NOTICE_MS);
    // A build is part of a start.
    const during = current.find(({ activity }) => activity === 'build') ?? current.at(-1);
    const span = during ?? within(AFTERMATH_MS).at(-1);
    if (role === 'data') return during?.activity === 'build' || (span && change.looksBuilt) ? 'own' : 'data';
    if (kind === 'removed' && this.written.delete(path)) return 'own';
    const since = this.changedAt.get(path) ?? Number.NEGATIVE_INFINITY;
    this.changedAt.set(path, at);
    if (!span) return this.judgeAtRest(change);
    if (role !== 'script' && within(AFTERMATH_MS).every((each) => this.wasHarmless(each, since))) {
      // The server is never at rest, so the file must not stay taken for its own. It may still write it now and then.
      this.doubts.delete(path);
      this.written.delete(path);
      return this.authored.has(path) && role === 'code' && !during && !change.isNamed ? 'author' : 'unsure';
    }
    const verdict = this.judgeDuring(change, span, during !== undefined);
    if (verdict === 'own') this.written.add(path);
    return verdict;
  }

  private wasHarmless({ subject, from }: Span, since: number): boolean {
    const earlier = this.spans.filter((span) => span.subject === subject && since < span.from && span.until < from);
    return subject !== undefined && earlier.length >= HARMLESS_CALLS;
  }

  private judgeAtRest({ path, role, kind, at }: Change): Verdict {
    this.doubts.delete(path);
    const repeats = role === 'script' ? 0 : this.countRepeats(path, at);
    if (repeats > 0) {
      this.authored.delete(path);
      return repeats > DOUBTS.plausible ? 'own' : 'unsure';
    }
    // A server's background work can add a file, or go on writing one of its own.
    if ((this.written.delete(path) || kind === 'added') && role !== 'script') return 'unsure';
    this.authored.add(path);
    return 'author';
  }

  private countRepeats(path: string, at: number): number {
    const last = this.idleChanges.get(path);
    const workEnded = Math.max(...this.spans.map(({ until }) => until).filter((until) => until <= at));
    const wait = at - Math.max(workEnded, last?.at ?? Number.NEGATIVE_INFINITY);
    const repeats = last && Math.abs(wait - last.wait) <= TIMER_JITTER_MS ? last.repeats + 1 : 0;
    this.idleChanges.set(path, { at, wait, repeats });
    return repeats;
  }

  private judgeDuring(
    { path, role, kind, looksBuilt, isNamed, writer }: Change,
    { activity, until }: Span,
    isExact: boolean,
  ): Verdict {
    const isAuthored = this.authored.has(path);
    const isCall = activity === 'call';
    if (looksBuilt && !isCall && !isAuthored && isExact) return 'own';
    // The author's earlier saves count for nothing once the counters point at the server.
    const isTrusted = isAuthored && writer !== 'possibly-server';
    if (role === 'script' && activity !== 'build' && !(isCall && isNamed)) return 'author';
    if (isTrusted && role === 'code' && !isExact && !isNamed) return 'author';
    if (this.written.has(path) || (isExact && (kind === 'added' || (isCall && role === 'chosen')))) return 'own';
    // A call that hangs is a common reason to save.
    if (isCall && until === Number.POSITIVE_INFINITY) return 'unsure';
    const doubts = (this.doubts.get(path) ?? 0) + 1;
    this.doubts.set(path, doubts);
    const isLikelyOwn = isExact && (activity !== 'start' || role === 'chosen');
    const allowed = isTrusted ? DOUBTS.authored : isLikelyOwn ? DOUBTS.generated : DOUBTS.plausible;
    return doubts > allowed ? 'own' : 'unsure';
  }
}
