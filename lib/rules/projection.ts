import type { Message } from '@/lib/protocol/message';
import type { Pairing } from '@/lib/recording/exchange';
import type { Frame } from '@/lib/recording/frame';
import type { Lifecycle } from '@/lib/recording/lifecycle';
import type { Timeline } from '@/lib/recording/timeline';
import type { Verdict } from '@/lib/schema/validate';
import type { Hit, RuleInfo } from './rule';

/** What the review of a recording does for a projection. */
export interface Reviewer {
  timeline: Timeline;
  /** Whether frames were left out, so that a missing one proves nothing. */
  isPartial(): boolean;
  report(rule: RuleInfo, hit: Hit, seq: number, subject?: string): void;
  unchecked: {
    add(seq: number, reason: string): void;
    /** Counts a frame only until `settle` is called for it, which says whether it was so counted. */
    addUnsettled(seq: number, reason: string): void;
    settle(seq: number): boolean;
  };
  /** Validates later, on another thread, and together with other values of the schema. */
  validate(schema: string, value: string, done: (verdict: Verdict) => void): void;
}

/** An extension's own fold over a recording, for what no single frame shows. Its rules and its views both read it. */
export interface Projection {
  /** Called with every valid message outside a batch, so it must be very cheap. */
  message?(frame: Frame, message: Exclude<Message, { kind: 'invalid' }>, pairing: Pairing | undefined): void;
  lifecycle(frame: Frame, event: Lifecycle): void;
}
