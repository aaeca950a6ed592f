import type { Frame } from '@/lib/recording/frame';
import type { Lifecycle } from '@/lib/recording/lifecycle';
import type { Projection, Reviewer } from '../../projection';
import { SKILL_FILES } from './files';

/** Judges a file that is stored with a mask by the verdict that Loupe recorded when it still had the real bytes. */
export class MaskedFiles implements Projection {
  /** The answer that the latest verdict settled. A file of nested skills has a verdict for each. */
  private settled?: number;

  constructor(private readonly reviewer: Reviewer) {}

  lifecycle({ seq }: Frame, event: Lifecycle): void {
    if (event.event !== 'verified') return;
    const { reviewer } = this;
    const read = reviewer.timeline.callOf(seq);
    if (!read?.answer) return;
    if (reviewer.unchecked.settle(read.answer.seq)) this.settled = read.answer.seq;
    if (this.settled !== read.answer.seq) return;
    const rule = SKILL_FILES.find(({ check }) => check === event.failed);
    if (!rule) return;
    const hit = { message: event.message, source: rule.source };
    reviewer.report(rule, hit, read.answer.seq, `${read.method} ${read.subject}`);
  }
}
