import { LRUCache } from 'lru-cache';
import { decode } from '@/lib/base/json/utf8';
import { mediaTypeOf } from '@/lib/base/media';
import { LIST_KINDS, type ListKind, listKindOf } from '@/lib/protocol/lists';
import type { Message, Reading } from '@/lib/protocol/message';
import { Attached } from '@/lib/recording/attached';
import type { Call } from '@/lib/recording/call';
import type { Listing } from '@/lib/recording/catalog';
import type { Pairing } from '@/lib/recording/exchange';
import type { Exchanges } from '@/lib/recording/exchanges';
import type { Frame } from '@/lib/recording/frame';
import { readHead } from '@/lib/recording/http-head';
import { readLifecycle } from '@/lib/recording/lifecycle';
import { isOpening } from '@/lib/recording/negotiation';
import { Timeline, type ValueToCheck } from '@/lib/recording/timeline';
import { EXTENSION_QUICK_RULES, EXTENSION_RULES } from '@/lib/rules/extensions';
import type { Finding } from '@/lib/rules/finding';
import type { Projection, Reviewer } from '@/lib/rules/projection';
import { QUICK_RULES } from '@/lib/rules/quick';
import { type Broken, BrokenFrames } from '@/lib/rules/quick/broken';
import { type ClientMessage, Conversation, type Valid } from '@/lib/rules/quick/conversation';
import { LARGE_MESSAGE_BYTES } from '@/lib/rules/quick/framing';
import { argumentHits, HOST_ARGUMENTS } from '@/lib/rules/quick/host';
import type { Answer, QuickRule } from '@/lib/rules/quick/rule';
import { type Hits, listOf, type RuleInfo } from '@/lib/rules/rule';
import type { Verdict } from '@/lib/schema/validate';
import { Backlog, type Job } from './backlog';
import type { DeepResult } from './deep-check';
import { FindingIndex } from './finding-index';
import { showsOwnCode } from './own-code';
import { UncheckedFrames } from './unchecked-frames';
import { type ValueBatch, ValueBatches } from './value-batches';

type Hook =
  'request' | 'answer' | 'surplus' | 'bulk' | 'broken' | 'http' | 'failure' | 'event' | 'hostSent' | 'hostHead';
type Seen<Name extends Hook> = Parameters<NonNullable<QuickRule[Name]>>[0];

const MAX_DEEP_BYTES = 16_000_000;
const TOO_LARGE = "The message is larger than Loupe's limit of 16 MB for the deep rules.";
const TOO_DEEP = "The message is nested deeper than Loupe's limit of 1,000 levels.";
const FORGOTTEN = 'The message has an id or a token that may be older than the 15,000 or so that Loupe remembers.';
const NOT_RECORDED = 'A tap passed the traffic on without recording it.';

const RULES = [...QUICK_RULES, ...EXTENSION_QUICK_RULES];
const conversationOn = new Attached<Exchanges, Conversation>('conversation');
const hooked = new Map<string, QuickRule[]>();
const byNotification = new LRUCache<string, QuickRule[]>({
  max: 1000,
  memoMethod: (method) => RULES.filter((rule) => rule.notifications?.test(method)),
});

let latest = { method: '', rules: byNotification.memo('') };

/** A flood repeats one method, for which even a look in the cache is a cost. */
function rulesForNotification(method: string): QuickRule[] {
  if (method !== latest.method) latest = { method, rules: byNotification.memo(method) };
  return latest.rules;
}

function rulesWith(hook: Hook): QuickRule[] {
  const rules = hooked.get(hook) ?? RULES.filter((rule) => rule[hook]);
  hooked.set(hook, rules);
  return rules;
}

const subjectOf = ({ method, subject, probe }: Pick<ClientMessage, 'method' | 'subject' | 'probe'>): string =>
  subject && !probe && !method.startsWith('tasks/') ? `${method} ${subject}` : method;

function recalledFor(answer: Answer, conversation: Conversation, reviewer: Reviewer): Job['recalled'] {
  let recalled: Job['recalled'];
  for (const { title, recall } of EXTENSION_RULES) {
    const text = recall?.(answer, conversation, reviewer);
    if (text !== undefined) recalled = { ...recalled, [title]: text };
  }
  return recalled;
}

/** Runs the quick rules over a recording's frames, and queues frames for the deep rules. */
export class Review implements Reviewer {
  static readonly unsaved = ['listFindings', 'muted'];
  readonly findings: FindingIndex;
  readonly backlog: Backlog;
  readonly unchecked = new UncheckedFrames();
  /** How many values are being validated. */
  validating = 0;
  /** The findings of the list rules. They are replaced whenever a list changes. */
  listFindings: Finding[] = [];
  /** Each list as it was before the latest Connect or, if there is no such list, as it was first received. */
  readonly baselines: Partial<Record<ListKind, { listing: Listing; reconnected: boolean; revision?: string }>> = {};
  muted: ReadonlySet<string> = new Set();
  /** Set if frames were left out of the recording, so that a missing frame proves nothing. */
  partial = false;
  /** The server runs from its author's own sources, or answers on loopback. */
  isOwnCode = false;
  /** The conversation of the frame being added. */
  private conversation!: Conversation;
  /** The revision of the latest list. */
  private listedIn?: string;
  private readonly broken: BrokenFrames = new BrokenFrames(this);
  private readonly batches = new ValueBatches();
  private readonly projections: Projection[];

  constructor(readonly timeline = new Timeline()) {
    this.findings = new FindingIndex(timeline.root);
    this.backlog = new Backlog(timeline.size);
    this.projections = EXTENSION_RULES.flatMap(({ Projection }) => (Projection ? new Projection(this) : []));
  }

  /** An extension's fold over the recording. */
  projection<Kind extends Projection>(Kind: new (reviewer: Reviewer) => Kind): Kind | undefined {
    return this.projections.find((each) => each instanceof Kind) as Kind | undefined;
  }

  /** Call it after the timeline has the frame. An rpc frame comes with its reading. */
  add(frame: Frame, reading?: Reading): void {
    const exchanges = this.timeline.exchangesOf(frame.connection);
    if (exchanges !== this.conversation?.exchanges) {
      this.broken.flush();
      this.conversation = conversationOn.get(exchanges) ?? new Conversation(exchanges, this);
      conversationOn.set(exchanges, this.conversation);
    }
    if (this.partial) this.conversation.whole = false;
    if (reading) this.rpc(frame, reading);
    else if (frame.channel === 'http') this.http(frame);
    else if (frame.channel === 'lifecycle') this.lifecycle(frame);
    else if (frame.channel === 'stderr') this.defer({ seq: frame.seq, index: 0, method: 'stderr' });
    const message = reading?.root?.type === 'object' ? reading.messages[0] : undefined;
    if (message && message.kind !== 'invalid')
      for (const projection of this.projections) projection.message?.(frame, message, this.timeline.pairings[0]);
  }

  /**
   * Call it when no more frames will come. A last line that is waiting for its continuation is then judged as it is.
   */
  end(): void {
    if (!this.partial) this.broken.flush();
  }

  /** Records the deep rules' results for jobs that came from the backlog. */
  examined(jobs: Job[], { found, unchecked }: DeepResult): void {
    for (const [key, finding] of found) this.findings.add(finding, key, finding.frame, !!finding.item, () => finding);
    for (const [seq, reason] of unchecked) this.unchecked.add(seq, reason);
    this.backlog.finish(jobs.at(-1)?.seq ?? this.backlog.cursor);
  }

  /** Takes the values that need validating against a schema. Pass each verdict to `checked`. */
  takeValuesToCheck(): ValueToCheck[] {
    this.validating += this.timeline.valuesToCheck.length;
    return this.timeline.valuesToCheck.splice(0);
  }

  /** Takes the values that the projections want validated. Pass each batch's verdicts to `checkedBatch`. */
  takeBatches(): ValueBatch[] {
    const batches = this.batches.take();
    this.validating += batches.length;
    return batches;
  }

  checkedBatch({ done }: ValueBatch, verdicts: Verdict[]): void {
    this.validating--;
    for (const [index, verdict] of verdicts.entries()) done[index]?.(verdict);
  }

  /** Records the validator's verdict on a tool's arguments or result. */
  checked(asked: ValueToCheck, verdict: Verdict): void {
    const { call } = asked;
    this.validating--;
    if (verdict.unchecked !== undefined && verdict.violations.length === 0)
      this.unchecked.add(asked.side === 'input' ? call.seq : asked.seq, verdict.unchecked);
    if (asked.side === 'input') {
      this.report(HOST_ARGUMENTS, argumentHits(verdict, asked.value), call.seq, subjectOf(call));
      return;
    }
    // A tap may have replaced the answer meanwhile.
    if (call.status !== 'checking' || call.answer?.seq !== asked.seq) return;
    const judgement = asked.conclude(verdict);
    call.status = judgement.status;
    if (judgement.status === 'ok') return;
    call.judgement = judgement;
    // An answer that a tap made up is not the server's fault.
    if (asked.origin !== 'tap') this.output(call);
  }

  /** No value waits for the validator. */
  get isSettled(): boolean {
    return this.validating === 0 && this.timeline.valuesToCheck.length === 0 && this.batches.isEmpty;
  }

  isPartial(): boolean {
    return !this.conversation.whole;
  }

  validate(schema: string, value: string, done: (verdict: Verdict) => void): void {
    this.batches.add(schema, value, done);
  }

  classified(broken: Broken): void {
    this.run('broken', broken, broken.seq);
  }

  forgotten(): void {
    this.unchecked.add(this.timeline.count, FORGOTTEN);
  }

  private defer(job: Job): void {
    if (this.timeline.size.get(job.seq) > MAX_DEEP_BYTES) this.unchecked.add(job.seq, TOO_LARGE);
    else this.backlog.add(job);
  }

  private output(call: Call): void {
    for (const rule of RULES) this.report(rule, rule.output?.(call), call.seq, subjectOf(call));
  }

  private rpc(frame: Frame, { root, messages }: Reading): void {
    const { conversation } = this;
    const { pairings } = this.timeline;
    const isBatch = root?.type === 'array' && messages[0]?.kind !== 'invalid';
    if (frame.origin === 'tap') {
      conversation.intervened(frame, messages, pairings);
      return;
    }
    if (frame.direction === 'out') {
      conversation.expectsStrayAnswers ||= isBatch;
      for (const [index, message] of messages.entries()) {
        if (message.kind === 'invalid' && message.isTooDeep && frame.origin === 'host')
          this.unchecked.add(frame.seq, TOO_DEEP);
        if (frame.origin === 'host') this.hostSent(frame, message, pairings[index], isBatch);
        conversation.sent(frame, message, pairings[index]);
      }
      return;
    }
    const carrier = conversation.sentIn(frame.cause);
    // The body of a refusal at the HTTP level need not be a response to anything.
    const isRefusal = (carrier?.http?.status ?? 0) >= 400;
    const firstInvalid = messages.length > 1 ? messages.findIndex(({ kind }) => kind === 'invalid') : 0;
    for (let index = 0; index < messages.length; index++) {
      const message = messages[index];
      if (message && message.kind !== 'invalid') {
        this.broken.flush();
        this.message(frame, message, index, carrier, isRefusal);
      } else if (message?.isTooDeep) this.unchecked.add(frame.seq, TOO_DEEP);
      else if (message && !isRefusal && index === firstInvalid)
        this.broken.add(frame.seq, frame.bytes, !!root, message.reason, conversation.transport === 'stdio');
    }
    const size = frame.bytes.length;
    if (isBatch || (root && size >= LARGE_MESSAGE_BYTES)) {
      const call = this.timeline.callOf(frame.seq);
      this.run('bulk', { size, isBatch }, frame.seq, call && subjectOf(call));
    }
  }

  private hostSent(frame: Frame, message: Message, pairing: Pairing | undefined, isBatch: boolean): void {
    const tools = this.timeline.catalog.listings.tools;
    const subject = message.kind === 'request' ? message.method : undefined;
    this.run('hostSent', { frame, message, pairing, isBatch, tools }, frame.seq, subject);
  }

  private message(
    frame: Frame,
    message: Valid,
    index: number,
    carrier: ClientMessage | undefined,
    isRefusal: boolean,
  ): void {
    const { conversation } = this;
    const { seq } = frame;
    const { node } = message;
    if (message.kind === 'response') {
      this.response(frame, message, index, isRefusal);
      return;
    }
    const { method } = message;
    const pairing = this.timeline.pairings[index];
    if (message.kind === 'request')
      this.run('request', { frame, node, method, id: message.id, pairing, sent: carrier }, seq, method);
    else {
      const received = { frame, node, method, pairing, sent: carrier };
      for (const rule of rulesForNotification(method))
        this.report(rule, rule.notification?.(received, conversation), seq, method);
      const mentioned = conversation.sentFor(pairing?.exchange);
      if (mentioned) conversation.mentioned(mentioned, method, node);
    }
    this.defer({ seq, index, method, revision: conversation.revision });
  }

  private response(frame: Frame, message: Valid & { kind: 'response' }, index: number, isRefusal: boolean): void {
    const { conversation, timeline } = this;
    const { seq } = frame;
    const { node, id } = message;
    const pairing = timeline.pairings[index];
    const sent = conversation.sentFor(pairing?.exchange);
    // An error that did not carry the request's id may have meant another, so it is not judged as an answer to this one.
    if (!sent || pairing?.type !== 'answer' || pairing.exchange.guessed) {
      const surplus = { frame, node, id, pairing, sent, method: sent?.method ?? '' };
      if (!isRefusal) this.run('surplus', surplus, seq, id && sent ? subjectOf(sent) : undefined);
      // With no method and no revision, its text and encoding are checked but not its shape.
      this.defer({ seq, index, method: '', subject: 'response' });
      return;
    }
    const { method } = sent;
    const result = node.get('result');
    const error = node.get('error');
    if (pairing.exchange.agreed && isOpening(method)) conversation.opened(sent, result);
    if (!sent.excused) {
      const { revision } = sent;
      const answer = {
        frame,
        node,
        id,
        pairing,
        method,
        sent,
        result,
        error,
        code: error?.get('code')?.number,
        tools: timeline.catalog.listings.tools,
      };
      this.run('answer', answer, seq, subjectOf(sent));
      const call = timeline.callOf(seq);
      if (call?.judgement && call.answer?.seq === seq) this.output(call);
      const kind = listKindOf(method);
      const listing = kind && timeline.catalog.listings[kind];
      if (kind) this.listedIn = revision;
      if (kind && listing) this.baselines[kind] ??= { listing, reconnected: false, revision };
      const recalled = recalledFor(answer, conversation, this);
      // If the server served a probe, the result only repeats a list that is checked anyway.
      if (!(sent.probe && result))
        this.defer({ seq, index, method, revision, subject: subjectOf(sent), isListing: !!kind, recalled });
    }
    if (frame.sse?.id) conversation.eventIds.add(frame.sse.id);
    conversation.answered(sent, result);
  }

  private http(frame: Frame): void {
    const { conversation } = this;
    const head = conversation.transport === 'http' ? readHead(decode(frame.bytes.subarray(0, 16_384))) : undefined;
    if (!head) return;
    const header = (name: string): string | undefined => head.headers.find(([key]) => key.toLowerCase() === name)?.[1];
    const sent = conversation.sentIn(frame.cause);
    if (frame.direction === 'out') {
      // Any other request is to an authorization server.
      if (sent || frame.cause === undefined)
        conversation.local = /^https?:\/\/(localhost|127(\.\d+){3}|\[::1\])[:/]/.test(head.request?.url ?? '');
      if (head.request?.method === 'GET' && frame.cause === undefined)
        conversation.gets.set(frame.seq, { resumes: header('last-event-id') !== undefined });
      if (sent?.origin === 'host') this.run('hostHead', { header, sent }, frame.seq);
      if (head.request?.method === 'DELETE') conversation.deletion = { seq: frame.seq, accepted: false };
      if (sent) conversation.carried(sent, header);
      return;
    }
    const { status } = head;
    conversation.hasSession ||= header('mcp-session-id') !== undefined;
    const { deletion } = conversation;
    if (status && deletion && deletion.seq === frame.cause) deletion.accepted = status < 300;
    // Only the first GET is judged: a later one may meet a server that has restarted.
    const isFirstGet = frame.cause !== undefined && conversation.gets.keys().next().value === frame.cause;
    if (!status || (status >= 300 && status < 400) || (sent ? sent.http : !isFirstGet)) return;
    const type = mediaTypeOf(header('content-type'));
    if (sent) sent.http = { status, type };
    if (!sent?.excused) this.run('http', { status, type, header, head, sent }, frame.seq);
  }

  private lifecycle(frame: Frame): void {
    const { conversation } = this;
    const event = readLifecycle(frame.bytes);
    if (event.event === 'exited') this.broken.drop();
    else this.broken.flush();
    if (event.event === 'connecting') {
      conversation.transport = event.transport;
      conversation.whole = !this.partial && !event.joined;
      if (event.attempt === 1) this.reconnect(frame.seq);
    }
    if (event.event === 'gap') {
      this.partial = true;
      this.unchecked.add(frame.seq, NOT_RECORDED, event.frames);
    }
    this.isOwnCode ||= showsOwnCode(event, frame.connection) || (event.event === 'connected' && conversation.local);
    if (event.event === 'connected') this.findings.agreed(event.revision);
    this.run('event', event, frame.seq);
    for (const projection of this.projections) projection.lifecycle(frame, event);
    if (!('problem' in event) || !event.problem) return;
    const { problem } = event;
    const ended = event.event === 'closed' ? 'connection' : event.event === 'abandoned' ? 'call' : 'nothing';
    const sent = conversation.sentIn(frame.cause);
    // A failed handshake is either expected, or reported by the event that ends the connection.
    if (ended === 'call' && (!sent || sent.excused || (isOpening(sent.method) && !sent.probe))) return;
    this.run('failure', { problem, ended, sent }, frame.seq, ended === 'call' && sent ? subjectOf(sent) : undefined);
  }

  private reconnect(seq: number): void {
    const { findings, timeline } = this;
    for (const kind of LIST_KINDS) {
      const listing = timeline.catalog.listings[kind];
      if (listing?.pages) this.baselines[kind] = { listing, reconnected: true, revision: this.listedIn };
    }
    findings.since = seq;
    findings.version++;
  }

  private run<Name extends Hook>(hook: Name, seen: Seen<Name>, seq: number, subject?: string): void {
    for (const rule of rulesWith(hook)) this.report(rule, rule[hook]?.(seen as never, this.conversation), seq, subject);
  }

  report(rule: RuleInfo, hits: Hits, seq: number, subject?: string): void {
    if (!hits) return;
    for (const hit of listOf(hits))
      this.findings.hit(rule, hit, { seq, subject, revision: this.conversation.revision });
  }
}
