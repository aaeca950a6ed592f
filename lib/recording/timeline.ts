import { type JsonNode, parseJson } from '@/lib/base/json/node';
import { decode } from '@/lib/base/json/utf8';
import { type Message, type Reading, type RequestId, readMessages } from '@/lib/protocol/message';
import { AppBridges } from './app-bridges';
import type { Call, CallStatus } from './call';
import { type CallEvents, Calls } from './calls';
import { Catalog } from './catalog';
import { Column } from './column';
import type { Exchange, Pairing } from './exchange';
import { Exchanges } from './exchanges';
import { DIRECTIONS, type Frame } from './frame';
import { Children, FrameSet } from './frame-maps';
import { IN_A_BATCH, judgeResult, type Validation } from './judge-result';
import { type Intervention, type Lifecycle, readLifecycle } from './lifecycle';
import {
  afterEvent,
  afterOpeningRequest,
  afterOpeningResult,
  isOpening,
  type Negotiation,
  serverIn,
} from './negotiation';
import { StderrRows } from './stderr-rows';
import { TextColumn, ValueColumn } from './text-column';

export const FRAME_KINDS = [
  'request',
  'response',
  'notification',
  'batch',
  'invalid',
  'stderr',
  'http',
  'lifecycle',
  'app',
] as const;
export type FrameKind = (typeof FRAME_KINDS)[number];

/** A tool's result, or the arguments that a host gave it, awaiting a verdict against the tool's schema. */
export type ValueToCheck = { call: Call; schema: string; value: JsonNode } & (
  | { side: 'input' }
  /** `seq` and `origin` are those of the result's frame. */
  | { side: 'output'; seq: number; origin: Frame['origin']; conclude: Validation['conclude'] }
);

const MAX_STEPS = 200;
/** Matches the start of the hundred lines that servers on the Python SDK log about the `server/discover` probe. */
const PROBE_COMPLAINT = /Failed to validate request|server\/discover/;

/**
 * Everything that is known about a recording, built frame by frame. It keeps a few numbers for each frame and no
 * bytes; a live connection, a past recording and an imported file all go through here.
 */
export class Timeline implements CallEvents {
  static readonly unsaved = ['pairings'];
  count = 0;
  readonly at = new Column(Float64Array);
  readonly mono = new Column(Float64Array);
  readonly size = new Column(Uint32Array);
  readonly kind = new Column(Uint8Array);
  readonly direction = new Column(Uint8Array);
  /** An index into `methods`. A response has the method of its request. */
  readonly method = new Column(Uint32Array);
  /** The top-level row that a frame is folded under, or the frame itself. */
  readonly root = new Column(Uint32Array);
  /** For a request, its response, and the other way round. */
  readonly partner = new Column(Uint32Array);
  readonly methods: string[] = [''];
  /** The id of each request and response. */
  readonly ids = new TextColumn();
  readonly roots: number[] = [];
  /** Frames outside any call that show a fault: broken messages, unmatched responses and failed connections. */
  readonly faults = new FrameSet();
  readonly children = new Children();
  /** The frames that begin a step of OAuth. */
  readonly authSteps: number[] = [];
  readonly valuesToCheck: ValueToCheck[] = [];
  /** The last intervention by a tap, for each frame and for the row that it is in. */
  readonly interventions = new ValueColumn<Intervention>();
  /** A host was the client. */
  tapped = false;
  readonly stderr = new StderrRows();
  readonly catalog = new Catalog();
  readonly bridges = new AppBridges();
  readonly calls: Calls = new Calls(this);
  negotiation: Negotiation = { steps: [], done: false };
  /** The pairing of each message of the latest rpc frame. */
  pairings: (Pairing | undefined)[] = [];
  private readonly methodIndex = new Map<string, number>();
  private readonly connections = new Map<number, Exchanges>();
  private probe?: { seq: number; complaining: boolean };

  /** Pass the reading of an rpc frame if it is already at hand. */
  add(frame: Frame, reading?: Reading): void {
    const { seq } = frame;
    this.count = seq;
    this.at.set(seq, frame.at);
    this.mono.set(seq, frame.mono);
    this.size.set(seq, frame.bytes.length);
    this.direction.set(seq, DIRECTIONS.indexOf(frame.direction));
    this.tapped ||= frame.origin === 'host';
    const wasDone = this.negotiation.done;
    const parent = this.place(frame, reading) ?? seq;
    this.root.set(seq, parent);
    if (parent !== seq) {
      this.children.add(parent, seq);
      return;
    }
    this.roots.push(seq);
    if (frame.channel !== 'stderr') this.stderr.interrupted();
    const { steps, done } = this.negotiation;
    if (!(wasDone && done) && steps.length < MAX_STEPS && frame.channel !== 'stderr') steps.push(seq);
  }

  exchangesOf(connection: number): Exchanges {
    let exchanges = this.connections.get(connection);
    if (!exchanges) {
      exchanges = new Exchanges();
      this.connections.set(connection, exchanges);
    }
    return exchanges;
  }

  kindOf(seq: number): FrameKind {
    return FRAME_KINDS[this.kind.get(seq)] as FrameKind;
  }

  callOf(seq: number | undefined): Call | undefined {
    return seq === undefined ? undefined : this.calls.bySeq.get(this.root.get(seq));
  }

  /** The frames of the calls that exercised a tool, prompt or resource, by method and then subject. */
  get runs(): Calls['bySeq']['runs'] {
    return this.calls.bySeq.runs;
  }

  /** The calls of one method that exercised a tool, prompt or resource, in order. */
  runsOf(method: string, subject: string): Call[] {
    return (this.runs.get(method)?.get(subject) ?? []).map((seq) => this.calls.bySeq.get(seq) as Call);
  }

  durationOf(call: Call): number | undefined {
    return call.end === undefined ? undefined : this.mono.get(call.end) - this.mono.get(call.seq);
  }

  /** The call whose status a frame shows: the call that it ended, or that it began if nothing has ended that call. */
  callShownOn(seq: number): Call | undefined {
    const call = this.callOf(seq);
    return call && (call.end ?? call.seq) === seq ? call : undefined;
  }

  /** The duration of a row's call or, among frames, of the exchange that the frame is part of. */
  timingOf(seq: number, grain: 'calls' | 'frames'): number | undefined {
    const call = grain === 'calls' ? this.calls.bySeq.get(seq) : undefined;
    if (call) return this.durationOf(call);
    const partner = this.partner.get(seq);
    return partner ? Math.abs(this.mono.get(partner) - this.mono.get(seq)) : undefined;
  }

  /** The size of a call's requests and responses, or of a run of stderr, or any other frame's own size. */
  rowSize(seq: number): number {
    const run = this.stderr.runSizes.get(seq);
    if (run !== undefined) return run;
    const call = this.calls.bySeq.get(seq);
    if (!call || call.exchanges === 1)
      return this.size.get(seq) + this.size.get((call?.answer ?? call?.late)?.seq ?? 0);
    const exchanged = this.children.get(seq)?.filter((child) => /^(request|response)$/.test(this.kindOf(child)));
    return this.size.get(seq) + (exchanged?.reduce((sum, child) => sum + this.size.get(child), 0) ?? 0);
  }

  /** Reads the frame, and returns the row that it folds under. */
  private place(frame: Frame, known: Reading | undefined): number | undefined {
    const causeRow = frame.cause === undefined ? undefined : this.root.get(frame.cause) || undefined;
    if (frame.channel !== 'rpc') this.kind.set(frame.seq, FRAME_KINDS.indexOf(frame.channel));
    switch (frame.channel) {
      case 'rpc': {
        const reading = known ?? readMessages(frame.bytes);
        const { root, messages } = reading;
        this.pairings = this.exchangesOf(frame.connection).add(frame, reading);
        const isBatch = root?.type === 'array' && root.items[0]?.type === 'object';
        this.kind.set(frame.seq, FRAME_KINDS.indexOf(isBatch ? 'batch' : (messages[0] as Message).kind));
        let row: number | undefined;
        for (let index = 0; index < messages.length; index++) {
          const call = this.message(frame, messages[index] as Message, this.pairings[index]);
          row ??= call?.seq;
        }
        return this.calls.bySeq.has(frame.seq) ? frame.seq : row;
      }
      case 'stderr':
        return this.stderr.place(frame, this.stderrCause(frame));
      case 'http': {
        const [, sessionId] = /\r\nmcp-session-id: (.*)\r/i.exec(decode(frame.bytes.subarray(0, 8192))) ?? [];
        if (sessionId && frame.direction === 'in') this.negotiation.sessionId = sessionId;
        return causeRow;
      }
      case 'app':
        this.bridgeMessage(frame);
        return causeRow;
      case 'lifecycle': {
        const event = readLifecycle(frame.bytes);
        if (event.event === 'view') {
          this.kind.set(frame.seq, FRAME_KINDS.indexOf('app'));
          this.bridges.event(frame, event.step);
          // A view outlives its call, so it gets a row of its own.
          return event.step === 'opened' ? undefined : causeRow;
        }
        this.calls.lifecycle(frame, event, this.callOf(frame.cause));
        this.negotiation = afterEvent(this.negotiation, event);
        this.updateExchanges(frame, event);
        if ((event.event === 'closed' && event.problem) || event.event === 'gap') this.faults.add(frame.seq);
        if (event.event === 'intervened' && frame.cause && causeRow)
          this.interventions.set(frame.cause, event.action).set(causeRow, event.action);
        if (event.event === 'auth' && frame.cause === undefined) this.authSteps.push(frame.seq);
        if (event.event === 'auth' && event.failure) this.faults.add(frame.seq).add(causeRow ?? frame.seq);
        if (this.negotiation.done) this.probe = undefined;
        return causeRow;
      }
    }
  }

  private bridgeMessage(frame: Frame): void {
    const { message, pairing } = this.bridges.message(frame);
    const id = 'id' in message ? message.id : undefined;
    this.label(frame.seq, 'method' in message ? message.method : (pairing?.exchange?.method ?? ''), id);
    if (pairing?.type === 'answer') this.link(frame.seq, pairing.exchange.seq);
  }

  /** The call that a line of stderr is about. What a server prints as it starts is not about the opening request. */
  private stderrCause({ bytes }: Frame): Call | undefined {
    if (this.probe) this.probe.complaining ||= PROBE_COMPLAINT.test(decode(bytes.subarray(0, 500)));
    if (this.probe?.complaining) return this.calls.bySeq.get(this.probe.seq);
    const running = this.calls.onlyRunning();
    return running && !isOpening(running.method) ? running : undefined;
  }

  private updateExchanges({ connection, cause }: Frame, event: Lifecycle): void {
    const own = this.exchangesOf(connection);
    own.event(event, cause);
    if (event.event === 'connected') this.negotiation.agreed = own.revision;
    if (event.event !== 'connecting') return;
    // A closed connection is kept for late answers until the next one begins.
    for (const [number, other] of this.connections)
      if (other !== own && other.isClosed) this.connections.delete(number);
  }

  private message(frame: Frame, message: Message, pairing: Pairing | undefined): Call | undefined {
    const caused = this.callOf(frame.cause);
    switch (message.kind) {
      case 'request':
        return pairing?.exchange && this.request(frame, pairing.exchange, message.node, caused);
      case 'response':
        return pairing && this.response(frame, message, pairing, caused);
      case 'notification':
        this.label(frame.seq, message.method);
        return this.calls.notification(frame, message, pairing?.exchange, caused);
      case 'invalid':
        this.faults.add(frame.seq);
        if (pairing?.type === 'unread') return this.calls.unread(frame, pairing.exchange);
        return frame.origin === 'tap' ? caused : undefined;
    }
  }

  private request(frame: Frame, exchange: Exchange, node: JsonNode, caused: Call | undefined): Call {
    const { method } = exchange;
    this.label(frame.seq, method, exchange.id);
    const call = this.calls.request(frame, exchange, node, caused);
    if (call.exchanges === 1) this.begin(call, node);
    // In 2026-07-28 a host need not open with anything.
    if ((isOpening(method) || frame.origin === 'host') && !this.negotiation.done) {
      this.negotiation = afterOpeningRequest(this.negotiation, node, frame.seq);
      if (method === 'server/discover') this.probe = { seq: call.seq, complaining: false };
    }
    return call;
  }

  private response(
    frame: Frame,
    { id, node }: Extract<Message, { kind: 'response' }>,
    pairing: Pairing,
    caused: Call | undefined,
  ): Call | undefined {
    const { seq, cause = 0 } = frame;
    if (pairing.type === 'answer') {
      const { exchange } = pairing;
      const exchanges = this.exchangesOf(frame.connection);
      this.label(seq, exchange.method, id);
      this.link(seq, exchange.seq);
      if (exchange.agreed) this.negotiation.agreed = exchanges.revision;
      const call = this.calls.response(frame, exchange, node, !exchanges.hasWaitingSibling(exchange));
      if (call?.end === seq && call.direction === 'out' && !isOpening(call.method)) this.stderr.ended(call, frame);
      return call;
    }
    if (pairing.type === 'replacement' && caused && this.kindOf(cause) === 'response') {
      this.label(seq, this.methods[this.method.get(cause)] ?? '', id);
      this.partner.set(seq, this.partner.get(cause));
      this.calls.replace(caused, node, frame);
      return caused;
    }
    this.label(seq, pairing.type === 'refusal' ? 'error' : '', id);
    if (pairing.type === 'refusal') this.link(seq, pairing.seq);
    else this.faults.add(seq);
    return undefined;
  }

  private link(response: number, request: number): void {
    this.partner.set(response, request);
    this.partner.set(request, response);
  }

  private label(seq: number, method: string, id?: RequestId): void {
    if (this.method.get(seq)) return;
    let index = this.methodIndex.get(method);
    if (index === undefined) {
      index = this.methods.push(method) - 1;
      this.methodIndex.set(method, index);
    }
    this.method.set(seq, index);
    if (id !== undefined) this.ids.set(seq, id);
  }

  private begin(call: Call, request: JsonNode): void {
    this.catalog.begin(call, request);
    if (call.subject === undefined || call.direction !== 'out') return;
    const schema =
      call.origin === 'host' &&
      call.method === 'tools/call' &&
      this.catalog.listings.tools?.inputSchemas.get(call.subject);
    if (!schema) return;
    const value = request.get('params', 'arguments') ?? parseJson('{}');
    this.valuesToCheck.push({ side: 'input', call, schema, value });
  }

  failed(call: Call): void {
    this.catalog.finish(call);
  }

  result(call: Call, result: JsonNode, frame: Frame): void {
    this.catalog.page(call, result, frame.seq);
    if (isOpening(call.method) && !this.negotiation.done)
      this.negotiation = afterOpeningResult(this.negotiation, result, frame.seq);
    else if (call.origin === 'host' && !this.negotiation.done) this.negotiation.server = serverIn(result);
  }

  judge(call: Call, method: string, result: JsonNode, { seq, origin, masked }: Frame): CallStatus {
    const isBatch = this.kindOf(call.seq) === 'batch';
    const outputSchema = isBatch ? IN_A_BATCH : this.catalog.outputSchemaOf(call.subject);
    const judged = judgeResult({ method: isBatch ? method : call.method, result, outputSchema, masked });
    if (judged.status === 'checking') this.valuesToCheck.push({ ...judged, side: 'output', call, seq, origin });
    else if (judged.status !== 'ok') call.judgement = judged;
    // A success in a batch does not hide an unchecked result before it.
    return (isBatch ? call.judgement?.status : undefined) ?? judged.status;
  }
}
