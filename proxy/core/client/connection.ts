import type { JsonNode } from '@/lib/base/json/node';
import { type Member, objectText } from '@/lib/base/json/write';
import type { Problem } from '@/lib/base/problem';
import { declares } from '@/lib/protocol/capabilities';
import { ERROR } from '@/lib/protocol/errors';
import { type Headers, mergeHeaders } from '@/lib/protocol/headers';
import type { ListKind } from '@/lib/protocol/lists';
import { LISTS, mirrorsArguments } from '@/lib/protocol/lists';
import type { LogLevel } from '@/lib/protocol/log-levels';
import { idOf, readMessages } from '@/lib/protocol/message';
import { methodOf } from '@/lib/protocol/methods';
import type { Exchange } from '@/lib/recording/exchange';
import type { Origin } from '@/lib/recording/frame';
import { type Judgement, judgeResult, verdictFrom } from '@/lib/recording/judge-result';
import { refuseMasks } from '@/lib/secrets/mask';
import { validateInWorker } from '@/proxy/core/threads/validator';
import { answerServerRequest } from './answers';
import { Call, type CallOptions, type Ending, endingOf, type Response } from './call';
import type { Incoming } from './peer';
import type { Session } from './session';
import { list, request } from './steps';

export interface Started {
  /** The frame of the call's first request. */
  seq: number;
  ending: Promise<Ending>;
}

const ENDED_BY_SERVER: Problem = {
  code: 'stream-ended',
  fault: 'server',
  message: 'The server ended the subscription.',
};

const nameIn = (params: Member[]): string => JSON.parse(params.findLast(([key]) => key === 'name')?.[1] ?? '""');

/** A negotiated connection. The page, the command line and everything else call the server through here. */
export class Connection {
  onNotification: (method: string, params: JsonNode | undefined) => void = () => {};
  /** Set if `onNotification` has no use for log messages. */
  ignoresLogs = false;
  /** Told of each notification, after `onNotification`. */
  readonly observers = new Set<(method: string, message: Incoming) => void>();
  /** Called for each call that is not Loupe's own, as it begins. Calls of one tool or resource have one `subject`. */
  onCall: (ending: Promise<Ending>, subject?: string) => void = () => {};
  /** The latest listing of the tools, unless the server has announced a change since it began. */
  private toolsListed?: Promise<Ending>;
  private readonly calls = new Map<Call, Origin>();
  /** The server's requests that are not answered yet. */
  private readonly asked = new Map<Exchange | undefined, AbortController>();

  constructor(readonly session: Session) {}

  advertises(...path: string[]): boolean {
    return declares(this.session.capabilities, path);
  }

  request(method: string, params: Member[], options: CallOptions): Started {
    const task: Member[] = this.needsTask(method, params) ? [['task', '{}']] : [];
    const steps = async (call: Call): Promise<Ending> => {
      refuseMasks(
        'The request holds',
        params.map(([, json]) => json ?? ''),
      );
      const ending = await request(call, method, [...params, ...task]);
      const kind = methodOf(method)?.argumentsOf as ListKind | undefined;
      return kind && (await this.hadStaleHeaders(kind, params, ending)) ? request(call, method, params) : ending;
    };
    return this.start({ progress: methodOf(method)?.progress, ...options }, steps, `${method} ${nameIn(params)}`);
  }

  async list(kind: ListKind, origin: Origin, params: Member[] = []): Promise<{ items: JsonNode[]; ending: Ending }> {
    const { items, ending } = this.startList(kind, { origin }, params);
    return { items, ending: await ending };
  }

  /** Resolves once `session.tools` has caught up with what the server has announced. */
  async settleTools(options: CallOptions = { origin: 'loupe' }): Promise<void> {
    if (this.advertises('tools')) await (this.toolsListed ?? this.startList('tools', options).ending);
  }

  /** Whether the result of a request with these params is a success. It never rejects. */
  async judge(
    method: string,
    params: Member[],
    result: JsonNode,
    validator = validateInWorker,
    outputSchema = this.session.outputSchemaOf(nameIn(params)),
  ): Promise<Judgement> {
    const judged = judgeResult({ method, result, outputSchema });
    if (judged.status !== 'checking') return judged;
    return judged.conclude(await verdictFrom(validator, judged.schema, judged.value));
  }

  /** `items` fills as the pages come. */
  startList(kind: ListKind, options: CallOptions, params: Member[] = []): Started & { items: JsonNode[] } {
    const items: JsonNode[] = [];
    const { seq, ending } = this.start(options, (call) => list(call, kind, items, params));
    if (!mirrorsArguments(kind)) return { seq, items, ending };
    const kept = ending.then((ended) => {
      const isListed = items.length > 0 || ended.type === 'result';
      if (kind !== 'tools') {
        if (isListed) this.session.listed.set(kind, items);
        return ended;
      }
      if (isListed) this.session.listedTools = items;
      this.session.toolList = ended.type === 'result' ? 'listed' : 'failed';
      return ended;
    });
    if (kind === 'tools') this.toolsListed = kept;
    return { seq, items, ending: kept };
  }

  /** Sends any bytes as they are. Requests in them get a timeout and a Cancel, but no follow-up. */
  transmit(bytes: Uint8Array, headers: Headers): number {
    const { root, messages } = readMessages(bytes);
    const ids = messages.flatMap((message) => (message.kind === 'request' ? [message.id] : []));
    const { context } = this.session;
    for (const id of ids) if (/^\d{1,9}$/.test(id)) context.lastId = Math.max(context.lastId, Number(id));
    if (ids.length === 0) {
      return this.session.peer.send(bytes, {
        origin: 'user',
        headers: mergeHeaders(this.session.headersFor(root), headers),
      }).seq;
    }
    return this.start({ origin: 'user' }, async (call) =>
      endingOf((await call.transmit(bytes, root, ids, headers))[0] as Response),
    ).seq;
  }

  /**
   * Sets the log level, if the server advertises logging: by one request in a legacy revision, or in each request's
   * `_meta`.
   */
  async setLogLevel(level: LogLevel | undefined): Promise<void> {
    if (!this.advertises('logging')) return;
    if (this.session.traits.requestMeta) this.session.logLevel = level;
    else if (level)
      await this.request('logging/setLevel', [['level', JSON.stringify(level)]], { origin: 'loupe' }).ending;
  }

  cancel(seq: number, why?: Problem): void {
    for (const call of this.calls.keys()) if (call.seq === seq) call.stop(why);
  }

  /** Ends whatever waits on the server or on the user. */
  stop(problem: Problem): void {
    for (const call of this.calls.keys()) call.stop(problem);
    for (const withdraw of this.asked.values()) withdraw.abort();
  }

  receive(message: Incoming): void {
    if (message.kind === 'request') {
      void this.respond(message);
      return;
    }
    const params = message.node.get('params');
    if (message.method === 'notifications/progress')
      this.session.progress.get(idOf(params?.get('progressToken')) ?? '')?.();
    if (message.method === 'notifications/cancelled') this.cancelled(message.exchange);
    if (message.method === LISTS.tools.changed) this.toolsListed = undefined;
    this.onNotification(message.method, params);
    for (const observer of this.observers) observer(message.method, message);
  }

  /** The server has withdrawn a request of its own, or ended a stream that the client opened. */
  private cancelled(exchange: Exchange | undefined): void {
    this.asked.get(exchange)?.abort();
    if (exchange?.direction !== 'out' || exchange.answer !== undefined) return;
    this.session.peer.fail(exchange.seq, ENDED_BY_SERVER);
    this.session.peer.transport.abort?.(exchange.seq);
  }

  private start(options: CallOptions, steps: (call: Call) => Promise<Ending>, subject?: string): Started {
    const call = new Call(this.session, options);
    this.calls.set(call, options.origin);
    const ending = call.run(steps).finally(() => this.calls.delete(call));
    // An open stream is no work in progress, to which Watch could put a changed file down.
    if (options.origin !== 'loupe' && !methodOf(subject?.split(' ')[0] ?? '')?.staysOpen) this.onCall(ending, subject);
    return { seq: call.seq, ending };
  }

  /** After a header mismatch the items are listed again. The call is worth repeating only if its schema has changed. */
  private async hadStaleHeaders(kind: ListKind, params: Member[], ending: Ending): Promise<boolean> {
    const isMismatch = ending.type === 'error' && ending.node.get('code')?.number === ERROR.headerMismatch;
    if (!isMismatch || ending.httpStatus !== 400 || !this.session.traits.mirroredHeaders) return false;
    const schemaNow = (): string | undefined => this.session.itemNamed(nameIn(params), kind)?.get('inputSchema')?.text;
    const before = schemaNow();
    await this.list(kind, 'loupe');
    return schemaNow() !== before;
  }

  /** 2025-11-25 has the client ask for a task where the tool requires one. */
  private needsTask(method: string, params: Member[]): boolean {
    if (method !== 'tools/call' || !this.session.traits.requestedTasks || params.some(([key]) => key === 'task'))
      return false;
    const tool = this.session.tools.get(nameIn(params));
    return (
      this.advertises('tasks', 'requests', 'tools', 'call') &&
      tool?.get('execution', 'taskSupport')?.string === 'required'
    );
  }

  private async respond({ exchange, node, seq }: Incoming & { kind: 'request' }): Promise<void> {
    const withdraw = new AbortController();
    this.asked.set(exchange, withdraw);
    // The request does not say which call it is for. The newest is the likeliest.
    const caller = [...this.calls].findLast(([, origin]) => origin !== 'loupe')?.[0].options;
    const attended = caller !== undefined;
    const script = caller?.script;
    const reaction = await answerServerRequest(this.session, {
      request: node,
      seq,
      attended,
      signal: withdraw.signal,
      script,
    });
    this.asked.delete(exchange);
    if (!reaction || this.session.peer.ended) return;
    const body: Member =
      reaction.type === 'result'
        ? ['result', reaction.text]
        : [
            'error',
            objectText([
              ['code', String(reaction.code)],
              ['message', JSON.stringify(reaction.message)],
            ]),
          ];
    const byUser =
      !['ping', 'roots/list'].includes(node.get('method')?.string ?? '') &&
      attended &&
      !(reaction.type === 'refusal' && reaction.code === ERROR.methodNotFound);
    await this.session.post([['id', node.get('id')?.text], body], {
      origin: !byUser ? 'loupe' : caller?.script ? caller.origin : 'user',
      cause: seq,
    });
  }
}
