import { messageOf } from '@/lib/base/problem';
import { listKindOf } from '@/lib/protocol/lists';
import { readMessages } from '@/lib/protocol/message';
import type { Call } from '@/lib/recording/call';
import type { Frame } from '@/lib/recording/frame';
import { isOpening } from '@/lib/recording/negotiation';
import { Timeline } from '@/lib/recording/timeline';
import type { Finding } from '@/lib/rules/finding';
import { OUTPUT } from '@/lib/rules/quick/answers';
import type { Job } from './backlog';
import { ALL_DEEP_RULES, checkDeeply, type DeepCheckOptions, type DeepResult } from './deep-check';
import { Review } from './review';

/**
 * Warnings that are reported anyway: a command's output does not show them, and other clients treat such an answer
 * differently.
 */
const NOTABLE = ['duplicate-key', 'redirect'];
const isReported = (rule: string, severity: string): boolean => severity === 'error' || NOTABLE.includes(rule);
const RULES = ALL_DEEP_RULES.filter(({ name, severity }) => isReported(name, severity));

/** The rules cost more than listing does, so a command gives them only this much of its lists. */
const MAX_LIST_BYTES = 200_000;

/** A call that the user asked for, by the frame of its request, or the handshake. */
export type Asked = number | 'handshake';

interface Answer {
  frame: Frame;
  job: Job;
}

/** Puts the answers that a command shows through the rules, in memory, so that it needs no recording. */
export class AnswerReview {
  /** An answer was too large or too slow for the deep rules. */
  isIncomplete = false;
  private listBytes = 0;
  /** The latest request is for a page of a list. A command makes one call at a time. */
  private isListing = false;
  private readonly timeline = new Timeline();
  private readonly review = new Review(this.timeline);

  constructor(
    private readonly asked: ReadonlySet<Asked>,
    private readonly optionsFor: (revision: string | undefined) => Promise<Pick<DeepCheckOptions, 'sdk' | 'guard'>>,
  ) {}

  /** The frames come in order. Those that belong to no answer may be left out. */
  async add(frames: Frame[]): Promise<void> {
    const { timeline, review } = this;
    const answers: Answer[] = [];
    for (const frame of frames) {
      const isPage = this.isListing && frame.channel === 'rpc' && frame.direction === 'in';
      if (isPage) this.listBytes += frame.bytes.length;
      if (isPage && this.hasUnreadPages) continue;
      const reading = frame.channel === 'rpc' ? readMessages(frame.bytes) : undefined;
      const [message] = reading?.messages ?? [];
      if (message?.kind === 'request' && frame.direction === 'out') this.isListing = !!listKindOf(message.method);
      timeline.add(frame, reading);
      review.add(frame, reading);
      if (reading && frame.direction === 'in' && this.isAsked(timeline.callOf(frame.seq)))
        for (const job of review.backlog.next())
          if (timeline.pairings[job.index]?.type === 'answer') answers.push({ frame, job });
      // The other frames get no deep rules.
      review.backlog.finish(frame.seq);
    }
    const result = await this.checkDeeply(answers.filter(({ frame }) => !timeline.callOf(frame.seq)?.problem));
    review.examined([], result);
    this.isIncomplete ||= result.unchecked.length > 0;
    // Drop the pending schema checks, since the command validates its results itself.
    timeline.valuesToCheck.length = 0;
  }

  get hasUnreadPages(): boolean {
    return this.listBytes > MAX_LIST_BYTES;
  }

  /**
   * The findings to report. Failed calls and schema mismatches are left out, since the command reports those itself.
   */
  get findings(): Finding[] {
    const { findings } = this.review;
    const asked = [...this.timeline.calls.bySeq.values()].filter((call) => this.isAsked(call));
    const answered = asked.filter((call) => !call.problem);
    const redirects = answered.length > 0 ? [...findings].filter(({ rule }) => rule === 'redirect') : [];
    const all = new Set([
      ...redirects,
      ...answered.flatMap(({ seq }) => findings.on(seq, 'calls')),
      ...this.findingsDuring(asked),
    ]);
    return [...all].filter(
      ({ rule, severity }) => isReported(rule, severity) && !OUTPUT.some(({ name }) => name === rule),
    );
  }

  /** The findings on what the server sent while these calls ran, outside any call: stray stdout, for one. */
  private findingsDuring(calls: Call[]): Set<Finding> {
    const { timeline, review } = this;
    const found = new Set<Finding>();
    let seq = 0;
    for (const call of calls)
      for (seq = Math.max(seq, call.seq); seq < (call.end ?? timeline.count); seq++)
        if (timeline.kindOf(seq) !== 'lifecycle' && !timeline.callOf(seq))
          for (const finding of review.findings.on(seq, 'frames')) found.add(finding);
    return found;
  }

  private isAsked(call: Call | undefined): boolean {
    if (!call) return false;
    return this.asked.has(isOpening(call.method) && call.origin === 'loupe' ? 'handshake' : call.seq);
  }

  /**
   * All answers share one deadline, since setting one for each page or item of a long list would cost more than the
   * rules.
   */
  private async checkDeeply(answers: Answer[]): Promise<DeepResult> {
    const result: DeepResult = { found: [], unchecked: [] };
    const [first] = answers;
    if (!first) return result;
    // A command's calls are all in the revision of its one connection.
    const { sdk, guard } = await this.optionsFor(first.job.revision);
    const options: DeepCheckOptions = { sdk, guard: (work) => work(), imported: false, rules: RULES };
    const checkAll = (): void => {
      for (const { frame, job } of answers) {
        const { found, unchecked } = checkDeeply(frame, job, options);
        for (const each of found) result.found.push(each);
        result.unchecked.push(...unchecked);
      }
    };
    try {
      guard(
        checkAll,
        answers.reduce((bytes, { frame }) => bytes + frame.bytes.length, 0),
      );
    } catch (error) {
      result.unchecked.push([first.frame.seq, messageOf(error)]);
    }
    return result;
  }
}
