import { setTimeout as delay } from 'node:timers/promises';
import type { ServerView } from '@/lib/api/server';
import { parseJson } from '@/lib/base/json/node';
import { membersOf } from '@/lib/base/json/write';
import { type Problem, problemOf } from '@/lib/base/problem';
import { targetOf } from '@/lib/config/describe';
import { declined } from '@/lib/protocol/answers';
import type { ListKind } from '@/lib/protocol/lists';
import type { Connection, Started } from '@/proxy/core/client/connection';
import type { Script } from '@/proxy/core/client/input-queue';
import type { Registry } from '@/proxy/core/servers/registry';
import type { Target } from '@/proxy/core/store/identity';
import type { Store } from '@/proxy/core/store/store';
import { choose, type Reachable, reachableIn } from './reachable';
import type { SuiteOutcome, SuiteRequest } from './suite';

/** What an agent's process is told of a server. Its settings stay where they are. */
export interface AgentServer
  extends Pick<Reachable, 'name' | 'isNamed'>,
    Pick<ServerView, 'identity' | 'status' | 'recording'> {
  target: string;
}

/** Where to read what an operation did. Its frames are on disk. */
export interface Done {
  server: string;
  recording?: string;
  /** The server had to be connected for it. */
  didConnect?: boolean;
  /** Why nothing was sent. */
  problem?: Problem;
  seq?: number;
}

export interface CallRequest {
  server?: string;
  method: string;
  /** JSON text. */
  params: string;
  /** The results to give, in order, if the server asks for input. Each is JSON text. */
  answers: string[];
}

type Named = { server?: string };

/** How long to wait for the lists other than tools, and for the store. */
const WAIT_MS = 5000;
const CANCELLED_BY_AGENT: Problem = { code: 'cancelled', fault: 'user', message: 'The agent cancelled the call.' };

const atMost = (ms: number, work: Promise<unknown>): Promise<unknown> =>
  Promise.race([work, delay(ms, undefined, { ref: false })]);

async function ended(connection: Connection, { seq, ending }: Started, signal: AbortSignal): Promise<Partial<Done>> {
  const cancel = (): void => connection.cancel(seq, CANCELLED_BY_AGENT);
  signal.addEventListener('abort', cancel);
  const end = await ending.finally(() => signal.removeEventListener('abort', cancel));
  return seq === 0 && end.type === 'abandoned' ? { problem: end.problem } : { seq };
}

/** All that an agent can do to a server. It runs in the page's process if there is one, so that they share connections. */
export class Operations {
  constructor(
    private readonly registry: Registry,
    private readonly store: Store,
    private readonly targets: Target[],
  ) {}

  async servers(_: object): Promise<AgentServer[]> {
    const all = this.reachable();
    await Promise.all(all.filter(({ view }) => view.recording).map(({ view }) => this.flush(view.id)));
    return all.map(({ name, isNamed, view }) => {
      const { identity, status, recording } = view;
      return { name, isNamed, identity, status, recording, target: targetOf(view) };
    });
  }

  async connect(request: Named & { restart?: boolean; newRecording?: boolean }, signal: AbortSignal): Promise<Done> {
    const { name, view } = choose(this.reachable(), request.server);
    const live = this.registry.live(view.id);
    const didConnect = request.restart || !['connected', 'connecting'].includes(live.status);
    if (request.restart && live.status === 'connected' && !this.store.trouble)
      live.connection.session.peer.event({ event: 'note', message: 'The agent restarts the server.' });
    if (request.newRecording) await live.end();
    const problem = await this.open(view.id, didConnect, signal).then(() => undefined, problemOf);
    return this.done(name, view.id, { didConnect, problem });
  }

  list({ server, kind }: Named & { kind: ListKind }, signal: AbortSignal): Promise<Done> {
    return this.withConnection(server, signal, (connection) =>
      ended(connection, connection.startList(kind, { origin: 'agent' }), signal),
    );
  }

  /** Masks are not filled in, as they are for the page, since a server could hand the secret back in disguise. */
  async call({ server, method, params, answers }: CallRequest, signal: AbortSignal): Promise<Done & { asked: number }> {
    let asked = 0;
    const script: Script = (question) => {
      if (question === 'roots/list') return undefined;
      const text = answers[asked++];
      if (text !== undefined) return { type: 'result', text };
      return question === 'elicitation/create'
        ? { type: 'result', text: declined('cancel') }
        : { type: 'refusal', message: 'The agent gave no answer to this request.' };
    };
    const done = await this.withConnection(server, signal, async (connection) => {
      // The definition gives the mirrored headers and the output schema.
      if (method === 'tools/call') await connection.settleTools();
      signal.throwIfAborted();
      const started = connection.request(method, membersOf(parseJson(params)), { origin: 'agent', script });
      return ended(connection, started, signal);
    });
    return { ...done, asked };
  }

  async suite(request: Named & SuiteRequest, signal: AbortSignal): Promise<Done & Partial<SuiteOutcome>> {
    const { readyToRun } = await import('./suite');
    const { name, isNamed, view } = choose(this.reachable(), request.server);
    const run = await readyToRun(request, isNamed || Boolean(request.server));
    let outcome: SuiteOutcome | undefined;
    const done = await this.withConnection(name, signal, async (connection) => {
      outcome = await run({ connection, reconnect: () => this.open(view.id, true, signal, true), signal });
      return {};
    });
    return { ...done, ...outcome };
  }

  private reachable(): Reachable[] {
    return reachableIn(this.registry, this.store.home, this.targets);
  }

  /** A server that has failed is not started again unasked, since that could hide a crash. */
  private async withConnection(
    server: string | undefined,
    signal: AbortSignal,
    work: (connection: Connection) => Promise<Partial<Done>>,
  ): Promise<Done> {
    const { name, view } = choose(this.reachable(), server);
    const didConnect = view.status === 'disconnected';
    const result = await this.open(view.id, didConnect, signal).then(work, (error) => ({ problem: problemOf(error) }));
    return this.done(name, view.id, { didConnect, ...result });
  }

  /** No approval is passed, so the registry refuses a server that the user has not agreed to. */
  private async open(id: string, isAnew: boolean, signal: AbortSignal, sparesReruns = false): Promise<Connection> {
    if (isAnew) this.registry.connect(id);
    const live = this.registry.live(id);
    if (sparesReruns) live.reruns.spare();
    if (!isAnew || sparesReruns) return live.whenConnected(signal);
    let onReady = (): void => {};
    const listed = new Promise<void>((resolve) => {
      onReady = resolve;
    });
    live.onReady.add(onReady);
    try {
      await live.whenConnected(signal);
      await atMost(WAIT_MS, listed);
      return await live.whenConnected(signal);
    } finally {
      live.onReady.delete(onReady);
    }
  }

  private async done(server: string, id: string, result: Partial<Done>): Promise<Done> {
    await this.flush(id);
    return { server, recording: this.registry.live(id).state.recording, ...result };
  }

  private async flush(id: string): Promise<void> {
    const flushed = this.registry
      .live(id)
      .flush()
      .then(() => true);
    while (!(await atMost(WAIT_MS, flushed))) if (this.store.trouble) throw new Error(this.store.trouble);
  }
}

const NAMES: string[] = ['servers', 'connect', 'list', 'call', 'suite'] satisfies (keyof Operations)[];

/** Runs an operation by its name, which may have come over a socket. */
export function operate(
  operations: Operations,
  name: keyof Operations,
  input: unknown,
  signal: AbortSignal,
): Promise<unknown> {
  if (!NAMES.includes(name)) throw new Error('There is no such operation.');
  return operations[name](input as never, signal);
}
