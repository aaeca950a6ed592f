import { Column } from '@/lib/recording/column';
import { clipped } from '@/lib/rules/rule';

/** Frames that were not fully checked, all for one reason. */
export interface Unchecked {
  reason: string;
  count: number;
  /** The first such frame. */
  frame: number;
}

/** The number of distinct reasons is limited, since a reason may quote a server's schema. */
const MAX_REASONS = 20;
/** The start of a reason that lies with a thread of Loupe's, not with the frame. */
const OWN_FAILURE = /^Loupe's \w+ failed: /;
const OTHER_REASONS = 'There are further reasons.';

/** The frames that some rule could not judge. Each counts once, under its first reason. */
export class UncheckedFrames {
  /** A frame went unchecked because Loupe's validator or rules failed. */
  hasOwnFailure = false;
  private readonly isCounted = new Column(Uint8Array);
  private readonly byReason = new Map<string, Unchecked>();
  /** The frames that count only until a later frame settles them, with their reasons. */
  private readonly unsettled = new Map<number, string>();

  get count(): number {
    return this.groups.reduce((sum, { count }) => sum + count, 0);
  }

  get groups(): Unchecked[] {
    const groups = new Map(this.byReason);
    for (const [seq, reason] of this.unsettled) {
      const { count = 0, frame = seq } = groups.get(reason) ?? {};
      if (!this.has(seq)) groups.set(reason, { reason, count: count + 1, frame });
    }
    return [...groups.values()];
  }

  addUnsettled(seq: number, reason: string): void {
    this.unsettled.set(seq, reason);
  }

  /** Says whether the frame was unsettled. It stays unchecked if there is another reason. */
  settle(seq: number): boolean {
    return this.unsettled.delete(seq);
  }

  has(seq: number): boolean {
    return this.isCounted.get(seq) === 1;
  }

  /** `count` is above 1 for a frame that marks a gap of several frames. */
  add(seq: number, why: string, count = 1): void {
    this.hasOwnFailure ||= OWN_FAILURE.test(why);
    if (this.has(seq)) return;
    this.isCounted.set(seq, 1);
    const given = clipped(why, 300);
    const reason = this.byReason.has(given) || this.byReason.size < MAX_REASONS ? given : OTHER_REASONS;
    const group = this.byReason.get(reason) ?? { reason, count: 0, frame: seq };
    group.count += count;
    group.frame = Math.min(group.frame, seq);
    this.byReason.set(reason, group);
  }
}
