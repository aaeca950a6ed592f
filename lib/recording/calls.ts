import type { JsonNode } from '@/lib/base/json/node';
import { TOO_DEEP } from '@/lib/base/limits';
import type { Problem } from '@/lib/base/problem';
import type { Message } from '@/lib/protocol/message';
import { META } from '@/lib/protocol/meta';
import { methodOf } from '@/lib/protocol/methods';
import { outcomeOf } from '@/lib/protocol/outcome';
import { Attached } from './attached';
import { type Call, type CallStatus, isFailure, isOpen, type Place } from './call';
import { CallTable } from './call-table';
import type { Exchange } from './exchange';
import type { Frame } from './frame';
import type { Lifecycle } from './lifecycle';

export interface CallEvents {
  /** The status that a result gives its call. `method` is that of the request which it answers. */
  judge(call: Call, method: string, result: JsonNode, frame: Frame): CallStatus;
  /** A call got a result. A paged list gets one for each page. */
  result(call: Call, result: JsonNode, frame: Frame): void;
  failed(call: Call): void;
}

/** The first frame of the call that an exchange is part of. */
const callSeqOf = new Attached<Exchange, number>('call');

/** Gathers exchanges into calls, with their retries, polls, progress and logs. */
export class Calls {
  readonly bySeq = new CallTable();
  private readonly open = new Map<number, Call>();
  /** The open calls that the server is working on. */
  private readonly running = new Map<number, Call>();
  /** The one of those, if there is exactly one. Each log message asks for it. */
  private only?: Call;
  private readonly byTask = new Map<string, Call>();
  /** A host's calls that a later request may continue, by method and cursor, or by method and subject. */
  private readonly unfinished = new Map<string, Call>();

  constructor(private readonly events: CallEvents) {}

  /** `caused` is the call of the frame's cause. */
  request(frame: Frame, exchange: Exchange, node: JsonNode, caused: Call | undefined): Call {
    const { seq, connection, direction, origin } = frame;
    const { id, method, subject } = exchange;
    const asked = direction === 'in' && method !== 'ping' ? this.during(node, caused) : undefined;
    // A batch is one call, named by its first request.
    const given = origin === 'host' ? this.continued(exchange, node) : caused;
    const call =
      this.bySeq.get(seq) ??
      (direction === 'out' || origin === 'tap' ? given : asked) ??
      this.bySeq.add(seq, id, { connection, method, subject, direction, origin });
    call.exchanges++;
    if (!call.problem && method !== 'tasks/cancel')
      this.reopen(call, asked ? 'input' : call.status === 'input' && call.task ? 'input' : 'pending');
    callSeqOf.set(exchange, call.seq);
    return call;
  }

  /** `isLast` is false while other requests of the same batch wait. */
  response(frame: Frame, exchange: Exchange, node: JsonNode, isLast: boolean): Call | undefined {
    const call = this.callFor(exchange);
    if (!call) return undefined;
    if (exchange.direction !== call.direction) {
      if (call.status === 'input') call.status = 'pending';
    } else if (call.problem || call.status === 'expected') {
      if (exchange.method === call.method) call.late = { seq: frame.seq, path: node.path };
    } else {
      this.conclude(call, exchange.method, node, frame);
      if (!isLast && !isFailure(call.status)) this.reopen(call, 'pending');
    }
    return call;
  }

  /** The response to this request came, but Loupe cannot read it. */
  unread(frame: Frame, exchange: Exchange): Call | undefined {
    const call = this.callFor(exchange);
    if (call && isOpen(call.status) && exchange.direction === call.direction)
      this.abandon(call, 'failed', { ...TOO_DEEP, frame: frame.seq }, frame);
    return call;
  }

  /** Returns the call that the notification belongs to, if that is known. `named` is the request that it names. */
  notification(
    frame: Frame,
    { method, node }: Extract<Message, { kind: 'notification' }>,
    named: Exchange | undefined,
    caused: Call | undefined,
  ): Call | undefined {
    if (method === 'notifications/message') {
      const call = this.during(node, caused);
      if (call) call.logs++;
      return call;
    }
    const params = node.get('params');
    const namedCall = named && this.callFor(named);
    const waitingCall = named?.answer === undefined ? namedCall : undefined;
    switch (method) {
      case 'notifications/progress': {
        // A task's progress goes on after the response that created it.
        const call = namedCall?.task ? namedCall : waitingCall;
        const progress = params?.get('progress')?.number ?? 0;
        const message = params?.get('message')?.string?.slice(0, 500);
        if (call && isOpen(call.status)) call.progress = { progress, total: params?.get('total')?.number, message };
        return call;
      }
      case 'notifications/cancelled': {
        const call = waitingCall;
        if (!call || !isOpen(call.status)) return call;
        const endsStream = named?.direction !== frame.direction;
        if (call.direction !== frame.direction && !endsStream) call.status = 'pending';
        else
          this.abandon(
            call,
            'cancelled',
            {
              code: 'cancelled',
              fault: frame.direction === 'in' ? 'server' : 'user',
              message: endsStream ? 'The server ended the subscription.' : 'Its sender cancelled the request.',
            },
            frame,
          );
        return call;
      }
      case 'notifications/tasks':
      case 'notifications/tasks/status':
        return this.byTask.get(params?.get('taskId')?.string ?? '');
      default: {
        const role = waitingCall && methodOf(method)?.onStream;
        if (role === 'confirms' && waitingCall?.status === 'pending') waitingCall.status = 'listening';
        return role && role !== 'delivers' ? waitingCall : undefined;
      }
    }
  }

  lifecycle(frame: Frame, event: Lifecycle, caused: Call | undefined): void {
    if (event.event === 'abandoned' && caused) this.abandon(caused, event.status, event.problem, frame);
    if (event.event === 'fallback' && caused) this.end(caused, 'expected', caused.end ?? frame.seq);
    if (event.event !== 'closed') return;
    const closed: Problem = {
      code: 'closed',
      fault: 'user',
      message: 'The connection was closed before an answer came.',
    };
    // A tapped host may have other connections open.
    const isOver = (call: Call): boolean => call.origin !== 'host' || call.connection === frame.connection;
    for (const call of this.open.values())
      if (isOver(call)) this.abandon(call, event.problem ? 'failed' : 'cancelled', event.problem ?? closed, frame);
    for (const map of [this.byTask, this.unfinished]) for (const [key, call] of map) if (isOver(call)) map.delete(key);
  }

  /** Handles a response that a tap sent in place of the call's own, so that the call ends as its sender saw it end. */
  replace(call: Call, response: JsonNode, frame: Frame): void {
    if (call.direction === frame.direction) return;
    Object.assign(call, { status: 'pending', judgement: undefined });
    this.conclude(call, call.method, response, frame);
  }

  /**
   * The call that a host's request continues. Its frame has no cause, so a next page, task poll or retry is recognised
   * by its params.
   */
  private continued({ method, subject }: Exchange, request: JsonNode): Call | undefined {
    const params = request.get('params');
    if (method.startsWith('tasks/')) return this.byTask.get(params?.get('taskId')?.string ?? '');
    const isRetry = params?.get('inputResponses') ?? params?.get('requestState');
    const key = isRetry ? `${method} of ${subject}` : `${method} at ${params?.get('cursor')?.string}`;
    const call = this.unfinished.get(key);
    this.unfinished.delete(key);
    return call;
  }

  private conclude(call: Call, method: string, response: JsonNode, frame: Frame): void {
    const outcome = outcomeOf(response, method === call.method ? undefined : method);
    const place = (node: JsonNode): Place => ({ seq: frame.seq, path: node.path });
    switch (outcome.type) {
      case 'result':
      case 'error': {
        // One failure in a batch is not hidden by the successes after it.
        if (isFailure(call.status)) return;
        call.answer = place(outcome.node);
        const status = outcome.type === 'error' ? 'rpc-error' : this.events.judge(call, method, outcome.node, frame);
        this.end(call, status, frame.seq);
        // The catalog holds only what the server said, not a tap's answers.
        if (frame.origin === 'tap') return;
        if (outcome.type === 'result') this.events.result(call, outcome.node, frame);
        else this.events.failed(call);
        const cursor =
          call.origin === 'host' && method.endsWith('/list') ? outcome.node.get('nextCursor')?.string : undefined;
        if (cursor !== undefined) this.unfinished.set(`${method} at ${cursor}`, call);
        return;
      }
      case 'input':
        if (call.origin === 'host') this.unfinished.set(`${method} of ${call.subject}`, call);
        call.status = 'input';
        return;
      case 'task':
        call.task = outcome.task;
        if (isOpen(call.status)) call.status = outcome.task.status === 'input_required' ? 'input' : 'pending';
        this.byTask.set(outcome.task.id, call);
        return;
      case 'acknowledged':
        if (call.status === 'input') call.status = 'pending';
    }
  }

  /** The call that a server's message is part of: by its task, its HTTP stream, or as the only one running. */
  private during(message: JsonNode, caused: Call | undefined): Call | undefined {
    if (this.byTask.size > 0) {
      const call = this.byTask.get(message.get('params', '_meta', META.relatedTask, 'taskId')?.string ?? '');
      if (call) return call;
    }
    if (caused && !methodOf(caused.method)?.staysOpen) return isOpen(caused.status) ? caused : undefined;
    return this.onlyRunning();
  }

  /** The call that the server is working on, if there is exactly one. */
  onlyRunning(): Call | undefined {
    return this.only;
  }

  private noteRunning(): void {
    this.only = this.running.size === 1 ? this.running.values().next().value : undefined;
  }

  private callFor(exchange: Exchange): Call | undefined {
    return this.bySeq.get(callSeqOf.get(exchange) ?? 0);
  }

  private reopen(call: Call, status: CallStatus): void {
    call.status = status;
    call.end = undefined;
    this.open.set(call.seq, call);
    if (call.direction === 'out' && call.origin !== 'loupe' && !methodOf(call.method)?.staysOpen)
      this.running.set(call.seq, call);
    this.noteRunning();
  }

  private end(call: Call, status: CallStatus, seq: number): void {
    call.status = status;
    call.end = seq;
    this.open.delete(call.seq);
    this.running.delete(call.seq);
    this.noteRunning();
  }

  private abandon(call: Call, status: CallStatus, problem: Problem, frame: Frame): void {
    // Cancelling is how a subscription is meant to end.
    const ended = methodOf(call.method)?.staysOpen && status === 'cancelled';
    call.problem = problem;
    this.end(call, ended ? 'ok' : status, frame.seq);
    if (!ended) this.events.failed(call);
  }
}
