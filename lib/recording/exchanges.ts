import { LRUCache } from 'lru-cache';
import type { JsonNode } from '@/lib/base/json/node';
import { idOf, type Message, type Reading, type RequestId, subjectOf } from '@/lib/protocol/message';
import { META } from '@/lib/protocol/meta';
import { methodOf } from '@/lib/protocol/methods';
import { isRevision, traitsOf } from '@/lib/protocol/revisions';
import type { Exchange, Pairing } from './exchange';
import { ExchangeIndex } from './exchange-index';
import type { Direction, Frame } from './frame';
import type { Lifecycle } from './lifecycle';

/** As much of a frame as pairing reads. */
export type FrameHead = Pick<Frame, 'seq' | 'mono' | 'direction' | 'origin' | 'cause'>;
type MessageOf<Kind> = Extract<Message, { kind: Kind }>;

/** Past this many frames of unanswered requests from one side, the oldest can no longer be answered. */
const MAX_WAITING_FRAMES = 50_000;
/** The Python SDK puts this id on an error that it sends without having read the request's. */
const PYTHON_SDK_ID = '"server-error"';
const MAX_REVISION_LENGTH = 40;

/** The requests of one side of a connection. */
export class Requests {
  readonly byId = new ExchangeIndex();
  readonly byToken = new ExchangeIndex();
  /** Those that have had no response, by frame. With `maxSize`, unlike `max`, no room is reserved ahead. */
  readonly waiting = new LRUCache<number, Set<Exchange>>({
    maxSize: MAX_WAITING_FRAMES,
    sizeCalculation: () => 1,
    dispose: (exchanges) => {
      for (const exchange of exchanges) this.unindex(exchange);
    },
  });

  add(exchange: Exchange): void {
    const batch = this.waiting.peek(exchange.seq);
    if (batch) batch.add(exchange);
    else this.waiting.set(exchange.seq, new Set([exchange]));
    this.byId.add(exchange.id, exchange);
    if (exchange.progressToken) this.byToken.add(exchange.progressToken, exchange);
  }

  waitingIn(seq: number | undefined): Iterable<Exchange> {
    return (seq !== undefined && this.waiting.peek(seq)) || [];
  }

  end(exchange: Exchange): void {
    const batch = this.waiting.peek(exchange.seq);
    if (batch?.delete(exchange) && batch.size === 0) this.waiting.delete(exchange.seq);
    this.unindex(exchange);
  }

  /**
   * Marks a request as cancelled. Loupe abandons a request before cancelling it, which distinguishes it from others
   * with the same id.
   */
  cancel(id: RequestId | undefined): Exchange | undefined {
    const isDue = ({ abandoned, cancelled, origin }: Exchange): boolean =>
      !!abandoned && !cancelled && origin !== 'host';
    const exchange = [...this.byId.allWaiting(id)].findLast(isDue) ?? this.byId.find(id);
    if (!exchange || exchange.answer !== undefined) return exchange;
    exchange.abandoned ??= 'cancelled';
    exchange.cancelled = true;
    return exchange;
  }

  private unindex(exchange: Exchange): void {
    this.byId.end(exchange.id, exchange);
    if (exchange.progressToken) this.byToken.end(exchange.progressToken, exchange);
  }
}

/**
 * Pairs the requests and responses of one connection, and knows which revision is in force on it. The timeline, the
 * rules, the mock, the tap and the client all use this, so they agree as long as they give it the frames in order.
 *
 * - Each side has its own ids.
 * - Of requests that share an id, a response answers the one whose HTTP response carried it, or else the oldest that
 *   is still wanted, or else the oldest.
 * - A server's error with no id answers the frame whose HTTP response carried it, or else a frame that is likely to
 *   have been refused, or else the latest frame sent.
 * - A request that was given up, or whose connection ended, can still get a late answer.
 */
export class Exchanges {
  /** The revision that the two sides agreed on. It may be one that Loupe does not know. */
  revision?: string;
  isClosed = false;
  /** The requests that went to the server. */
  readonly sent = new Requests();
  /** The server's own requests. */
  readonly received = new Requests();
  private lastSent = 0;
  /**
   * Malformed bytes, or `notifications/initialized`, which hand-written servers often answer with an error. It is the
   * likeliest cause of an error with no id until the server has answered something that was sent after it.
   */
  private suspect?: { seq: number; isMalformed: boolean };

  /** Call with each rpc frame. Returns the pairing of each of its messages. */
  add(frame: FrameHead, { root, messages }: Reading): (Pairing | undefined)[] {
    const inBatch = root?.type === 'array';
    if (messages.length === 1) return [this.pair(frame, messages[0] as Message, inBatch)];
    return messages.map((message) => this.pair(frame, message, inBatch));
  }

  /** Call with each lifecycle frame. */
  event(event: Lifecycle, cause: number | undefined): void {
    if (event.event === 'connected') this.revision = event.revision;
    // The event names a call's first frame, which is the cause of its later requests.
    if (event.event === 'abandoned' && cause !== undefined)
      this.abandon(event.status, (exchange) => exchange.seq === cause || exchange.cause === cause);
    if (event.event !== 'closed') return;
    this.isClosed = true;
    this.abandon('failed', () => true);
  }

  abandon(status: Exchange['abandoned'], applies: (exchange: Exchange) => boolean): void {
    for (const { waiting } of [this.sent, this.received])
      for (const batch of waiting.values())
        for (const exchange of batch) if (applies(exchange)) exchange.abandoned ??= status;
  }

  /** Whether a request in the same frame as this one has had no response. */
  hasWaitingSibling({ direction, seq }: Exchange): boolean {
    return this.from(direction).waiting.has(seq);
  }

  private from(direction: Direction): Requests {
    return direction === 'out' ? this.sent : this.received;
  }

  private to(direction: Direction): Requests {
    return direction === 'out' ? this.received : this.sent;
  }

  private pair(frame: FrameHead, message: Message, inBatch: boolean): Pairing | undefined {
    if (frame.direction === 'out') this.noteSent(frame.seq, message);
    const replaces = frame.origin === 'tap' ? this.withdraw(frame) : undefined;
    switch (message.kind) {
      case 'request':
        return this.request(frame, message, replaces);
      case 'response':
        return this.response(frame, message, inBatch);
      case 'notification':
        return this.notification(frame, message);
      case 'invalid':
        return message.isTooDeep && message.answers ? this.unread(frame, message.answers) : undefined;
    }
  }

  private unread({ seq, direction }: FrameHead, id: RequestId): Pairing | undefined {
    const requests = this.to(direction);
    const exchange = requests.byId.oldestWaiting(id);
    if (!exchange) return undefined;
    exchange.answer = seq;
    requests.end(exchange);
    return { type: 'unread', exchange };
  }

  private noteSent(seq: number, message: Message): void {
    this.lastSent = seq;
    if (message.kind === 'invalid') this.suspect = { seq, isMalformed: true };
    else if (message.kind === 'notification' && message.method === 'notifications/initialized')
      this.suspect = { seq, isMalformed: false };
  }

  /** A request that a tap edited never reached the other side, so nothing answers it. */
  private withdraw({ direction, cause }: FrameHead): Exchange | undefined {
    const requests = this.from(direction);
    const [original] = requests.waitingIn(cause);
    if (original) requests.end(original);
    return original;
  }

  private request(frame: FrameHead, { id, method, node }: MessageOf<'request'>, replaces?: Exchange): Pairing {
    const { seq, mono, cause, direction, origin } = frame;
    const meta = node.get('params', '_meta');
    const named = meta?.get(META.protocolVersion)?.string?.slice(0, MAX_REVISION_LENGTH);
    const exchange: Exchange = {
      seq,
      mono,
      cause,
      direction,
      origin,
      id,
      method,
      subject: subjectOf(node),
      progressToken: idOf(meta?.get('progressToken')),
      named,
      revision: isRevision(named) ? named : this.revision,
    };
    const requests = this.from(direction);
    const reuses = replaces ? undefined : requests.byId.find(id);
    requests.add(exchange);
    return { type: 'request', exchange, reuses, replaces };
  }

  private response(frame: FrameHead, { id, node }: MessageOf<'response'>, inBatch: boolean): Pairing {
    const requests = this.to(frame.direction);
    let carried: Exchange | undefined;
    let hasCarrier = false;
    for (const exchange of requests.waitingIn(frame.cause)) {
      hasCarrier = true;
      if (exchange.id !== id) continue;
      carried = exchange;
      break;
    }
    if (frame.origin === 'tap' && !hasCarrier) return { type: 'replacement' };
    const exchange = carried ?? (id === undefined ? undefined : requests.byId.oldestWaiting(id));
    if (exchange) return this.answer(frame, node, exchange, []);
    const lacksId = id === undefined || (id === PYTHON_SDK_ID && node.get('error') !== undefined);
    if (lacksId && frame.direction === 'in') return this.refuse(frame, node, inBatch);
    return { type: 'surplus', exchange: requests.byId.find(id) };
  }

  private refuse(frame: FrameHead, error: JsonNode, inBatch: boolean): Pairing {
    const { suspect } = this;
    const seq = frame.cause ?? suspect?.seq ?? this.lastSent;
    if (seq === suspect?.seq) this.suspect = undefined;
    if (seq === suspect?.seq && suspect.isMalformed && (inBatch || !this.sent.waiting.has(seq)))
      return { type: 'refusal', seq };
    const [first, ...rest] = this.sent.waitingIn(seq);
    if (!first) return { type: 'surplus' };
    // An error that comes alone refuses a batch as a whole.
    const others = inBatch ? [] : rest;
    for (const exchange of [first, ...others]) exchange.guessed = true;
    return this.answer(frame, error, first, others);
  }

  private answer(frame: FrameHead, response: JsonNode, exchange: Exchange, others: Exchange[]): Pairing {
    for (const each of [exchange, ...others]) {
      each.answer = frame.seq;
      this.to(frame.direction).end(each);
    }
    if (frame.direction === 'in') {
      if (this.suspect && this.suspect.seq < exchange.seq) this.suspect = undefined;
      this.agree(exchange, response.get('result'));
    }
    return { type: 'answer', exchange, others };
  }

  /** The first agreement stands, unless the client itself, and not the user by hand, goes on to `initialize`. */
  private agree(exchange: Exchange, result: JsonNode | undefined): void {
    const { method, named, origin } = exchange;
    if (!result || exchange.abandoned || (this.revision && origin === 'user')) return;
    let revision: string | undefined;
    if (method === 'initialize') revision = result.get('protocolVersion')?.string?.slice(0, MAX_REVISION_LENGTH);
    else if (method === 'server/discover') {
      const isListed = result.get('supportedVersions')?.items.some((version) => version.string === named);
      if (isListed && (this.revision ?? named) === named) revision = named;
    }
    // In a modern revision a host need not open with anything.
    else if (!this.revision && origin === 'host') revision = named;
    if (!revision) return;
    this.revision = revision;
    exchange.revision = revision;
    exchange.agreed = true;
  }

  private notification({ direction }: FrameHead, { method, node }: MessageOf<'notification'>): Pairing | undefined {
    let exchange: Exchange | undefined;
    if (method === 'notifications/progress')
      exchange = this.to(direction).byToken.find(idOf(node.get('params', 'progressToken')));
    else if (method === 'notifications/cancelled')
      exchange = this.cancel(direction, idOf(node.get('params', 'requestId')));
    else if (methodOf(method)?.onStream)
      exchange = this.to(direction).byId.find(idOf(node.get('params', '_meta', META.subscriptionId)));
    return exchange && { type: 'mention', exchange };
  }

  /** A side cancels its own requests. Where a server has none, it cancels a stream that the client opened. */
  private cancel(direction: Direction, id: RequestId | undefined): Exchange | undefined {
    const mayEndStream = direction === 'in' && !traitsOf(this.revision).serverRequests;
    const endsStream = mayEndStream && methodOf(this.sent.byId.find(id)?.method ?? '')?.staysOpen;
    return (endsStream ? this.sent : this.from(direction)).cancel(id);
  }
}
