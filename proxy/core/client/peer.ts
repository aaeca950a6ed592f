import { setTimeout as delay } from 'node:timers/promises';
import type { JsonNode } from '@/lib/base/json/node';
import { scanJson } from '@/lib/base/json/scan';
import { decode } from '@/lib/base/json/utf8';
import { TOO_DEEP } from '@/lib/base/limits';
import { type Problem, problemOf } from '@/lib/base/problem';
import type { Headers } from '@/lib/protocol/headers';
import { type Message, type Reading, type RequestId, readMessages } from '@/lib/protocol/message';
import type { Exchange, Pairing } from '@/lib/recording/exchange';
import { Exchanges } from '@/lib/recording/exchanges';
import type { Direction, Origin, SseFields } from '@/lib/recording/frame';
import type { Lifecycle } from '@/lib/recording/lifecycle';
import { type Recording, recordEvent } from '@/proxy/core/store/recorder';
import { LARGE_BYTES, MIDDLING_BYTES, scanLarge } from '@/proxy/core/threads/large';
import { ActiveTimer } from '@/proxy/core/transports/active-timer';
import type { Credentials, Transport, Wire } from '@/proxy/core/transports/transport';
import { SpreadReply, unseparatedReplies } from './misframed';
import { isPlainLog } from './plain-log';
import { SkillVerdicts } from './skill-verdicts';

export type Reply =
  { type: 'response'; node: JsonNode; seq: number; httpStatus?: number } | { type: 'failure'; problem: Problem };

/** A request or notification from the server. */
export type Incoming = Extract<Message, { kind: 'request' | 'notification' }> & {
  seq: number;
  /** A request's own exchange, or the one that a notification names. */
  exchange?: Exchange;
};

export interface Sending {
  origin: Origin;
  cause?: number;
  headers?: Headers;
}

/** A caller that waits for the reply to a request. */
interface Waiter {
  id: RequestId;
  httpStatus?: number;
  /** Set once a broken reply was seen, which explains the failure better than any later error. */
  broken?: Problem;
  settle(reply: Reply): void;
}

const CANCELLED_BY_HAND: Problem = { code: 'cancelled', fault: 'user', message: 'You sent a cancellation for it.' };
/** A debug print can look like a broken reply, so the real one gets this long to follow. */
const BROKEN_REPLY_GRACE_MS = 250;
const NO_NEWLINE = 'It has no newline after it.';
/** How long closing waits for a notification, such as a cancellation, to be delivered. */
const DELIVERY_WAIT_MS = 1000;

/** One end of a JSON-RPC conversation: records every byte, and hands each reply to the caller that waits for it. */
export class Peer implements Wire {
  readonly transport: Transport;
  onIncoming: (message: Incoming) => void = () => {};
  /** While this is false, log messages are recorded and may not reach `onIncoming`. */
  wantsLogs: () => boolean = () => true;
  onClosed: (problem: Problem) => void = () => {};
  /** Set once no more replies can come. */
  ended?: Problem;
  private readonly ending = new AbortController();
  /** Aborted once `ended` is set. */
  readonly signal = this.ending.signal;
  /** Gets the frames in the order of the recording, so that it pairs them as the timeline does. */
  private readonly exchanges = new Exchanges();
  /** The waiting callers, by the frame of their request. */
  private readonly waiters = new Map<number, Waiter[]>();
  /** The latest reply that matched no request. */
  private stray?: { seq: number; reason: string; evidence: string };
  private readonly spread = new SpreadReply();
  private readonly skillVerdicts = new SkillVerdicts((event, read) => this.event(event, read));
  private readonly notifying = new Set<Promise<void>>();
  /** Set while a large message is being scanned. Later messages and events are queued behind it. */
  private queue?: Promise<void>;

  constructor(
    readonly recording: Recording,
    readonly connection: number,
    makeTransport: (wire: Wire) => Transport,
    readonly credentials?: Credentials,
  ) {
    this.transport = makeTransport(this);
  }

  get pressure(): Promise<void> | undefined {
    return this.recording.pressure;
  }

  get spellings(): Buffer[] {
    return this.recording.spellings;
  }

  /** Whether Loupe has paused reading, or has not yet processed all that it has read. */
  get isBehind(): boolean {
    return this.pressure !== undefined || this.queue !== undefined;
  }

  /** Sends a frame, and waits for a reply to each of the ids in it. */
  send(
    bytes: Uint8Array,
    { origin, cause, headers }: Sending,
    ids: RequestId[] = [],
  ): { seq: number; delivered: Promise<void>; replies: Promise<Reply>[] } {
    const seq = this.recording.record({
      connection: this.connection,
      direction: 'out',
      channel: 'rpc',
      origin,
      cause,
      bytes,
    });
    const waiters: Waiter[] = [];
    const replies = ids.map((id) => new Promise<Reply>((settle) => waiters.push({ id, settle })));
    if (waiters.length > 0) this.waiters.set(seq, waiters);
    this.inTurn(() => {
      const head = { seq, mono: 0, direction: 'out', origin, cause } as const;
      const reading = readMessages(bytes);
      for (const [index, pairing] of this.exchanges.add(head, reading).entries()) {
        this.skillVerdicts.add(reading.messages[index] as Message, pairing);
        // The user can cancel a call with a message of their own making.
        if (pairing?.type === 'mention' && pairing.exchange.direction === 'out' && pairing.exchange.cancelled)
          this.settle(pairing.exchange, { type: 'failure', problem: CANCELLED_BY_HAND });
      }
    });
    if (this.ended) this.fail(seq, this.ended);
    const delivered = this.ended ? Promise.resolve() : this.transport.send({ seq, bytes, headers });
    if (ids.length === 0) {
      this.notifying.add(delivered);
      void delivered.then(() => this.notifying.delete(delivered));
    }
    return { seq, replies, delivered };
  }

  /** A hint or evidence about why the request in frame `seq` had no answer. */
  explainSilence(seq: number): Partial<Problem> | undefined {
    const { stray } = this;
    return stray && stray.seq > seq
      ? { hint: `A reply came that matches no request. ${stray.reason}`, evidence: stray.evidence }
      : this.transport.explainSilence?.();
  }

  /** Stops waiting for the replies to this frame. */
  forget(seq: number): void {
    this.waiters.delete(seq);
  }

  async close(problem: Problem): Promise<void> {
    this.end(problem);
    if (this.notifying.size > 0)
      await Promise.race([Promise.all(this.notifying), delay(DELIVERY_WAIT_MS, undefined, { ref: false })]);
    await this.transport.close();
  }

  receive(bytes: Uint8Array, cause?: number, sse?: SseFields): void {
    const seq = this.recording.record({
      connection: this.connection,
      direction: 'in',
      channel: 'rpc',
      origin: 'server',
      cause,
      sse,
      bytes,
    });
    if (!this.wantsLogs() && isPlainLog(bytes)) return;
    if (bytes.length >= LARGE_BYTES || this.queue) this.dispatchInTurn(bytes, seq, cause);
    else this.dispatchAtOnce(bytes, seq, cause);
  }

  record(
    channel: 'stderr' | 'http',
    direction: Direction,
    bytes: Uint8Array,
    extra?: { cause?: number; masked?: true },
  ): number {
    const origin = direction === 'in' ? 'server' : 'loupe';
    return this.recording.record({ connection: this.connection, direction, channel, origin, bytes, ...extra });
  }

  event(event: Lifecycle, cause?: number): void {
    recordEvent(this.recording, this.connection, event, cause);
    this.inTurn(() => this.exchanges.event(event, cause));
  }

  reportUnterminated(bytes: Uint8Array): void {
    for (const id of unseparatedReplies(bytes)) this.break(id, NO_NEWLINE, this.transport.explainSilence?.() ?? {});
  }

  status(seq: number, status: number): void {
    for (const waiter of this.waiters.get(seq) ?? []) waiter.httpStatus = status;
  }

  async awaits(seq: number): Promise<boolean> {
    await this.queue;
    return this.waiters.has(seq);
  }

  fail(seq: number | undefined, problem: Problem): void {
    this.inTurn(() => {
      const wasAwaited = seq === undefined ? this.waiters.size > 0 : this.waiters.has(seq);
      const stray = problem.code === 'no-answer' && seq && this.stray && this.stray.seq > seq ? this.stray : undefined;
      const told = stray
        ? { ...problem, message: `${problem.message} It held another reply. ${stray.reason}` }
        : problem;
      this.failWaiters(seq === undefined ? [...this.waiters.keys()] : [seq], told);
      // Nothing else would show that a notification never arrived.
      if (!wasAwaited && problem.fault !== 'server' && !problem.httpStatus)
        this.event({ event: 'note', message: problem.message, problem }, seq);
    });
  }

  closed(problem: Problem): void {
    this.inTurn(() => {
      if (this.ended) return;
      this.end(problem);
      this.onClosed(problem);
    });
  }

  private end(problem: Problem): void {
    this.ended ??= problem;
    this.failWaiters([...this.waiters.keys()], this.ended);
    this.ending.abort();
  }

  private failWaiters(frames: number[], problem: Problem): void {
    for (const seq of frames)
      for (const { id } of [...(this.waiters.get(seq) ?? [])]) this.settle({ seq, id }, { type: 'failure', problem });
  }

  private settle({ seq, id }: Pick<Exchange, 'seq' | 'id'>, reply: Reply): void {
    const waiters = this.waiters.get(seq) ?? [];
    const index = waiters.findIndex((waiter) => waiter.id === id);
    const [waiter] = index < 0 ? [] : waiters.splice(index, 1);
    if (waiters.length === 0) this.waiters.delete(seq);
    waiter?.settle(
      reply.type === 'response'
        ? { ...reply, httpStatus: waiter.httpStatus }
        : { ...reply, problem: waiter.broken ?? reply.problem },
    );
  }

  private inTurn(work: () => void): void {
    if (this.queue) this.enqueue(work);
    else work();
  }

  private enqueue(work: () => void | Promise<void>): void {
    const queue: Promise<void> = (this.queue ?? Promise.resolve())
      .then(work)
      .catch((error: unknown) => this.fail(undefined, problemOf(error)))
      .finally(() => {
        if (this.queue === queue) this.queue = undefined;
      });
    this.queue = queue;
  }

  private dispatchInTurn(bytes: Uint8Array, seq: number, cause: number | undefined): void {
    const isLarge = bytes.length >= LARGE_BYTES;
    // Asked at once, so that the reader has the bytes before it hears that they are stored.
    const early = isLarge ? this.recording.scan?.(seq, bytes)?.catch(() => undefined) : undefined;
    this.enqueue(async () => {
      const scan = isLarge ? ((await early) ?? (await scanLarge(bytes))) : undefined;
      this.dispatch(readMessages(bytes, scan), bytes, seq, cause);
    });
  }

  private dispatchAtOnce(bytes: Uint8Array, seq: number, cause: number | undefined): void {
    const scan = scanJson(bytes);
    if (bytes.length >= MIDDLING_BYTES) this.recording.scanned?.(seq, scan);
    this.dispatch(readMessages(bytes, scan), bytes, seq, cause);
  }

  private dispatch(reading: Reading, bytes: Uint8Array, seq: number, cause: number | undefined): void {
    const pairings = this.exchanges.add({ seq, mono: 0, direction: 'in', origin: 'server', cause }, reading);
    for (let index = 0; index < pairings.length; index++) {
      const message = reading.messages[index] as Message;
      const pairing = pairings[index];
      if (pairing?.type === 'unread')
        this.settle(pairing.exchange, { type: 'failure', problem: { ...TOO_DEEP, frame: seq } });
      else if (message.kind === 'response') this.dispatchResponse(message, pairing, bytes, seq);
      else if (message.kind === 'invalid') this.dispatchInvalid(message, reading.root, bytes, seq);
      // A spread would take a fifth of the main thread's time in a flood.
      else this.onIncoming(Object.assign(message, { seq, exchange: pairing?.exchange }));
    }
  }

  private dispatchResponse(
    message: Message & { kind: 'response' },
    pairing: Pairing | undefined,
    bytes: Uint8Array,
    seq: number,
  ): void {
    const { id, node } = message;
    this.skillVerdicts.add(message, pairing);
    if (pairing?.type === 'answer') {
      for (const exchange of [pairing.exchange, ...pairing.others])
        this.settle(exchange, { type: 'response', node, seq });
    } else if (pairing?.type === 'surplus') {
      const number = /^"(\d+)"$/.exec(id ?? '')?.[1];
      const which = number ? `the string ${id}, not the number ${number}` : (id?.slice(0, 100) ?? 'null');
      this.stray = { seq, reason: `Its id is ${which}.`, evidence: decode(bytes.subarray(0, 500)) };
    }
  }

  private dispatchInvalid(
    { answers, reason }: Message & { kind: 'invalid' },
    root: JsonNode | undefined,
    bytes: Uint8Array,
    seq: number,
  ): void {
    if (this.waiters.size === 0) return;
    const seen = { evidence: decode(bytes.subarray(0, 500)), frame: seq };
    if (answers) {
      const glued = unseparatedReplies(bytes);
      for (const id of new Set([answers, ...glued])) this.break(id, glued.length > 1 ? NO_NEWLINE : reason, seen);
    } else if (root?.get('result')) {
      this.stray = { seq, reason, evidence: seen.evidence };
      const [only, another] = [...this.waiters.values()].flat();
      if (!another) this.break(only?.id, reason, seen);
    } else {
      this.break(this.spread.add(bytes), 'It is spread over several lines. On stdio each message must be one line.', {
        frame: seq,
      });
    }
  }

  /** Fails a request whose reply has come in a form that no client would take. */
  private break(id: RequestId | undefined, reason: string, seen: Pick<Problem, 'hint' | 'evidence' | 'frame'>): void {
    const exchange = this.exchanges.sent.byId.oldestWaiting(id ?? '');
    const waiter = exchange && this.waiters.get(exchange.seq)?.find((each) => each.id === id);
    if (!waiter) return;
    const problem: Problem = {
      code: 'broken-message',
      fault: 'server',
      message: `The server's reply is broken. ${reason}`,
      ...seen,
    };
    waiter.broken = problem;
    const fail = (): void => this.settle(exchange, { type: 'failure', problem });
    new ActiveTimer(BROKEN_REPLY_GRACE_MS, fail, () => this.isBehind && !this.ended);
  }
}
