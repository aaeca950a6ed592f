import type { Problem } from '@/lib/base/problem';
import { type Message, type Reading, readMessages } from '@/lib/protocol/message';
import { type Traits, traitsOf } from '@/lib/protocol/revisions';
import type { Exchange } from '@/lib/recording/exchange';
import { Exchanges, type FrameHead } from '@/lib/recording/exchanges';
import type { Direction, Frame } from '@/lib/recording/frame';
import type { Lifecycle } from '@/lib/recording/lifecycle';
import { clientIn, serverIn } from '@/lib/recording/negotiation';
import { SkillVerdicts } from '@/proxy/core/client/skill-verdicts';
import type { FrameDraft } from '@/proxy/core/store/recorder';
import { bufferOf, LARGE_BYTES } from '@/proxy/core/threads/large';
import type { TapRecording } from './tap-recording';

type Extra = Partial<Pick<FrameDraft, 'cause' | 'sse' | 'masked' | 'hidden' | 'origin'>>;

export const recordingName = (host: string | undefined, server: string): string => `${host || 'host'} → ${server}`;

/**
 * A cheap test that skips parsing for the server's notifications, which make up most floods and never affect pairing.
 */
function mayBeExchanged(bytes: Uint8Array): boolean {
  const buffer = bufferOf(bytes);
  return buffer.includes('"id"') || buffer.includes('"error"');
}

/**
 * Records one connection between a host and its server. It parses only enough to pair messages, name both sides
 * and verify skills' files.
 */
export class TappedConnection {
  host?: string;
  readonly connection: number;
  private readonly exchanges = new Exchanges();
  private readonly skillVerdicts = new SkillVerdicts((event, read) => this.event(event, read));
  /** The latest frame, with its exchange once it has been read. */
  private latest?: { head: FrameHead; isRead: boolean; exchange?: Exchange };
  /** A message that is parsed just after it has been passed on, so that its receiver does not wait for that. */
  private deferred?: { head: FrameHead; bytes: Uint8Array };
  private attempts = 0;
  private probe?: number;

  constructor(
    readonly recorder: TapRecording,
    private readonly server: string,
  ) {
    this.connection = ++recorder.connections;
  }

  /** Set once the two have agreed on a revision. */
  get traits(): Traits | undefined {
    const { revision } = this.exchanges;
    return revision === undefined ? undefined : traitsOf(revision);
  }

  connecting(transport: string, message: string, joined?: true): void {
    this.event({ event: 'connecting', message, transport, attempt: ++this.attempts, joined });
  }

  record(channel: Frame['channel'], direction: Direction, bytes: Uint8Array, extra?: Extra): number | undefined {
    const origin = direction === 'out' ? 'host' : 'server';
    return this.recorder.record({ connection: this.connection, direction, channel, origin, bytes, ...extra });
  }

  /** Records bytes that ought to be a JSON-RPC message. */
  message(direction: Direction, bytes: Uint8Array, extra?: Extra): number | undefined {
    this.readDeferred();
    const seq = this.record('rpc', direction, bytes, extra);
    this.skipUnreadFrame();
    const origin = extra?.origin ?? (direction === 'out' ? 'host' : 'server');
    const head = { seq: seq ?? 0, mono: performance.now(), direction, origin, cause: extra?.cause };
    if (bytes.length >= LARGE_BYTES && !this.skillVerdicts.isWaiting) this.latest = { head, isRead: false };
    else if (direction === 'out' || mayBeExchanged(bytes)) {
      this.deferred = { head, bytes };
      // The handshake is read at once, since it names the recording and its revision.
      if (this.exchanges.revision) queueMicrotask(() => this.readDeferred());
      else this.readDeferred();
    }
    return seq;
  }

  /** The exchange of the message that was just recorded. A large one is read only now, when a rule needs it. */
  exchangeOfLatest(reading: Reading): Exchange | undefined {
    this.readDeferred();
    if (this.latest?.isRead === false) this.read(this.latest.head, reading);
    return this.latest?.exchange;
  }

  event(event: Lifecycle, cause?: number): number | undefined {
    this.readDeferred();
    this.exchanges.event(event, cause);
    return this.recorder.event(this.connection, event, cause);
  }

  tooLarge(size: number): void {
    this.recorder.leaveOut(this.connection, size, "It was larger than Loupe's limit of 256 MB.");
  }

  /** Records that the host gave up its first attempt for another, so that the failure counts as a probe. */
  fellBack(to: string): void {
    if (this.probe && !this.traits)
      this.event({ event: 'fallback', message: `The host went on with ${to}.` }, this.probe);
    this.probe = undefined;
  }

  connected(revision: string, server = this.server): void {
    this.event({ event: 'connected', message: `The host and the server speak ${revision}.`, revision });
    this.recorder.rename(recordingName(this.host, server));
  }

  close(message: string, problem?: Problem): void {
    if (!this.exchanges.isClosed) this.event({ event: 'closed', message, problem });
  }

  /**
   * A large frame that was not parsed may have answered any open request, so those requests are closed and their ids
   * can be reused.
   */
  private skipUnreadFrame(): void {
    const { latest } = this;
    this.latest = undefined;
    if (latest?.isRead === false)
      this.exchanges.abandon('failed', ({ direction }) => direction !== latest.head.direction);
  }

  private readDeferred(): void {
    const { deferred } = this;
    this.deferred = undefined;
    if (deferred) this.read(deferred.head, readMessages(deferred.bytes));
  }

  private read(head: FrameHead, reading: Reading): void {
    const before = this.exchanges.revision;
    const pairings = this.exchanges.add(head, reading);
    const [first] = pairings;
    this.latest = { head, isRead: true, exchange: first?.type === 'surplus' ? undefined : first?.exchange };
    // What a rule sends in the server's name is not the server's file.
    if (head.origin !== 'tap' || head.direction === 'out')
      for (const [index, message] of reading.messages.entries()) this.skillVerdicts.add(message, pairings[index]);
    const { revision } = this.exchanges;
    if (head.direction === 'out' && !revision) for (const message of reading.messages) this.opening(message, head.seq);
    if (!revision || revision === before) return;
    const result = reading.root?.get('result');
    this.connected(revision, result && serverIn(result)?.name?.slice(0, 200));
  }

  /** Notes the host's name and its probes, from the requests that it sends before a revision is agreed. */
  private opening(message: Message, seq: number): void {
    if (message.kind !== 'request') return;
    if (message.method === 'initialize') this.fellBack('initialize');
    if (message.method === 'initialize' || message.method === 'server/discover') this.probe = seq;
    this.host = clientIn(message.node) ?? this.host;
    if (this.host) this.recorder.rename(recordingName(this.host, this.server));
  }
}
