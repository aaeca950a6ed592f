import type { Call } from './call';
import type { Frame } from './frame';
import { FrameTotals } from './frame-maps';

/** Stderr is a separate pipe, so a call's last lines may be read just after its answer. */
export const STDERR_SLACK_MS = 20;

/** Decides which row a line of stderr folds under: its call's or, outside a call, that of the first line of its run. */
export class StderrRows {
  /** How many lines each row has. */
  readonly counts = new FrameTotals();
  /** The size of each run's lines together. */
  readonly runSizes = new FrameTotals();
  private answered?: { row: number; mono: number };
  private run?: number;

  /** `running` is the only call that the server is working on. */
  place({ seq, mono, bytes }: Frame, running: Call | undefined): number {
    const trailed = this.answered && mono - this.answered.mono <= STDERR_SLACK_MS ? this.answered.row : undefined;
    // Just after one call's answer, and during another, the line may be about either.
    const call = running && trailed ? undefined : (running?.seq ?? trailed);
    if (call === undefined) this.run ??= seq;
    const row = call ?? this.run ?? seq;
    this.counts.add(row, 1);
    if (call === undefined) this.runSizes.add(row, bytes.length);
    return row;
  }

  /** A call got its answer in this frame. */
  ended(call: Call, { mono }: Frame): void {
    this.answered = { row: call.seq, mono };
  }

  /** A row other than stderr began, so later lines belong after it. */
  interrupted(): void {
    this.answered = undefined;
    this.run = undefined;
  }
}
