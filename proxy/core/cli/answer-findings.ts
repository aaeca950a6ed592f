import { plural } from '@/lib/base/format';
import { VALIDATION_DEADLINE_MS } from '@/lib/base/limits';
import { messageOf } from '@/lib/base/problem';
import type { AnswerReview, Asked } from '@/lib/findings/answer-review';
import type { Frame } from '@/lib/recording/frame';
import type { Finding } from '@/lib/rules/finding';
import { frameMaskerOf } from '@/proxy/core/store/masker';
import type { FrameDraft, Recording } from '@/proxy/core/store/recorder';
import { bufferOf } from '@/proxy/core/threads/large';
import { oneLine, warn } from './terminal';

const MAX_LINES = 10;
/**
 * Past this many frames a flood is assumed. Of the server's frames only responses are then kept, and this many lines
 * that are not JSON-RPC.
 */
const FLOOD_FRAMES = 1000;
/** Frames are reviewed at the end, where that disturbs no timing, unless this much is waiting. */
const MAX_WAITING_BYTES = 64_000_000;

const mayBeResponse = (bytes: Buffer): boolean => bytes.includes('"result"') || bytes.includes('"error"');

function lineOf({ severity, rule, subject, message }: Finding): string {
  return oneLine(`${severity} ${rule}: ${subject && !message.includes(subject) ? `${subject}: ` : ''}${message}`);
}

async function loadReview(asked: ReadonlySet<Asked>): Promise<AnswerReview> {
  const [{ AnswerReview }, { sdkFor }, { withDeadline }] = await Promise.all([
    import('@/lib/findings/answer-review'),
    import('@/proxy/core/reader/sdk-schemas'),
    import('@/proxy/core/threads/deadline'),
  ]);
  const guard = (work: () => void): void => withDeadline(work, VALIDATION_DEADLINE_MS, 'Out of time.');
  return new AnswerReview(asked, async (revision) => ({ sdk: await sdkFor(revision), guard }));
}

/** Reports on stderr what the rules find in the answers that a command shows. */
export class AnswerFindings {
  private readonly asked = new Set<Asked>();
  private readonly secrets = new Map<string, readonly [name: string, value: string]>();
  private waiting: Frame[] = [];
  private waitingBytes = 0;
  private strayLines = 0;
  private isConnected = false;
  private review?: Promise<AnswerReview>;

  /** Waiting for the rules to load keeps that out of a call's timing. */
  get ready(): Promise<unknown> {
    return this.loaded().catch(() => {});
  }

  /** Wraps a recording, so that its frames are also collected here. */
  observe(recording: Recording): Recording {
    return {
      record: (draft) => this.keep(recording.record(draft), draft),
      protect: (sure, probable = []) => {
        const surely = [...sure];
        const probably = [...probable];
        for (const secret of [...surely, ...probably]) this.secrets.set(secret[1], secret);
        recording.protect(surely, probably);
      },
      get spellings() {
        return recording.spellings;
      },
      get pressure() {
        return recording.pressure;
      },
    };
  }

  include(call: Asked): void {
    this.asked.add(call);
  }

  /** Never rejects, since the findings must not change how the command ends. */
  async tell(mutedRules: () => string[]): Promise<void> {
    if (this.asked.size === 0) return;
    try {
      const { findings, isIncomplete, hasUnreadPages } = await this.catchUp();
      const muted = findings.length > 0 ? mutedRules() : [];
      const lines = [...new Set(findings.filter(({ rule }) => !muted.includes(rule)).map(lineOf))];
      for (const line of lines.slice(0, MAX_LINES)) warn(line);
      if (lines.length > MAX_LINES) warn(`… and ${plural(lines.length - MAX_LINES, 'more finding')}.`);
      if (hasUnreadPages) warn('The list is too long to put through the rules here. mcp-loupe check reads all of it.');
      if (isIncomplete) warn("The answer is past Loupe's limits for the deep rules, so it got only the quick ones.");
    } catch (error) {
      warn(`The answer was not put through the rules. ${messageOf(error)}`);
    }
  }

  private loaded(): Promise<AnswerReview> {
    this.review ??= loadReview(this.asked);
    return this.review;
  }

  private keep(seq: number, draft: FrameDraft): number {
    const { channel, direction, bytes } = draft;
    if (channel === 'lifecycle') this.isConnected ||= JSON.parse(bufferOf(bytes).toString()).event === 'connected';
    // The rules load once the first request is out, while the server is starting.
    if (channel === 'rpc' && !this.review) setImmediate(() => this.ready);
    const isMessage = channel === 'rpc' && direction === 'in';
    // Messages from before the command's own call, such as the tool list that precedes it, are not checked.
    const isUnasked = isMessage && this.isConnected && this.asked.size === 0;
    const isFlood = isMessage && seq > FLOOD_FRAMES && !this.isKeptInFlood(bufferOf(bytes));
    if (channel === 'stderr' || isUnasked || isFlood) return seq;
    this.waiting.push({ ...draft, seq, at: 0, mono: 0 });
    this.waitingBytes += bytes.length;
    // A failure is ignored here, since it recurs when the findings are reported.
    if (this.waitingBytes > MAX_WAITING_BYTES) this.catchUp().catch(() => {});
    return seq;
  }

  private isKeptInFlood(bytes: Buffer): boolean {
    return mayBeResponse(bytes) || (!bytes.includes('"jsonrpc"') && ++this.strayLines <= FLOOD_FRAMES);
  }

  private catchUp(): Promise<AnswerReview> {
    const frames = this.waiting;
    this.waiting = [];
    this.waitingBytes = 0;
    this.review = this.loaded().then(async (review) => {
      // A finding may quote part of a value, and part of a secret could not be masked afterwards.
      await review.add(frames.map(frameMaskerOf(this.secrets.values())));
      return review;
    });
    return this.review;
  }
}
