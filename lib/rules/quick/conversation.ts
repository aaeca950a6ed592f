import { LRUCache } from 'lru-cache';
import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { declares } from '@/lib/protocol/capabilities';
import { listKindOf } from '@/lib/protocol/lists';
import { type Message, subjectOf } from '@/lib/protocol/message';
import { META } from '@/lib/protocol/meta';
import { isRevision, type Revision, traitsOf } from '@/lib/protocol/revisions';
import { Attached } from '@/lib/recording/attached';
import type { Exchange, Pairing } from '@/lib/recording/exchange';
import type { Exchanges } from '@/lib/recording/exchanges';
import type { Frame, Origin } from '@/lib/recording/frame';
import { PROBES, type Probe } from '@/lib/rules/probes';

/** What the rules record about a message that was sent to the server. */
export interface ClientMessage {
  seq: number;
  /** Missing for a notification or a response. */
  exchange?: Exchange;
  method: string;
  subject?: string;
  origin: Origin;
  revision?: Revision;
  /** The version in its `_meta`. */
  named?: string;
  probe?: Probe;
  /**
   * Any answer is acceptable, because the request probes the server's era or does not follow the connection's revision.
   */
  excused: boolean;
  /** The request is for a page after the first. */
  paged: boolean;
  wantsLogs: boolean;
  clientCapabilities?: JsonNode;
  /** What a subscriptions/listen asked for. */
  filter?: JsonNode;
  acknowledged?: true;
  progress?: number;
  http?: { status: number; type: string };
  /** The request was answered with a task, so its progress may continue. */
  task?: true;
}

export type Valid = Exclude<Message, { kind: 'invalid' }>;

/** An HTTP head or a lifecycle event names the frame that it is about, which is one of the latest or still waits. */
const RECENT_FRAMES = 10_000;

const sentAs = new Attached<Exchange, ClientMessage>('sentAs');

/** A copy that does not keep the frame's block alive. */
const detached = (node: JsonNode | undefined): JsonNode | undefined => node && parseJson(node.text);
const known = (revision: string | undefined): Revision | undefined => (isRevision(revision) ? revision : undefined);

function probeOf(method: string, params: JsonNode | undefined, origin: Origin): Probe | undefined {
  if (method === PROBES.method) return 'method';
  if (params?.get('cursor')?.string === PROBES.cursor) return 'cursor';
  if (method === 'resources/read' && params?.get('uri')?.string === PROBES.resource) return 'resource';
  if (method === 'prompts/get' && params?.get('name')?.string === PROBES.prompt) return 'prompt';
  const version = params?.get('_meta', META.protocolVersion)?.string;
  if (version === PROBES.version) return 'version';
  return version && origin === 'loupe' && !params?.get('_meta', META.clientCapabilities) ? 'meta' : undefined;
}

export const taskIn = (result: JsonNode | undefined): JsonNode | undefined =>
  [result?.get('task'), result].find((node) => node?.get('taskId') && node.get('status'));

/** What the two sides of one connection have said so far, as far as rules need it. */
export class Conversation {
  transport?: string;
  /** What the server advertised. */
  capabilities?: JsonNode;
  clientCapabilities?: JsonNode;
  clientName?: string;
  /** The connection's start was seen and no frame was left out, so a message that is missing was never sent. */
  whole = false;
  initialized = false;
  logsWanted = false;
  /**
   * The client sent something malformed or unusual, or a tap intervened, so unmatched answers are not the server's
   * fault.
   */
  expectsStrayAnswers = false;
  /** A tap has changed a message, so the host may rightly act on something that the server never sent. */
  tampered = false;
  lastSent?: ClientMessage;
  /** The last status of each task. */
  readonly tasks = new Map<string, string>();
  /** The cacheScope of each list's first page. */
  readonly scopes = new Map<string, string | undefined>();
  /** The methods of the lists that have had a next page. */
  readonly pagedLists = new Set<string>();
  /** The HTTP requests that carry no message, by their frame. */
  readonly gets = new Map<number, { resumes: boolean }>();
  /** The SSE event ids of the responses. */
  readonly eventIds = new Set<string>();
  local = false;
  hasSession = false;
  /** The frame of the session's DELETE, and whether the server accepted it. */
  deletion?: { seq: number; accepted: boolean };
  private readonly bySeq = new LRUCache<number, ClientMessage>({ maxSize: RECENT_FRAMES, sizeCalculation: () => 1 });

  constructor(
    readonly exchanges: Exchanges,
    /** `forgotten` counts the current frame as not fully checked. */
    private readonly review: { forgotten(): void },
  ) {}

  /** The revision in force, if it is one that Loupe knows. */
  get revision(): Revision | undefined {
    return known(this.exchanges.revision);
  }

  /** Whether the server declares a capability. Undefined if its capabilities were not seen. */
  declares(...path: string[]): boolean | undefined {
    return this.capabilities && declares(this.capabilities, path);
  }

  sentFor(exchange: Exchange | undefined): ClientMessage | undefined {
    return exchange && sentAs.get(exchange);
  }

  sentIn(seq: number | undefined): ClientMessage | undefined {
    if (seq === undefined) return undefined;
    const [waiting] = this.exchanges.sent.waitingIn(seq);
    return this.bySeq.get(seq) ?? this.sentFor(waiting);
  }

  /**
   * Whether an id or token that was not found may just be too old to remember. If so, the frame is counted as
   * unchecked.
   */
  cannotRecall(side: 'sent' | 'received', by: 'byId' | 'byToken', key: string): boolean {
    const mayBeForgotten = this.exchanges[side][by].mayHaveForgotten(key);
    if (mayBeForgotten) this.review.forgotten();
    return mayBeForgotten;
  }

  sent({ seq, origin }: Frame, message: Message, pairing: Pairing | undefined): void {
    if (message.kind === 'invalid') {
      this.expectsStrayAnswers = true;
      this.lastSent = undefined;
      return;
    }
    const method = message.kind === 'response' ? '' : message.method;
    const params = message.node.get('params');
    const meta = params?.get('_meta');
    const named = meta?.get(META.protocolVersion)?.string;
    const probe = probeOf(method, params, origin);
    const exchange = pairing?.type === 'request' ? pairing.exchange : undefined;
    const { requestMeta, opensWith } = traitsOf(this.revision);
    const outOfEra = this.revision !== undefined && !!exchange && requestMeta !== isRevision(named);
    const sent: ClientMessage = {
      seq,
      origin,
      method,
      named,
      probe,
      exchange,
      subject: subjectOf(message.node)?.slice(0, 200),
      revision: known(named) ?? this.revision,
      excused: !probe && (outOfEra || (method === 'server/discover' && method !== opensWith)),
      paged: params?.get('cursor') !== undefined,
      wantsLogs: meta?.get(META.logLevel) !== undefined,
      clientCapabilities: detached(meta?.get(META.clientCapabilities)),
      filter: method === 'subscriptions/listen' ? detached(params?.get('notifications')) : undefined,
    };
    this.lastSent = sent;
    this.bySeq.set(seq, sent);
    this.logsWanted ||= sent.wantsLogs;
    if (method === 'initialize') this.clientCapabilities = detached(params?.get('capabilities'));
    this.clientName ??= (method === 'initialize' ? params?.get('clientInfo') : meta?.get(META.clientInfo))
      ?.get('name')
      ?.string?.slice(0, 200);
    if (method === 'notifications/initialized') this.initialized = true;
    if (exchange) sentAs.set(exchange, sent);
    this.expectsStrayAnswers ||= origin === 'user' && message.kind === 'notification';
  }

  /** Records the head of the HTTP request that carried a message, which may show that the message is a probe. */
  carried(sent: ClientMessage, header: (name: string) => string | undefined): void {
    if (header('origin') === PROBES.origin) sent.probe = header('host') === PROBES.host ? 'host' : 'origin';
    if (header('mcp-protocol-version') === PROBES.version) sent.probe = 'version';
    if (header('mcp-method') === PROBES.header || header('mcp-name') === PROBES.header) sent.probe = 'header';
    if (this.deletion?.accepted && sent.origin === 'loupe' && header('mcp-session-id')) sent.probe = 'session';
  }

  /** Records messages that a tap sent. Neither side is blamed for them, or for what follows from them. */
  intervened(frame: Frame, messages: Message[], pairings: (Pairing | undefined)[]): void {
    this.expectsStrayAnswers = true;
    this.tampered = true;
    // The original request was either answered by the tap or replaced by another.
    const replaced = this.sentIn(frame.cause);
    if (replaced) replaced.excused = true;
    if (frame.direction !== 'out') return;
    for (const [index, message] of messages.entries()) this.sent(frame, message, pairings[index]);
  }

  /** Records the result of the handshake that settled the revision. Call it before the rules see the result. */
  opened(sent: ClientMessage, result: JsonNode | undefined): void {
    if (!this.revision) return;
    sent.revision = this.revision;
    sent.excused = false;
    this.capabilities = detached(result?.get('capabilities'));
  }

  /** Records a response. Call it after the rules have seen the response. */
  answered(sent: ClientMessage, result: JsonNode | undefined): void {
    if (!sent.paged && listKindOf(sent.method)) this.scopes.set(sent.method, result?.get('cacheScope')?.text);
    if (listKindOf(sent.method) && result?.get('nextCursor')?.string) this.pagedLists.add(sent.method);
    const task = taskIn(result);
    if (!task) return;
    sent.task = true;
    this.tasks.set(task.get('taskId')?.text ?? '', task.get('status')?.string ?? '');
  }

  /** Records a notification that names a request. Call it after the rules have seen the notification. */
  mentioned(sent: ClientMessage, method: string, node: JsonNode): void {
    if (method === 'notifications/progress') sent.progress = node.get('params', 'progress')?.number;
    if (method === 'notifications/subscriptions/acknowledged') sent.acknowledged = true;
  }
}
